import asyncio
import hmac
import json
import secrets

from agent_core.automation.workflows.definition import Workflow
from agent_core.automation.workflows.shelf import Shelf
from agent_core.store.store import Store
from tests.support.waiting import until

SECRET, HOOK_CHAT = "a hook's secret", 1199
FIND = {
    "name": "find",
    "description": "Look something up.",
    "input": {
        "type": "object",
        "properties": {
            "what": {"type": "string", "description": "The thing"},
            "after": {"type": "string", "default": ""},
            "pages": {"type": "array"},
            "count": {"type": "integer", "default": 1},
        },
        "required": ["what"],
    },
    "steps": [
        {
            "name": "look",
            "skill": "look_up",
            "arguments": {"what": "{{ input.what }}", "after": "{{ input.after }}"},
        }
    ],
    "output": "Found {{ input.count }} of {{ steps.look.result.found }}.",
}
BILL = {
    "name": "bill",
    "steps": [
        {
            "name": "send",
            "skill": "send_invoice",
            "arguments": {"customer": "{{ input.customer }}"},
            "approval": True,
        }
    ],
}


def looking(name):
    return {"name": name, "steps": [{"name": "look", "skill": "look_up", "arguments": {"what": name}}]}


WORKFLOWS = [
    FIND,
    BILL,
    *map(looking, ["owners-only", "guarded", "taken"]),
    {"name": "broken", "steps": [{"name": "fall", "skill": "misbehave", "arguments": {"how": "explain"}}]},
    {"name": "nested", "steps": [{"name": "again", "skill": "workflow_nested"}]},
    {"name": "ask", "steps": [{"name": "think", "agent": "default", "task": "Think it over."}]},
]
SIGNED = {"scheme": "hmac-sha256", "secret": SECRET}
HOOKS = {
    "whole": SIGNED | {"workflow": "find", "skills": ["look_up"], "filter": "not payload.skip"},
    "mapped": SIGNED
    | {
        "workflow": "find",
        "skills": ["look_up"],
        "input.what": "{{ payload.item.name }}",
        "input.count": "{{ payload.item.stock }}",
        "deliver_to": f"telegram:{HOOK_CHAT}",
    },
    "unskilled": SIGNED | {"workflow": "find"},
    "early": SIGNED | {"workflow": "late", "skills": ["look_up"]},
}


def shelve(site, *definitions, remove=()):
    """As `laneway workflows add` does, without a process's start-up."""

    async def change():
        store = Store(site.redis_url)
        try:
            for each in definitions:
                await Shelf(store).put(Workflow(**each), json.dumps(each))
            for name in remove:
                await Shelf(store).remove(name)
        finally:
            await store.close()

    asyncio.run(change())


def fresh():
    return f"x{secrets.token_hex(6)}"


def times_done(site, word):
    return sum(word in line.split() for line in site.ledger())


def start(user, name, key=None, wait_secs=0, **given):
    headers = {"Idempotency-Key": key} if key else {}
    body = {"input": given, "wait_secs": wait_secs}
    return user.request("POST", f"/v1/workflows/{name}/runs", headers, json=body)


def run_once(user, run_id, *statuses, **query):
    def look():
        run = user.request("GET", f"/v1/runs/{run_id}", params=query).raise_for_status().json()
        return run["status"] in (statuses or ("done", "failed", "cancelled")) and run

    return until(look)


def runs_of(user, **query):
    return user.request("GET", "/v1/runs", params=query).raise_for_status().json()["runs"]


def decide(owner, request_id, decision="approve"):
    owner.request("POST", f"/v1/approvals/{request_id}", json={"decision": decision}).raise_for_status()


def send_event(replica, hook, payload, secret=SECRET, **headers):
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    signature = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    headers |= {"X-Signature-256": signature, "X-Hub-Signature-256": signature}
    return replica.http.post(f"/hooks/{hook}", content=body, headers=headers).raise_for_status().json()
