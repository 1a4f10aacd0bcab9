"""Workflows for tests: stored as `laneway workflows add` does, without a process's start-up for each."""

import secrets
import textwrap

from agent_core.automation.workflows.checks import Known
from agent_core.automation.workflows.reading import read_workflow
from agent_core.automation.workflows.shelf import Shelf
from agent_core.store.store import Store
from tests.support.deployment import run_async
from tests.support.waiting import until

ANYTHING = Known([], lambda skill: True, ["default", "clerk"], ["light"])


def add(site, text, name=None):
    """Returns its name, which is a fresh one unless the text or the caller gives one."""
    text = textwrap.dedent(text).strip()
    if not text.startswith("name:"):
        text = f"name: {name or 'flow-' + secrets.token_hex(4)}\n{text}"
    workflow = read_workflow(text, ANYTHING)

    async def put():
        store = Store(site.redis_url)
        try:
            await Shelf(store).put(workflow, text)
        finally:
            await store.close()

    run_async(put())
    return workflow.name


def post(user, name, given=None, key=None):
    headers = {"Idempotency-Key": key} if key else {}
    return user.request("POST", f"/v1/workflows/{name}/runs", headers, json={"input": given or {}})


def start(user, name, given=None, key=None):
    response = post(user, name, given, key)
    assert response.is_success, response.text
    return response.json()["id"]


def look(user, run_id):
    return user.request("GET", f"/v1/runs/{run_id}").json()


def ended(user, run_id):
    return until(lambda: (run := look(user, run_id))["ended_at"] and run, 40)


def run(user, name, given=None, key=None):
    return ended(user, start(user, name, given, key))


def path_of(run):
    return [f"{step['step']}:{step['branch']}" for step in run["steps"]]


def asked(owner, run_id):
    def waiting():
        requests = owner.request("GET", "/v1/approvals").json()["approvals"]
        return [request for request in requests if request["turn_id"] == run_id]

    [request] = until(waiting, 30)
    return request


def answer(owner, request, decision):
    path = f"/v1/approvals/{request['request_id']}"
    owner.request("POST", path, json={"decision": decision}).raise_for_status()
