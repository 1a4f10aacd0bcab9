"""Has the agent call remote tools, and tells what came of it."""

import json
import secrets
import sys

import psutil

from agent_core.safety.untrusted import CLOSE, OPEN
from tests.standins import mcp_tools
from tests.standins.openai_server import call
from tests.support.waiting import until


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


def offered(model, user):
    user.ask(message := secrets.token_hex(6), session=message)
    return {each["function"]["name"]: each["function"] for each in model.requests(message)[0]["tools"]}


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
