"""Messages that arrive while a turn runs."""

import pytest

from tests.standins.openai_server import Pause, after, call
from tests.support.files import photo
from tests.support.platforms import wait_until_idle
from tests.support.waiting import until


@pytest.fixture
def busy(ada, model):
    """Chooses a mode, and then starts a turn that waits for the test."""

    def start(mode=None):
        if mode:
            assert f"now {mode}" in ada.ask(f"/queue {mode}")
        thinking = model.hold("first")
        ada.say("first")
        thinking.reached()
        return thinking

    return start


def test_by_default_each_gets_its_turn(site, ada, model, busy):
    thinking = busy()
    ada.say("second")
    ada.say("third")
    thinking.release()
    assert ada.sees(3) == ["echo: first", "echo: second", "echo: third"]


def test_collect_merges_those_that_wait_but_not_across_a_new_session(site, ada, model, busy):
    thinking = busy("collect")
    for text in ("second", "third", "/new", "fourth"):
        ada.say(text)
    thinking.release()
    wait_until_idle(site)
    assert model.asked == ["first", "second\n\nthird", "fourth"]
    assert model.history("fourth") == []


def test_steer_joins_the_running_turn_at_its_next_step(site, ada, model):
    ada.ask("/queue steer")
    slow_call = Pause()
    model.on("remember", after(slow_call, call(("memory_recall", {"query": "anything"}))))
    ada.say("remember")
    slow_call.reached()
    ada.say("in French, please")
    slow_call.release()

    assert ada.sees(2)[1] == "echo: in French, please"
    assert ada.ask("later") == "echo: later"
    assert model.history("later") == [
        "remember",
        None,
        '{"results":[]}',
        "in French, please",
        "echo: in French, please",
    ]


def test_steer_that_comes_after_the_last_step_gets_a_turn(ada, busy):
    thinking = busy("steer")
    ada.say("too late")
    thinking.release()
    assert ada.sees(3)[1:] == ["echo: first", "echo: too late"]


def test_interrupt_stops_the_running_turn_and_keeps_what_was_asked(site, ada, model, busy):
    busy("interrupt")
    assert ada.ask("no, this") == "echo: no, this"
    assert model.history("no, this")[0] == "first"


@pytest.mark.parametrize("merged", [False, True], ids=["its own", "one that it took in"])
def test_interrupt_joins_a_turn_that_is_still_reading_a_photo(site, ada, telegram, model, merged):
    ada.ask("/queue interrupt")
    downloads = [telegram.server.hold("getFile", None) for _ in range(1 + merged)]
    for number, download in enumerate(downloads):
        ada.deliver(ada.makes.photo(photo(8, 8)))
        if number:
            downloads[0].release()
        download.reached()
    ada.say("what is this?")
    downloads[-1].release()
    wait_until_idle(site)
    assert model.asked == ["what is this?" + " <image>" * len(downloads)]


def test_a_button_chooses_the_mode_and_its_tap_is_acknowledged(ada, telegram):
    assert "is followup" in ada.ask("/queue")
    tap = ada.makes.press(ada.shown()[0], "collect")
    assert "now collect" in ada.answer_to(tap)
    until(lambda: telegram.server.calls("answerCallbackQuery", ada.chat))
    assert "is collect" in ada.ask("/queue nonsense")


def test_over_the_api_each_message_keeps_its_own_turn(site, model):
    assert "works in chats" in site.user(site.replicas[0]).ask("/queue collect")
    assert model.asked == []
