"""Chat commands. They never reach a model or the transcript."""

from enum import StrEnum

from agent_core.agents.agents import Agents
from agent_core.lanes.lanes import LaneState
from agent_core.models.spent import Spent
from agent_core.text import Json


class Command(StrEnum):
    HELP = "/help"
    NEW = "/new"
    COMPACT = "/compact"
    SESSIONS = "/sessions"
    RESUME = "/resume"
    CONTINUE = "/continue"
    TITLE = "/title"
    MEMORY = "/memory"
    FORGET = "/forget"
    STOP = "/stop"
    APPROVE = "/approve"
    DENY = "/deny"
    STATUS = "/status"
    USAGE = "/usage"
    MODELS = "/models"
    MODEL = "/model"
    QUEUE = "/queue"
    RUN = "/run"
    GOAL = "/goal"
    PULSE = "/pulse"
    DND = "/dnd"
    TIMEZONE = "/timezone"
    LINK = "/link"
    UNLINK = "/unlink"
    PAIR = "/pair"


MEANINGS = {
    Command.NEW: "start a new session. Saved notes stay.",
    Command.COMPACT: "summarise this session so far, to make room. Its transcript stays whole.",
    Command.SESSIONS: "list the latest sessions.",
    Command.RESUME: "go back to a session. Add its number from /sessions.",
    Command.CONTINUE: "take up the latest other session, wherever it was.",
    Command.TITLE: "show this session's title. Add some words to change it.",
    Command.MEMORY: "list the latest notes. Add some words to search them.",
    Command.FORGET: "erase a note or a session. Add its id, or some words to find it.",
    Command.STOP: "stop the turn that is running.",
    Command.APPROVE: "for owners: let a waiting call run. Add `always` to cover that skill in its session.",
    Command.DENY: "for owners: refuse a waiting call.",
    Command.STATUS: "show the model, the session and its queue.",
    Command.USAGE: "show tokens and cost for this session, today and this month.",
    Command.MODELS: "list the models that you may choose.",
    Command.MODEL: "switch this conversation's model. Add a name from /models.",
    Command.QUEUE: "choose what your messages do while a turn is running.",
    Command.RUN: "list the workflows. Add a name and its input to run one.",
    Command.GOAL: "have the agent work towards a goal by itself. Alone, it shows how yours are going.",
    Command.PULSE: "show your checklist's last check. Add `on`, `off` or `run`.",
    Command.DND: "hold reminders and notifications back for a while. Add `set 22:00-07:00`, say.",
    Command.TIMEZONE: "show your time zone. Add a name such as Europe/Berlin to change it.",
    Command.LINK: "share your notes and rights with your other chat accounts.",
    Command.UNLINK: "make this chat account stand alone again.",
    Command.PAIR: "for owners: see and approve strangers who asked to talk.",
    Command.HELP: "show this list.",
}
HELP = "\n".join(f"{command}: {meaning}" for command, meaning in MEANINGS.items())
# The others take a place in the lane: those about sessions so that they keep their order with turns, and
# the rest so that a redelivery is dropped before they change anything.
AT_ONCE = (Command.HELP, Command.STOP, Command.APPROVE, Command.DENY, Command.STATUS, Command.QUEUE)
_BY_WORD = {command.value: command for command in Command}


def parse_command(text: str) -> Command | None:
    """Other words that start with a slash, such as paths, are for the model."""
    return _BY_WORD.get("".join(text.split(maxsplit=1)[:1]).lower())


def help_text(agents: Agents) -> str:
    if len(agents) == 1:
        return HELP
    lines = [": ".join(filter(None, [f"@{agent.name}", agent.profile.description])) for agent in agents]
    return "\n".join([HELP, "", "Begin a message with an agent's name to give it to that one:", *lines])


def reply_to(message: str, reply: str) -> str:
    """For a command that takes no arguments."""
    if len(message.split(maxsplit=1)) > 1:
        reply += "\nThe text after the command was not sent to the agent."
    return reply


def done_frame(
    text: str, model: str | None = None, provider: str | None = None, spent: Spent | None = None
) -> Json:
    return {
        "type": "done",
        "full_response": text,
        "model": model,
        "provider": provider,
        "input_tokens": spent.input_tokens if spent else 0,
        "output_tokens": spent.output_tokens if spent else 0,
        "cached_tokens": spent.cached_tokens if spent else 0,
        "cost_usd": spent.cost_usd if spent else 0.0,
    }


def status_text(session: str, principal: str, role: str, model: str, lane: LaneState) -> str:
    head = "a turn is running" if lane.running else "no turn is running"
    if lane.awaited:
        head = f"a turn waits for {lane.awaited}"
    return "\n".join(
        [
            f"You: {principal} ({role})",
            f"Model: {model}",
            f"Session: {session}, {lane.messages} messages",
            f"Queue: {head}, {lane.waiting} waiting",
        ]
    )
