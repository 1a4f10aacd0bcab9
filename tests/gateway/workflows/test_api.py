import pytest

from gateway.api.workflow_models import Run
from tests.gateway.workflows.support import (
    FIND,
    SIGNED,
    decide,
    fresh,
    looking,
    run_once,
    runs_of,
    send_event,
    shelve,
    start,
    times_done,
)
from tests.support.mcp_client import rpc
from tests.support.waiting import until


def test_each_caller_sees_and_starts_only_the_workflows_that_it_may_run(site, owner, member):
    listed = member.request("GET", "/v1/workflows").json()["workflows"]
    assert [each["name"] for each in listed] == ["bill", "find"]
    assert member.request("GET", "/v1/workflows/find").json() == listed[1]
    assert listed[1]["input"] == FIND["input"]
    assert owner.request("GET", "/v1/workflows/owners-only").status_code == 200
    assert member.request("GET", "/v1/workflows/owners-only").status_code == 404
    assert start(member, "owners-only").json()["code"] == "unknown_workflow"
    assert start(site.user(owner.replica, scopes=["mcp"]), "find", what="a").status_code == 403
    assert runs_of(member) == []


def test_a_run_is_read_with_its_steps_on_any_replica_and_by_nobody_else(site, owner, member):
    accepted = start(member, "find", what="keys")
    run_id = accepted.json()["id"]
    assert (accepted.status_code, accepted.headers["Location"]) == (202, f"/v1/runs/{run_id}")
    run = run_once(member.on(site.replicas[0]), run_id)
    assert (run["status"], run["trigger"], run["output"]) == ("done", "api", "Found 1 of keys.")
    assert [(step["step"], step["result"]) for step in run["steps"]] == [("look", {"found": "keys"})]
    assert Run(**run).model_dump(exclude_unset=True) == run
    assert [each["id"] for each in runs_of(member, workflow="find")] == [run_id]
    assert runs_of(member, workflow="bill") == runs_of(owner) == []
    for method in ("GET", "DELETE"):
        assert owner.request(method, f"/v1/runs/{run_id}").status_code == 404
        assert owner.request(method, f"/v1/runs/{run_id}?principal={member.name}").status_code == 403
    assert run_once(site.admin, run_id, principal=member.name) == run
    assert member.request("DELETE", f"/v1/runs/{run_id}").json()["code"] == "run_ended"


def test_a_repeated_key_joins_the_first_run(site, owner):
    what = fresh()
    first = start(owner, "find", "k", wait_secs=20, what=what)
    again = start(owner.on(site.replicas[1]), "find", "k", what=what)
    assert (first.status_code, again.status_code) == (200, 200)
    assert (again.json()["id"], again.json()["idempotent"]) == (first.json()["id"], True)
    assert again.json()["output"] == first.json()["output"] == f"Found 1 of {what}."
    assert start(owner, "find", "k", what="another").status_code == 422
    assert times_done(site, what) == 1


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "'what' is a required property"),
        (b'{"what": "a"}', 400, 'go inside "input"'),
        (b'{"input": {"what": 1}}', 400, "what: it is not of type 'string'"),
        (b'{"input": []}', 400, "input:"),
        (b"{", 400, "not valid JSON"),
        (b'{"input": {"what": "%b"}}' % (b"a" * 300_000), 413, "larger than"),
    ],
    ids=range(6),
)
def test_bad_input_starts_nothing(owner, body, status, cause):
    response = owner.request("POST", "/v1/workflows/find/runs", content=body)
    assert (response.status_code, cause in response.json()["error"]) == (status, True), response.text
    assert runs_of(owner) == []


def test_a_waiting_run_names_its_approval_and_can_be_approved_or_cancelled(site, owner, member):
    customers = [fresh() for _ in range(3)]
    ids = [start(member, "bill", customer=each).json()["id"] for each in customers]
    assert start(member, "bill", customer="one too many").json()["code"] == "too_many_runs"
    [approval] = run_once(member, ids[0], "waiting")["approvals"]
    decide(owner, approval["request_id"])
    for run_id in ids[1:]:
        member.request("DELETE", f"/v1/runs/{run_id}").raise_for_status()
    assert [run_once(member, each)["status"] for each in ids] == ["done", "cancelled", "cancelled"]
    assert [times_done(site, each) for each in customers] == [1, 0, 0]


@pytest.mark.slow
def test_runs_count_as_messages_at_every_door_but_repeats_and_refusals_do_not(deploy):
    hook = SIGNED | {"workflow": "find", "skills": ["look_up"]}
    settings = {f"hooks.ci.{key}": value for key, value in hook.items()}
    settings |= {"gateway.webhook_rate_limit_per_minute": 2, "autonomy.always_ask": ["workflow_guarded"]}
    site = deploy(settings, model=None)
    user = site.user(replica := site.start())
    shelve(site, FIND, looking("guarded"))

    def by_mcp(**given):
        return rpc(user, "tools/call", name="workflow_find", arguments=given)["result"]["content"][0]["text"]

    assert (start(user, "find").status_code, "does not fit" in by_mcp()) == (400, True)
    assert len({start(user, "find", "k", what="a").json()["id"] for _ in range(3)}) == 1
    assert "Found 1 of b." in by_mcp(what="b")
    assert start(user, "find", what="c").status_code == 429
    assert "2 messages a minute" in by_mcp(what="c")
    assert start(user, "find", "k", what="a").json()["idempotent"]

    other = site.user(replica)
    calls = (rpc(other, "tools/call", name="workflow_guarded")["result"] for _ in range(2))
    asked = next(calls)["structuredContent"]
    assert [start(other, "find", what="a").status_code for _ in range(2)] == [202, 429]
    assert next(calls).get("structuredContent") == asked

    events = [send_event(replica, "ci", {"what": what}) for what in ("d", "e", "over")]
    assert [event["status"] for event in events] == ["accepted", "accepted", "refused"]
    site.cli("dead-letters", "retry", events[2]["id"])
    until(lambda: times_done(site, "over"))
