"""Has the agent call remote tools, and tells what came of it."""

import hashlib
import hmac
import json
import secrets
import sys

import psutil

from agent_core.safety.untrusted import CLOSE, OPEN
from tests.standins import mcp_tools
from tests.standins.openai_server import call
from tests.support.waiting import until

HOOK = {
    "hooks.ci.scheme": "github",
    "hooks.ci.secret": "the-hooks-own-secret",
    "hooks.ci.prompt": "{{ payload.text }}",
}


def server(name, **settings):
    """As dotted keys, which is how a deployment writes its config."""
    flat = {}
    for key, value in settings.items():
        inner = (
            {f'{key}."{each}"': value[each] for each in value} if isinstance(value, dict) else {key: value}
        )
        flat |= {f"mcp.servers.{name}.{path}": each for path, each in inner.items()}
    return flat


def program(name, *arguments, **settings):
    return server(name, command=sys.executable, args=["-S", mcp_tools.__file__, *arguments], **settings)


def told(model, user, *calls):
    """What the model is told of each call of one step."""
    model.on(message := secrets.token_hex(6), call(*calls))
    user.ask(message, session=message)
    return model.tool_results(message)


def use(model, user, name, /, **arguments):
    [result] = told(model, user, (name, arguments))
    return result.replace(OPEN, "").replace(CLOSE, "")


def data_from(model, user, name, /, **arguments):
    return json.loads(use(model, user, name, **arguments))


def stream_of(model, user, name, web):
    """The stand-in's end of the replica's stream of notices, once that is open."""
    session = data_from(model, user, f"{name}__about")["mcp-session-id"]
    return until(lambda: [each for each in web.listeners if each.headers["Mcp-Session-Id"] == session])[-1]


def offered(model, user):
    user.ask(message := secrets.token_hex(6), session=message)
    return {each["function"]["name"]: each["function"] for each in model.requests(message)[0]["tools"]}


def hear_of(replica, text):
    """Through the hook `ci`."""
    body = json.dumps({"text": text}).encode()
    signature = hmac.new(b"the-hooks-own-secret", body, hashlib.sha256).hexdigest()
    headers = {"X-Hub-Signature-256": f"sha256={signature}", "X-GitHub-Delivery": text}
    replica.http.post("/hooks/ci", content=body, headers=headers).raise_for_status()


def health(replica, name):
    return replica.http.get("/health").json()["runtime"]["components"][f"mcp:{name}"]


def reaches(replica, name, status):
    return until(lambda: (state := health(replica, name))["status"] == status and state, 30)


def all_end(pids):
    def lives(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return until(lambda: not any(map(lives, pids)))
