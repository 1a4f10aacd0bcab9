import json
import re
from datetime import datetime

import pytest

from tests.standins.openai_server import call, fail, say
from tests.support.mcp_client import call_tool
from tests.support.platforms import LISTED_GROUP
from tests.support.waiting import until

LATER = "0 9 29 2 *"
SETTINGS = {
    "schedules.max_per_principal": 3,
    "schedules.max_failures": 2,
    "schedules.history": 4,
    "autonomy.always_ask": ["send_invoice"],
    "providers.main.max_retries": 0,
}


@pytest.fixture(scope="module")
def site(open_site, telegram):
    with open_site(SETTINGS | telegram.settings()) as site:
        site.start()
        yield site


@pytest.fixture
def ann(site, model, planner_of):
    return planner_of(site.user(site.replicas[0]))


@pytest.fixture
def member(site, model, planner_of):
    return planner_of(site.user(site.replicas[0], "member"))


def through_the_agent(model, ask, skill, **arguments):
    """What the skill tells the model."""
    message = f"Use {skill} with {arguments}, number {len(model.asked)}"
    model.on(message, call((skill, arguments)), say("Done."))
    ask(message)
    return model.tool_results(message)[-1]


def test_a_reminder_made_in_chat_comes_back_there_with_no_model_call(site, telegram, model):
    phone = telegram.phone(site.replicas[0])
    told = through_the_agent(model, phone.ask, "cron_create", when="in 1s", text="Take the *tea* out")
    assert len(json.loads(told)["next_runs"]) == 1
    asked = len(model.asked)
    assert "Take the *tea* out" in phone.sees(2)
    assert len(model.asked) == asked


def test_making_one_shows_its_zone_and_next_runs(ann):
    made = ann.add("0 9 * * MON-FRI", text="Stand-up", timezone="asia/tokyo")
    runs = list(map(datetime.fromisoformat, made["next_runs"]))
    assert (made["timezone"], len(runs), sorted(set(runs))) == ("Asia/Tokyo", 3, runs)
    assert all(run.weekday() < 5 and run.isoformat().endswith("T09:00:00+09:00") for run in runs)
    assert "No chat is linked" in made["warning"]
    ann.request("DELETE", made).raise_for_status()


def test_a_task_runs_as_its_principal_and_its_answer_is_sent_and_kept(site, ann, telegram, model):
    chat = telegram.phone(site.replicas[0])
    model.on("Look it up", call(("memory_store", {"text": "Looked"})), say("It **rains**."))
    made = ann.add(LATER, task="Look it up", to=chat.identity)
    run_id = ann.run(made)
    assert chat.sees()[0] == "It rains."
    assert ann.user.ended(run_id)["response"] == ann.history(made)[0]["note"] == "It **rains**."
    assert "Looked" in call_tool(ann.user, "memory_recall", query="Looked").content[0].text
    assert "It is now" in json.dumps(model.requests("Look it up")[0]["messages"])


def test_a_task_waits_for_an_approval_as_a_turn_does(site, ann, model):
    model.on("Bill them", call(("send_invoice", {"customer": "Acme"})), say("Billed."))
    run_id = ann.run(ann.add(LATER, task="Bill them"))
    [request] = until(lambda: ann.user.request("GET", "/v1/approvals").json()["approvals"])
    assert site.ledger() == []
    ann.user.request("POST", f"/v1/approvals/{request['request_id']}", json={"decision": "approve"})
    assert (ann.user.ended(run_id)["response"], site.ledger()) == ("Billed.", ["invoice Acme"])


def test_a_scheduled_task_schedules_nothing(ann, model):
    made = ann.add(LATER, task="Remind me daily")
    again = ("cron_create", {"when": "0 9 * * *", "task": "Remind me daily"})
    model.on(
        "Remind me daily", call(again, ("cron_update", {"id": made["id"], "when": "every 1m"})), say("No.")
    )
    assert ann.run_to_its_end(made)["when"] == LATER
    assert ["may not make or change" in told for told in model.tool_results("Remind me daily")] == [True] * 2
    assert len(ann.all()) == 1


def test_repeated_failure_pauses_it_and_tells_its_owner(site, telegram, model):
    phone = telegram.phone(site.replicas[0])
    made = json.loads(through_the_agent(model, phone.ask, "cron_create", when=LATER, task="Check the feed"))
    model.on("Check the feed", fail(400), fail(400))
    for _ in range(2):
        site.cli("cron", "run", made["id"])
        until(lambda: not site.redis.client.keys(f"*queue:*{made['id']}/runs"))
    assert f'paused the schedule "Check the feed" ({made["id"]}), since 2 runs' in phone.sees(2)[1]
    assert '"state":"paused"' in through_the_agent(model, phone.ask, "cron_list")
    resumed = json.loads(through_the_agent(model, phone.ask, "cron_update", id=made["id"], paused=False))
    assert (resumed["state"], resumed["next_runs"]) == ("active", made["next_runs"])


def test_a_success_ends_a_row_of_failures_and_the_history_is_bounded(ann, model):
    made = ann.add(LATER, task="Try")
    model.on("Try", say("Oldest"), fail(400), say("Fine"), fail(400), say("Fine"))
    states = [ann.run_to_its_end(made) for _ in range(5)]
    assert [(each["state"], each["failures"]) for each in states] == [("active", n) for n in (0, 1, 0, 1, 0)]
    assert [run["status"] for run in states[-1]["history"]] == ["done", "failed", "done", "failed"]


def test_a_run_that_meets_the_one_before_is_refused_or_waits_or_replaces_it(ann, model):
    made, held = ann.add(LATER, task="Slow work"), model.hold("Slow work")
    ann.run(made)
    held.reached()
    assert ann.request("POST", made, "/runs").json()["code"] == "still_running"
    ann.change(made, overlap="queue")
    ann.run(made)
    assert (ann.get(made)["running"], len(model.requests("Slow work"))) == (2, 1)
    ann.change(made, overlap="replace")
    ann.run(made)
    assert sorted(run["status"] for run in ann.history(made, 3)) == ["cancelled", "cancelled", "done"]
    assert (ann.get(made)["failures"], len(model.requests("Slow work"))) == (0, 2)
    held.release()


def test_removing_it_stops_its_run_and_leaves_no_timer(site, ann, model):
    made, held = ann.add(LATER, task="Endless"), model.hold("Endless")
    run_id = ann.run(made)
    held.reached()
    assert ann.request("DELETE", made).json() == {"id": made["id"], "deleted": True}
    assert ann.user.ended(run_id)["status"] == "cancelled"
    assert ann.request("DELETE", made).status_code == 404
    until(lambda: not site.redis.client.keys(f"*:queue:*{ann.name}*"))
    assert not site.redis.client.keys(f"*:schedules:{ann.name}")
    held.release()


def test_a_change_keeps_the_rest_and_a_new_time_moves_the_timer(ann):
    made = ann.add("every 30 days", text="Old", missed="skip")
    changed = ann.change(made, text="New")
    assert (changed["name"], changed["missed"], changed["next_runs"]) == ("New", "skip", made["next_runs"])
    assert ann.change(made, paused=True)["next_runs"] == []
    assert ann.change(made, paused=False)["next_runs"] == made["next_runs"]
    ann.change(made, when="in 1s")
    assert [run["note"] for run in ann.history(made)] == ["New"]
    until(lambda: ann.get(made)["state"] == "finished")

    # A finished one gives way at the cap, and no other does.
    kept = [ann.add(LATER, text=str(number))["id"] for number in range(3)]
    assert ann.post(LATER, text="One too many").json()["code"] == "too_many_schedules"
    assert sorted(each["id"] for each in ann.all()) == sorted(kept)


def test_a_repeated_request_makes_one_schedule(ann):
    first, second = (ann.add("in 300 days", text="Once", headers={"Idempotency-Key": "k"}) for _ in range(2))
    assert (first["id"], first["next_runs"]) == (second["id"], second["next_runs"])
    assert len(ann.all()) == 1


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"when": "2020-01-01 09:00", "text": "x"}, 400, "It is now"),
        ({"when": "every 5s", "text": "x"}, 400, "at least 1m apart"),
        ({}, 400, "just one of"),
        ({"text": "x", "task": "y"}, 400, "just one of"),
        ({"text": " "}, 400, "blank"),
        ({"text": "x" * 8001}, 400, "8000"),
        ({"text": "x", "timezone": "Mars"}, 400, "No time zone"),
        ({"text": "x", "active_hours": "08:00-09:00"}, 400, "for an interval"),
        ({"text": "x", "to": "fax:1"}, 400, "The channels are telegram"),
        ({"text": "x", "input": {"a": 1}}, 400, "for a workflow"),
        ({"workflow": "absent"}, 404, "absent"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause_and_stores_nothing(ann, fields, status, cause):
    response = ann.post(**{"when": LATER} | fields)
    assert (response.status_code, ann.all()) == (status, [])
    assert cause in response.json()["error"]


def test_nobody_reaches_anothers_schedule(ann, member):
    made = member.add(LATER, text="Private")
    tries = [("GET", ""), ("DELETE", ""), ("POST", "/runs")]
    assert [ann.request(method, made, path).status_code for method, path in tries] == [404] * 3
    assert ann.request("PATCH", made, paused=True).status_code == 404
    assert (ann.all(), member.get(made)["state"]) == ([], "active")


def test_only_an_owner_sends_to_a_chat_of_its_choice(site, ann, member):
    assert member.post(LATER, text="Hi", to="telegram:1").status_code == 403
    made = ann.add(LATER, text="Hi", to="telegram:1")
    site.user(site.replicas[0], "member", ann.name)
    assert ann.request("PATCH", made, text="Other words").status_code == 403
    assert ann.run_to_its_end(made)["last_run"]["note"] == "Only an owner may send to telegram:1."


def test_a_groups_schedule_is_its_makers_to_change_and_private_ones_stay_private(site, telegram, model):
    group = telegram.group(site.replicas[0], chat_id=LISTED_GROUP)
    maker, other = telegram.phone(site.replicas[0]), telegram.user()

    def in_the_group(sender, *calls):
        heard = f'[From "Ada", telegram:{sender["id"]}]\nGo on'
        model.on(heard, call(*calls), say("Done."))
        group.ask(f"@{telegram.server.username} Go on", sender=sender)
        return model.tool_results(heard)[-len(calls) :]

    through_the_agent(model, maker.ask, "cron_create", when=LATER, text="A private matter")
    made, listed = in_the_group(
        maker.makes.user, ("cron_create", {"when": LATER, "text": "Retro"}), ("cron_list", {})
    )
    assert "private matter" not in listed
    which = {"id": json.loads(made)["id"]}
    listed, *refusals = in_the_group(
        other, ("cron_list", {}), ("cron_update", which | {"task": "Mine"}), ("cron_delete", which)
    )
    assert "Retro" in listed
    assert ["Only the person who made" in refusal for refusal in refusals] == [True, True]


def test_a_reminder_does_not_vanish_unsaid_when_its_account_is_linked(site, telegram, member, model):
    phone = telegram.phone(site.replicas[0])
    made = json.loads(through_the_agent(model, phone.ask, "cron_create", when=LATER, text="Before the link"))
    phone.ask(re.search(r"/link \S+", member.user.ask("/link"))[0].rstrip("."))
    site.cli("cron", "run", made["id"])
    assert "Set it up again" in phone.sees(3)[2]


def test_a_members_mcp_client_has_the_four_skills(member):
    def use(name, **arguments):
        result = call_tool(member.user, name, **arguments)
        return result.content[0].text if result.is_error else json.loads(result.content[0].text)

    made = use("cron_create", when=LATER, text="By MCP", timezone="Europe/Lisbon")
    assert use("cron_update", id=made["id"], paused=True)["state"] == "paused"
    assert [(each["name"], each["timezone"]) for each in member.all()] == [("By MCP", "Europe/Lisbon")]
    assert made["id"] in call_tool(member.user, "cron_list").content[0].text
    assert "It is now" in use("cron_create", when="2020-01-01 09:00", text="Late")
    assert [use("cron_delete", id=made["id"])["deleted"] for _ in range(2)] == [True, False]


@pytest.mark.slow
def test_a_groups_schedule_has_the_groups_zone_and_ends_with_its_makers_link(site, telegram, member, model):
    group = telegram.group(site.replicas[0])
    maker, other_chat = (telegram.phone(site.replicas[0]) for _ in range(2))
    for phone in (maker, other_chat):
        phone.ask(re.search(r"/link \w+", member.user.ask("/link"))[0])
    heard = f'[From "Ada", {maker.identity}]\nWe are in Lima'
    steps = [("local_time", {"set_timezone": "Lima"}), ("cron_create", {"when": LATER, "task": "Spend it"})]
    model.on(heard, *map(call, steps), say("Done."))
    group.ask(f"@{telegram.server.username} We are in Lima", sender=maker.makes.user)
    made = json.loads(model.tool_results(heard)[-1])
    assert made["timezone"] == "America/Lima"

    maker.ask("/unlink")
    site.cli("cron", "run", made["id"])
    assert "Set it up again" in other_chat.sees(2)[1]
    assert model.requests("Spend it") == []


@pytest.mark.slow
def test_what_the_operator_aimed_tells_that_chat_of_its_pause(site, telegram, ann, model):
    chat = telegram.phone(site.replicas[0])
    made = site.cli("cron", "add", LATER, "--task", "Fetch", "--to", chat.identity, "--principal", ann.name)
    model.on("Fetch", fail(400), fail(400))
    assert [ann.run_to_its_end(made)["state"] for _ in range(2)] == ["active", "paused"]
    assert f"laneway cron resume {made['id']}" in chat.sees()[0]

    # New words are the owner's, and go there only while it is one.
    ann.change(made, text="Other words")
    site.user(site.replicas[0], "member", ann.name)
    assert ann.run_to_its_end(made)["last_run"]["note"] == f"Only an owner may send to {chat.identity}."
