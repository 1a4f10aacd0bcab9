"""The two tools that are no skills, and the words for a job that has not ended."""

from typing import Annotated, Self

from mcp import types
from pydantic import BaseModel, Field, model_validator

from agent_core.text import Json
from gateway.mcp.waiting import Standing

# Many clients and proxies give a call up after a minute.
WAIT_SECS = 30
WaitSecs = Annotated[
    float, Field(ge=0, le=300, description="How long to wait before giving the turn's id instead.")
]


class AgentChat(BaseModel, extra="forbid"):
    message: str
    session: str | None = Field(None, description="A name for the conversation; `main` by default.")
    agent: str | None = Field(None, description="One agent by name. Leave it out to have one chosen.")
    wait_secs: WaitSecs = WAIT_SECS


class TurnWait(BaseModel, extra="forbid"):
    id: str | None = Field(None, description="The id that an unfinished call gave.")
    session: str | None = Field(None, description="If the id was lost: waits for this session's last turn.")
    wait_secs: WaitSecs = WAIT_SECS

    @model_validator(mode="after")
    def _names_one_turn(self) -> Self:
        if (self.id is None) == (self.session is None):
            raise ValueError("give either id or session")
        return self


def _schema_of(model: type[BaseModel]) -> Json:
    """Some clients' models take no union of types, and an argument can simply be left out."""
    schema = model.model_json_schema()
    for field in schema["properties"].values():
        del field["title"]
        if "anyOf" in field:
            field |= field.pop("anyOf")[0]
            del field["default"]
    return schema


TURN_SCHEMA: Json = {
    "type": "object",
    "properties": {
        "id": {"type": "string"},
        "response": {"type": "string", "description": "Once the turn is done."},
        "status": {"type": "string", "enum": ["queued", "running", "waiting"], "description": "Until then."},
        "approvals": {"type": "array", "items": {"type": "string"}, "description": "The requests' ids."},
        "message": {"type": "string", "description": "What a turn found by its session answers."},
        "next": {"type": "string", "description": "What to do meanwhile."},
    },
    "required": ["id"],
}
AGENT_CHAT = types.Tool(
    name="agent_chat",
    description=(
        "Ask the agent, which has its own history, memory and skills, and get its answer. "
        "A long turn goes on by itself: you get its id, for turn_wait."
    ),
    input_schema=_schema_of(AgentChat),
    output_schema=TURN_SCHEMA,
    annotations=types.ToolAnnotations(
        read_only_hint=False, destructive_hint=True, idempotent_hint=False, open_world_hint=True
    ),
)
TURN_WAIT = types.Tool(
    name="turn_wait",
    description="Wait for the result of an agent_chat, a workflow, or any call that had not ended.",
    input_schema=_schema_of(TurnWait),
    output_schema=TURN_SCHEMA,
    annotations=types.ToolAnnotations(
        read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
    ),
)


def unfinished(standing: Standing) -> Json:
    turn: Json = {"id": standing.receipt.job_id, "status": standing.status}
    if standing.requests:
        turn["approvals"] = [request.request_id for request in standing.requests]
    return turn | {"next": what_next(standing)}


def what_next(standing: Standing) -> str:
    states = [
        f"{request.tool} needs an owner's approval, asked for as request {request.request_id}. An owner "
        f"gives it with `/approve {request.request_id}` in a chat or `laneway approvals approve "
        f"{request.request_id}`, within {request.timeout_secs} seconds, and it then runs once, by itself."
        for request in standing.requests or standing.ahead
    ]
    if standing.ahead:
        states.insert(0, "It waits behind an earlier turn of the session, which /stop would end. There,")
    state = " ".join(states) or "It is still going."
    return f"{state} For the result, call turn_wait with the id {standing.receipt.job_id}."
