"""`laneway chat` on a pseudo-terminal."""

import stat

import pytest

from tests.standins.openai_server import MODEL, Pause, after, call, say
from tests.support.deployment import LANEWAY
from tests.support.lossy_proxy import LossyProxy
from tests.support.terminal import CTRL_C, CTRL_D, ENTER, ESCAPE, TAB, UP, Terminal
from tests.support.waiting import until

pytestmark = pytest.mark.slow
QUESTION = "Run send_invoice?"


@pytest.fixture(scope="module")
def site(open_site):
    with open_site({"autonomy.level": "supervised", "agents.poet.description": "Writes verse."}) as site:
        site.start()
        yield site


@pytest.fixture
def person(site, model):
    return site.user(site.replicas[0])


@pytest.fixture
def terminal(site, person):
    with Terminal([LANEWAY, "chat", "--principal", person.name], site.environment(), rows=20) as terminal:
        terminal.expect(f"ready · {MODEL} (main)")
        yield terminal


def test_editing_completion_and_history(site, terminal):
    terminal.type("/comp")
    terminal.expect("summarise this session")
    terminal.type(CTRL_C + "@p")
    terminal.expect("Writes verse.")
    terminal.type(TAB + " one" + ESCAPE + ENTER)
    terminal.paste("two\rthree")
    terminal.enter()
    terminal.expect("echo: @poet one\ntwo\nthree")
    terminal.expect("18 tokens")
    terminal.type(UP + ENTER)
    terminal.expect("36 tokens")
    terminal.enter(" not remembered")
    terminal.expect("54 tokens")
    terminal.type(CTRL_D)
    assert terminal.wait() == 0
    history = site.home / "chat/history"
    assert stat.S_IMODE(history.stat().st_mode) == 0o600
    assert "three" in history.read_text()
    assert "remembered" not in history.read_text()


def test_a_tall_answer_streams_is_printed_once_and_cannot_command_the_terminal(terminal, model):
    code = "".join(f"line_{number}_end\n" for number in range(60))
    hostile = "\x1b]0;title\x07 \x9b2J &#x202e; <b>tag</b> [words](https://link.example)"
    deep = ">" * 30 + " deep down"
    answer = say(f"# Plan\n\nIt is **bold**.\n\n```\n{code}", pause := Pause(), f"```\n\n{hostile}\n\n{deep}")
    model.on("Write", call(("produce", {"schema": "\\u001b]0;skill\\u0007"})), answer)
    terminal.enter("Write")
    terminal.expect("line_59_end")
    assert "It is bold." in terminal.text
    assert "• produce" in terminal.text
    pause.release()
    terminal.expect("36 tokens")
    assert [terminal.text.count(line) for line in code.split()] == [1] * 60
    assert "<b>tag</b> words (https://link.example)" in terminal.text
    assert "deep down" in terminal.text
    assert not [each for each in ("\x1b]", "\x07", "\x9b", "\u202e") if each.encode() in terminal.raw]


def test_ctrl_c_stops_the_turn_and_hands_back_what_waited(terminal, model):
    model.on("Think", say("Let me see", pause := Pause()))
    terminal.enter("Think")
    terminal.expect("Let me see")
    terminal.enter("Next")
    terminal.expect("1 to send")
    terminal.type(CTRL_C)
    terminal.expect("Stopped.")
    pause.release()
    terminal.enter(" one")
    terminal.expect("echo: Next one")


def test_only_a_deliberate_answer_approves(site, person, terminal, model):
    invoices = [call(("send_invoice", {"customer": f"{person.name}-{number}"})) for number in (1, 2)]
    model.on("Bill", after(pause := Pause(), invoices[0]), invoices[1], say("One was sent."))
    terminal.type(f"Bill{ENTER}yes{ENTER}y")
    terminal.expect("1 to send")
    terminal.expect("> y\n")
    pause.release()
    terminal.expect(QUESTION)
    terminal.enter()
    terminal.paste("yes\r")
    terminal.enter()
    terminal.enter("no")
    terminal.expect(f"customer: {person.name}-2")
    terminal.until(lambda: QUESTION in terminal.screen.rpartition("needs approval")[2])
    terminal.enter("yes")
    terminal.expect("One was sent.")
    terminal.expect("echo: yes")
    assert [line for line in site.ledger() if person.name in line] == [f"invoice {person.name}-2"]


def test_it_reconnects_and_shows_what_it_missed(site, person, model):
    model.on("Tell", say("First part.\n\nSecond\npart", pause := Pause(), " and the end."))
    with LossyProxy(site.replicas[0].port) as proxy:
        command = [LANEWAY, "chat", "--url", proxy.url.replace("redis", "http")]
        with Terminal(command, site.environment(LANEWAY_TOKEN=person.token)) as terminal:
            terminal.expect("ready")
            terminal.enter("Tell")
            terminal.expect("Second")
            proxy.cut_off = True
            proxy.cut_connections()
            terminal.expect("reconnecting")
            pause.release()
            until(lambda: "2 messages" in person.ask("/status"))
            proxy.cut_off = False
            terminal.expect("18 tokens")
            assert terminal.text.count("First part.") == terminal.text.count("part and the end.") == 1
    assert len(model.requests("Tell")) == 1


def test_with_no_provider_it_names_onboard(deploy):
    site = deploy(model=None)
    with Terminal([LANEWAY, "chat"], site.environment()) as terminal:
        assert terminal.wait() == 1
        assert "laneway onboard" in terminal.text
