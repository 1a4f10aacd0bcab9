import json

import pytest

from tests.gateway.workflows.support import (
    HOOK_CHAT,
    fresh,
    looking,
    run_once,
    runs_of,
    send_event,
    shelve,
    times_done,
)
from tests.standins import telegram_updates
from tests.support.waiting import until


@pytest.fixture(scope="module")
def chat(telegram):
    telegram.server.private(telegram_updates.user(id=HOOK_CHAT))
    return lambda word: until(lambda: [m.text for m in telegram.server.shown(HOOK_CHAT) if word in m.text])


def run_of(site, hook, receipt):
    run_id = site.admin.ended(receipt["id"])["response"].split()[-1].rstrip(".")
    return run_once(site.admin, run_id, principal=f"hook:{hook}")


def test_an_event_is_the_input_of_one_run_however_often_it_comes(site, model):
    payload = {"what": (what := fresh()), "cut": "\ud83d"}
    first, again = (send_event(replica, "whole", payload) for replica in site.replicas)
    assert (first["status"], again) == ("accepted", {"id": first["id"], "status": "duplicate"})
    assert send_event(site.replicas[0], "whole", payload | {"skip": True}) == {"status": "skipped"}
    run = run_of(site, "whole", first)
    assert (run["trigger"], run["output"]) == ("hook", f"Found 1 of {what}.")
    assert (times_done(site, what), model.asked) == (1, [])


def test_a_hook_picks_the_input_from_a_large_event_and_the_result_goes_to_its_chat(site, chat):
    what = fresh()
    send_event(site.replicas[0], "mapped", {"item": {"name": what, "stock": 7}, "more": "a" * 400_000})
    assert chat(what) == [f"Found 7 of {what}."]
    send_event(site.replicas[0], "mapped", {"item": {"name": "{{ 6 * 7 }}", "stock": None}})
    assert chat("{{") == ["Found 1 of {{ 6 * 7 }}."]


def test_a_hooks_run_has_only_the_skills_that_the_hook_lists(site):
    run = run_of(site, "unskilled", send_event(site.replicas[0], "unskilled", {"what": (what := fresh())}))
    assert (run["status"], "no skill called look_up" in run["error"]) == ("failed", True)
    assert times_done(site, what) == 0


@pytest.mark.parametrize(
    ("body", "cause"), [(b'{"item": {}}', "'what' is a required"), (b"<xml/>", "not valid JSON")]
)
def test_an_event_that_does_not_fit_is_kept_and_its_chat_is_told_why(site, chat, body, cause):
    receipt = send_event(site.replicas[0], "mapped", body)
    turn = site.admin.ended(receipt["id"])
    assert (turn["status"], turn["code"]) == ("failed", "invalid_input")
    [told] = chat(cause)
    assert "the hook mapped" in told


@pytest.mark.slow
def test_events_wait_while_the_hook_has_too_many_runs_going(site):
    signal, names = fresh(), [fresh() for _ in range(4)]
    for what in names[:3]:
        site.admin.ended(send_event(site.replicas[0], "whole", {"what": what, "after": signal})["id"])
    receipt = send_event(site.replicas[0], "whole", {"what": names[3]})
    until(lambda: site.admin.turn(receipt["id"])["status"] != "running")
    assert times_done(site, names[3]) == 0
    site.signal(signal)
    assert run_of(site, "whole", receipt)["status"] == "done"


@pytest.mark.slow
def test_an_event_that_came_before_its_workflow_runs_when_it_is_retried(site):
    receipt = send_event(site.replicas[0], "early", {"number": 1})
    assert site.admin.ended(receipt["id"])["code"] == "unknown_workflow"
    assert receipt["id"] in json.dumps(site.cli("dead-letters", "list"))
    shelve(site, looking("late"))
    site.cli("dead-letters", "retry", receipt["id"])
    assert run_of(site, "early", receipt)["input"] == {"number": 1}
    assert len(runs_of(site.admin, principal="hook:early")) == 1


@pytest.mark.slow
def test_config_check_takes_a_workflows_name_wherever_it_takes_a_skills(site):
    assert site.cli("config", "check") == {"ok": True, "faults": []}
    ended = site.run("config", "check", LANEWAY_HOOKS__WHOLE__SKILLS="workflow_find,workflows_find")
    assert (ended.returncode, ended.stdout.count("No skill is called")) == (1, 1)
