import pytest

from tests.standins.openai_server import fail
from tests.support.browser import HOSTILE, expect

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(open_site):
    with open_site() as site:
        site.start()
        yield site


def test_a_dead_letter_is_retried_and_its_turn_is_then_answered(site, console, model):
    user = site.user(site.replicas[0])
    model.on(HOSTILE, fail(400, HOSTILE))
    model.on("hopeless", fail(400))
    turn = user.post(HOSTILE, session=HOSTILE).json()["id"]
    assert user.post("hopeless").status_code == 502

    page = console(site, "dead-letters")
    page.get_by_role("row").filter(has_text="hopeless").get_by_role("button", name="Drop").click()
    page.get_by_role("dialog").get_by_role("button", name="Drop").click()
    row = page.locator("tbody tr")
    expect(row).to_have_count(1)
    expect(row).to_contain_text(f"HTTP 400: {HOSTILE}")
    row.get_by_role("link", name="Timeline").click()
    expect(page.get_by_role("list", name="Timeline")).to_contain_text("rejected the request. (HTTP 400)")
    page.go_back()
    page.get_by_role("row").get_by_role("button", name="Retry").click()
    expect(page.get_by_text("Nothing has failed")).to_be_visible()
    assert user.ended(turn)["response"] == f"echo: {HOSTILE}"

    page.get_by_role("link", name="Conversations").click()
    page.get_by_role("searchbox").fill(turn)
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.locator("tbody tr").get_by_role("link").first.click()
    card = page.locator(".turn")
    expect(card).to_contain_text(f"echo: {HOSTILE}")
    expect(card.locator(".badge")).to_have_text("Answered")
    card.locator("summary").press("Enter")
    expect(card.get_by_text("Retried, in the queue")).to_be_visible()


def test_a_turn_that_holds_up_another_is_found_and_stopped(site, console, model):
    user = site.user(site.replicas[0])
    pause = model.hold("stuck")
    user.send("stuck")
    pause.reached()
    user.send("behind it")
    page = console(site, f"conversations?id=api:{user.name}:main")
    behind, stuck = page.locator(".turn").nth(0), page.locator(".turn").nth(1)
    expect(behind).to_contain_text("It is queued behind an earlier turn.")
    stuck.get_by_role("button", name="Stop").click()
    page.get_by_role("dialog").get_by_role("button", name="Stop").click()
    expect(behind).to_contain_text("echo: behind it")
    expect(stuck.locator(".badge")).to_have_text("Stopped")
    pause.release()
