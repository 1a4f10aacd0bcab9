"""/goal."""

import time

import pytest

from tests.agent_core.automation.goals.scripting import decide, finish, plan
from tests.standins.openai_server import Pause, after, say
from tests.standins.telegram_server import TelegramServer
from tests.support.platforms import Telegram
from tests.support.waiting import until

ASKS = say('{"question": "Which colour?"}')


def sees(phone, words):
    return until(lambda: next((each.text for each in phone.shown() if words in each.text), None))


@pytest.mark.slow
def test_a_goal_asks_and_reports_in_its_chat_and_does_not_block_it(goal_site, mind):
    phone, pause = goal_site.telegram.phone(goal_site.replicas[0]), Pause()
    text = mind.script(after(pause, ASKS), *finish("It is **blue**."))
    assert phone.ask(f"/goal {text}").startswith("Started a new goal, g1.")
    pause.reached()
    assert phone.ask("hello") == "echo: hello"
    pause.release()
    assert "Reply with /goal answer g1 and your answer, within 24 hours." in sees(phone, "Which colour?")
    phone.say("/goal answer Blue,\nplease")
    assert sees(phone, "is done") == "Goal g1 is done.\n\nIt is blue."
    assert "Blue,\nplease" in mind.prompts(text)[1]
    phone.say("/goal show")
    assert "question: Which colour?" in sees(phone, "Steps: 1 of 12. Model calls: 4 of 60.")


def test_a_websocket_is_told_the_question_and_the_outcome(ada, mind):
    def until_told(words):
        while words not in socket.read_until("done")[-1]["full_response"]:
            pass

    with ada.socket() as socket:
        socket.send(content=f"/goal {mind.script(ASKS, *finish('It is blue.'))}")
        until_told("Which colour?")
        socket.send(content="/goal answer blue")
        until_told("It is blue.")


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("stop smoking", "stop smoking"),
        ("list my debts", "list my debts"),
        ("show the way", "show the way"),
        ("answers to the quiz", "answers to the quiz"),
        ('"answer my mail"', "answer my mail"),
    ],
)
def test_a_goal_may_begin_with_an_orders_word(ada, mind, typed, text):
    mind.script(ASKS, text=text)
    assert ada.ask(f"/goal {typed}").startswith("Started")
    until(lambda: f"g1 (asking): {text}\n" in ada.ask("/goal"))
    assert ada.ask("/goal Stop it now!") == "Stopped goal g1."


def test_an_order_that_fits_no_goal_starts_none(ada):
    for typed, reply in {
        "stop": "No goal is running.",
        "stop g7": "There is no goal with that id.",
        "stop g7 because it is wrong": "That seems to be about a goal",
        **dict.fromkeys(["status 5", "stpo g5", "retry g3", "resume"], "That seems to be about a goal"),
        "answer yes": "No goal is waiting for an answer.",
        "steer": "Add your words",
        "x" * 4001: "A goal, or a message to one, has at most 4000",
        "": "No goals yet.",
    }.items():
        assert ada.ask(f"/goal {typed}").startswith(reply)


def test_with_several_goals_an_order_must_say_which(ada, mind):
    pause = Pause()
    ada.ask(f"/goal {mind.script(ASKS, *finish())}")
    ada.ask(f"/goal {mind.script(after(pause, plan('Late.')))}")
    pause.reached()
    until(lambda: "g1 (asking)" in ada.ask("/goal"))
    assert ada.ask("/goal stop").startswith("Which one?")
    assert ada.ask("/goal answer blue") == "Goal g1 goes on with that."
    assert ada.ask("/goal stop g2") == "Stopped goal g2."
    until(lambda: ada.ask("/goal").startswith("g2 (stopped)") and "g1 (done)" in ada.ask("/goal"))
    pause.release()


@pytest.mark.slow
def test_in_a_group_only_the_asker_or_an_owner_has_a_say(goal_site, mind):
    telegram, replica = goal_site.telegram, goal_site.replicas[0]
    group, private = telegram.group(replica), telegram.phone(replica)
    asker, other, owner = private.makes.user, telegram.user(), telegram.user("owner")
    private.ask(f"/goal {mind.script(*finish())}")
    text = mind.script(ASKS, ASKS)
    group.say(f"/goal {text}", sender=asker)
    sees(group, "Which colour?")
    for order in ("answer crimson", "steer g1 crimson", "stop", "stop all"):
        group.say(f"/goal {order}", sender=other)
    sees(group, "Only the person who set that goal")
    group.say("/goal answer blue", sender=asker)
    [prompt] = until(lambda: mind.prompts(text)[1:])
    assert ("blue" in prompt, "crimson" in prompt) == (True, False)

    group.say("/goal stop", sender=owner)

    def listed():
        return [
            (each["text"], each["status"])
            for each in goal_site.cli("goal", "list", "--principal", group.identity)
        ]

    until(lambda: listed() == [(text, "stopped")])


@pytest.mark.slow
def test_quiet_hours_hold_a_late_outcome_but_not_a_prompt_question(deploy, mind):
    with TelegramServer() as server:
        telegram, pause = Telegram(server), Pause()
        site = deploy(telegram.settings() | {"goals.reply_window_secs": 5}, model=mind)
        phone = telegram.phone(site.start())
        phone.ask("/dnd indefinite")
        phone.say(
            f"/goal {mind.script(ASKS, plan('Go.'), say('Gone.'), after(pause, decide('done', 'Late.')))}"
        )
        sees(phone, "Which colour?")
        phone.say("/goal answer blue")
        pause.reached()
        time.sleep(5)
        pause.release()
        until(lambda: site.redis.client.keys("*:queue:notify:*/held"))
        assert not [each for each in phone.shown() if "Late." in each.text]
        phone.say("/dnd clear")
        sees(phone, "Late.")
