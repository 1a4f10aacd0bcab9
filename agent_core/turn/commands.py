"""Chat commands. They never reach a model or the transcript."""

from enum import StrEnum

from agent_core.lanes.lanes import LaneState
from agent_core.providers.model import Model
from agent_core.text import Json


class Command(StrEnum):
    HELP = "/help"
    NEW = "/new"
    STOP = "/stop"
    STATUS = "/status"


HELP = """\
/new: start a new session. Saved notes stay.
/stop: stop the turn that is running.
/status: show the model, the session and its queue.
/help: show this list."""


def parse_command(text: str) -> Command | None:
    """Other words that start with a slash, such as paths, are for the model."""
    try:
        return Command("".join(text.split(maxsplit=1)[:1]).lower())
    except ValueError:
        return None


def reply_frame(message: str, reply: str) -> Json:
    if len(message.split(maxsplit=1)) > 1:
        reply += "\nThe text after the command was not sent to the agent."
    return done_frame(reply)


def done_frame(
    text: str,
    model: str | None = None,
    provider: str | None = None,
    input_tokens: int = 0,
    output_tokens: int = 0,
) -> Json:
    return {
        "type": "done",
        "full_response": text,
        "model": model,
        "provider": provider,
        "input_tokens": input_tokens,
        "output_tokens": output_tokens,
        "cost_usd": None,
    }


def status_text(session: str, principal: str, role: str, model: Model | None, lane: LaneState) -> str:
    return "\n".join(
        [
            f"You: {principal} ({role})",
            f"Model: {model.name} ({model.provider_name})" if model else "Model: none is set up",
            f"Session: {session}, {lane.messages} messages",
            f"Queue: {'a turn is running' if lane.running else 'no turn is running'}, {lane.waiting} waiting",
        ]
    )
