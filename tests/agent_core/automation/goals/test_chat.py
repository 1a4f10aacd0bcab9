"""/goal."""

import pytest

from tests.agent_core.automation.goals.scripting import finish, plan
from tests.standins.openai_server import Pause, after, say
from tests.support.waiting import until

ASKS = say('{"question": "Which colour?"}')


def sees(phone, words):
    return until(lambda: next((each.text for each in phone.shown() if words in each.text), None))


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


def test_in_a_group_only_the_asker_or_an_owner_has_a_say(goal_site, mind):
    telegram, replica = goal_site.telegram, goal_site.replicas[0]
    group, private = telegram.group(replica), telegram.phone(replica)
    asker, other, owner = private.makes.user, telegram.user(), telegram.user("owner")
    private.say(f"/goal {mind.script(*finish(), text='a private matter')}")
    group.say(f"/goal {mind.script(ASKS, say('{question: Why?}'))}", sender=asker)
    sees(group, "Which colour?")
    sees(group, "Started")
    for order in ("answer red", "steer g1 red", "stop", "stop all"):
        assert group.ask(f"/goal {order}", sender=other).startswith("Only the person who set that goal")
    assert "private" not in group.ask("/goal", sender=asker)
    group.say("/goal answer blue", sender=asker)
    sees(group, "Why?")
    group.say("/goal stop", sender=owner)
    sees(group, "Stopped goal g1.")
