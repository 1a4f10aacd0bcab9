"""Goals on deployments of their own: crashes, deadlines and money."""

import pytest

from tests.agent_core.automation.goals.scripting import Goal, decide, finish, plan, traced
from tests.standins.openai_server import Pause, after, call, fail, say
from tests.support.waiting import until

pytestmark = pytest.mark.slow
ASKS = say('{"question": "Why?"}')


def test_a_kill_repeats_no_external_skill_and_resets_no_limit(deploy, mind):
    site = deploy({"lanes.lease_secs": 1, "budget.wait_secs": 0}, model=mind)
    ada, thinking, dawdling = site.user(site.start()), Pause(), Pause()
    billing = Goal(
        ada,
        mind.script(
            plan("Bill Ann.", "Bill Bob."),
            call(("send_invoice", {"customer": "ann"})),
            say("Billed."),
            decide("continue"),
            call(("send_invoice", {"customer": "bob", "after": "never"})),
            call(("send_invoice", {"after": "never", "customer": "bob"})),
            say("Unsure."),
            decide("stuck", "Check on Bob."),
        ),
    )
    asking = Goal(ada, mind.script(ASKS, *finish()))
    counted = Goal(ada, mind.script(plan("Go."), after(thinking, say("Lost.")), *finish()), max_model_calls=3)
    thinking.reached()
    asking.reaches("asking")
    until(lambda: "invoice bob" in site.ledger())
    timed = Goal(site.user(ada.replica), mind.script(after(dawdling, plan("Go.")), *finish()), max_secs=1.5)
    dawdling.reached()

    ada.replica.kill()
    ada.replica = timed.user.replica = site.start()
    shown = billing.reaches("stuck")
    assert site.ledger() == ["invoice ann", "invoice bob"]
    assert traced(shown, "skill")[1].endswith("interrupted, and may have taken effect")
    assert "This call was blocked" in traced(shown, "skill")[2]
    assert "may have taken effect" in mind.prompts(billing.text)[-1]
    counted.reaches("limited")
    assert len(mind.bodies[counted.text]) == 3
    timed.reaches("limited")
    assert len(mind.bodies[timed.text]) == 1
    asking.say("Because.")
    assert traced(asking.reaches("done"), "question") == ["Why?"]
    thinking.release()
    dawdling.release()


def test_a_question_has_a_deadline_and_the_wait_is_not_working_time(deploy, mind):
    site = deploy({"goals.answer_timeout_secs": 4}, model=mind)
    goal = Goal(site.user(site.start()), mind.script(ASKS), max_secs=3)
    assert goal.reaches("unanswered")["outcome"] == "Its question had no answer in time: Why?"
    assert goal.say("Late.").status_code == 409


def test_dollars_are_limited_by_the_goal_and_by_its_principals_budget(deploy, mind):
    price = {"providers.main.price.input": 0, "providers.main.price.output": 1000}
    site = deploy(
        price | {"providers.main.max_tokens": 10, "budget.principals.poor.daily_usd": 0.02}, model=mind
    )
    replica, endless = site.start(), [plan("Again."), say("Did it."), decide("continue")] * 9

    shown = Goal(site.user(replica), mind.script(*endless), max_usd=0.035).reaches("limited")
    assert ("limit of $0.035" in shown["outcome"], shown["spent"]["cost_usd"]) == (True, 0.028)
    shown = Goal(site.user(replica, name="poor"), mind.script(*endless)).reaches("failed")
    assert ("your daily budget" in shown["outcome"], shown["spent"]["cost_usd"]) == (True, 0.014)


def test_a_failed_goal_that_is_retried_goes_on_where_it_was(deploy, mind):
    site = deploy(model=mind)
    script = (
        plan("Bill."),
        call(("send_invoice", {"customer": "ann"})),
        fail(400),
        say("Sent."),
        decide("done"),
    )
    goal = Goal(site.user(site.start()), mind.script(*script))
    site.cli("dead-letters", "retry", goal.reaches("failed")["turn_id"])
    assert len(traced(goal.reaches("done"), "skill")) == 1
    assert site.ledger() == ["invoice ann"]


def test_the_command_line_says_when_no_replica_is_there_to_work_on_a_goal(deploy):
    site = deploy()
    site.user(replica := site.start(), name="ada")
    replica.stop()
    assert "No replica is running" in site.run("goal", "start", "hello", "--principal", "ada").stdout
