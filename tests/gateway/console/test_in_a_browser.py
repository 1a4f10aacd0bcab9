import pytest

from tests.standins.openai_server import MODEL, Pause, call, fail, say
from tests.support.browser import HOSTILE, PHONE, expect
from tests.support.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(open_site):
    settings = {"autonomy.level": "supervised", "agents.poet.description": "Writes verse."}
    with open_site(settings) as site:
        site.start()
        yield site


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def write(page, message):
    page.get_by_role("textbox", name="Message").fill(message)
    page.keyboard.press("Enter")
    return page.locator(".turn").filter(has=page.locator(".message", has_text=message))


def test_a_link_or_a_code_signs_in_and_an_ended_session_leads_back(site, console):
    page = console(site, signed_in=False)
    expect(page.get_by_text("laneway console", exact=True)).to_be_visible()

    def link_to_the_replica():
        """On a loaded machine it can drop out of the list of nodes for a moment."""
        link = site.cli("console")["url"]
        return link.startswith(f"{site.replicas[0].url}/console#code=") and link

    link = until(link_to_the_replica)
    page.goto(link)
    expect(page.get_by_title("Signed in as owner")).to_be_visible()
    assert "code" not in page.url
    assert page.evaluate("document.cookie") == ""

    press(page, "Sign out")
    expect(page.get_by_text("You have signed out.")).to_be_visible()
    page.get_by_label("Or paste a code").fill(link)
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("wrong, used or expired")
    page.get_by_label("Or paste a code").fill(site.cli("pair", "--for", "console")["code"])
    press(page, "Sign in")
    page.get_by_role("link", name="Chat", exact=True).click()
    expect(page.get_by_text("Start a conversation")).to_be_visible()

    [session] = [token for token in site.cli("token", "list") if token["principal"] == "owner"]
    site.cli("token", "revoke", session["id"])
    expect(page.get_by_text("Your session has expired or was revoked")).to_be_visible()


def test_an_answer_streams_as_markdown_and_hostile_text_stays_text(site, console, model):
    pause = Pause()
    rest = [
        "ld**\n\n- one\n",
        "- two\n\nSee [this](javascript:alert(1)) ![it](https://site.example/a.png)\n\n",
    ]
    model.on(HOSTILE, say("# Plan\n\nBe **bo", pause, *rest, HOSTILE))
    page = console(site, "chat")
    page.get_by_label("Agent", exact=True).and_(page.locator("select")).select_option("poet")
    turn = write(page, HOSTILE)
    expect(turn.get_by_role("heading", name="Plan")).to_be_visible()
    pause.release()

    for _ in ("as it came", "from the transcript"):
        expect(turn.locator("footer")).to_contain_text(f"@poet · {MODEL}")
        expect(turn.locator(".markdown > p").last).to_have_text(HOSTILE.replace("&amp;", "&"))
        expect(turn.locator("strong")).to_have_text("bold")
        expect(turn.get_by_role("listitem")).to_have_text(["one", "two"])
        expect(turn.get_by_role("link")).to_have_attribute("href", "https://site.example/a.png")
        expect(turn.locator("img")).to_have_count(0)
        page.reload()

    press(page, "New session")
    expect(page.get_by_text("Start a conversation")).to_be_visible()


def test_a_skill_runs_only_once_approved_also_after_a_reload(site, console, model):
    model.on("bill them", call(("send_invoice", {"customer": HOSTILE})), say("Billed."))
    model.on("and Bob", call(("send_invoice", {"customer": "Bob"})), say("Not billed."))
    page = console(site, "chat", viewport=PHONE)
    turn = write(page, "bill them")
    expect(turn.locator(".approval")).to_be_visible()
    page.reload()
    expect(turn.locator(".approval dd")).to_contain_text("<img class=injected")
    expect(turn.locator(".skill-call .badge")).to_have_text("Waiting")
    assert site.ledger() == []

    press(page, "Approve")
    expect(turn.locator(".markdown")).to_have_text("Billed.")
    expect(turn.locator(".skill-call .badge")).to_have_text("Done")
    expect(turn.locator(".approval")).to_have_count(0)

    turn = write(page, "and Bob")
    press(page, "Deny")
    expect(turn.locator(".markdown")).to_have_text("Not billed.")
    [billed] = site.ledger()
    assert HOSTILE in billed


def test_a_turn_can_be_stopped_and_a_failure_is_explained(site, console, model):
    pause = model.hold("take your time")
    model.on("fail", fail(401, "The key is wrong."))
    page = console(site, "chat")
    turn = write(page, "take your time")
    pause.reached()
    press(page, "Stop")
    expect(turn).to_contain_text("Stopped.")
    pause.release()
    expect(write(page, "fail").get_by_role("alert")).to_contain_text("The model could not answer.")


def test_a_lost_connection_loses_neither_an_answer_nor_a_message(site, console, model):
    pause = model.hold("first")
    page = console(site, "chat", principal="traveller")
    expect(page.get_by_text("Start a conversation")).to_be_visible()
    # The page's sockets are noted, so that one can be cut, and are sent nowhere while it is away.
    page.add_init_script("""window.WebSocket = class extends WebSocket {
      constructor(url, protocols) {
        window.socket = super(window.away ? url.replace("/chat", "/away") : url, protocols);
      }
    }""")
    page.reload()
    first = write(page, "first")
    pause.reached()
    page.evaluate("window.away = true; window.socket.close()")
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    second = write(page, "second")
    pause.release()
    site.user(site.replicas[0], name="traveller").ask("from elsewhere", session="console")

    page.evaluate("window.away = false")
    expect(first.locator(".markdown")).to_have_text("echo: first")
    expect(second.locator(".markdown")).to_have_text("echo: second")
    expect(page.locator(".message", has_text="from elsewhere")).to_be_visible()
    expect(page.locator(".turn")).to_have_count(3)
