"""/v1/approvals: an owner sees what waits, and answers it."""

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response

from agent_core.approvals.requests import Decision, require_owner
from agent_core.identity.principals import Principal, Scope
from agent_core.text import Json
from gateway.api.edge import Edge
from gateway.api.operation import Answer, Operation, Parameter
from gateway.errors import json_response
from gateway.guards.bodies import SMALL_BODY_BYTES, parse_object, read_body, validate
from gateway.guards.tokens import bearer_token, token_digest


class Approval(BaseModel):
    request_id: str
    turn_id: str
    principal: str
    tool: str
    arguments_summary: str
    timeout_secs: int = Field(description="What is left until it is denied.")


class WholeApproval(Approval):
    arguments: Json


class Approvals(BaseModel):
    approvals: list[Approval]


class Ruling(BaseModel):
    decision: Decision


class Ruled(Ruling):
    request_id: str
    turn_id: str


async def list_approvals(edge: Edge, request: Request) -> Response:
    waiting = await edge.runtime.approvals.put_to(await _owner(edge, request))
    return json_response({"approvals": [each.shown() for each in waiting]})


async def get_approval(edge: Edge, request: Request) -> Response:
    await _owner(edge, request)
    return json_response((await edge.runtime.approvals.find(request.path_params["request_id"])).shown())


async def answer_approval(edge: Edge, request: Request) -> Response:
    owner = await _owner(edge, request)
    decision = validate(Ruling, parse_object(await read_body(request, SMALL_BODY_BYTES))).decision
    answered = await edge.runtime.approvals.answer(request.path_params["request_id"], decision, owner)
    return json_response(
        {"request_id": answered.request_id, "turn_id": answered.turn_id, "decision": decision}
    )


async def _owner(edge: Edge, request: Request) -> Principal:
    """Not for the scope `mcp` alone, or an assistant could approve its own calls."""
    caller = await edge.gate.authorize(token_digest(bearer_token(request)), Scope.CHAT)
    require_owner(caller.principal)
    return caller.principal


AWAY = {503: Answer("Redis is away.")}
GONE = {404: Answer("It is unknown, answered or expired."), **AWAY}
REQUEST_ID = [Parameter("request_id", "path", "From a waiting turn, or the list.", required=True)]
OPERATIONS = [
    Operation(
        "GET",
        "/v1/approvals",
        list_approvals,
        "For owners: list their own open requests, and those that were put to all owners.",
        {200: Answer("Those that expire soonest come first.", Approvals), **AWAY},
        token="required",
    ),
    Operation(
        "GET",
        "/v1/approvals/{request_id}",
        get_approval,
        "For owners: look at an open request, with its arguments uncut.",
        {200: Answer("The request.", WholeApproval), **GONE},
        token="required",
        parameters=REQUEST_ID,
    ),
    Operation(
        "POST",
        "/v1/approvals/{request_id}",
        answer_approval,
        "For owners: answer a request. Its turn then goes on.",
        {
            200: Answer("The answer is stored.", Ruled),
            400: Answer("The body is not valid."),
            408: Answer("The request did not arrive in time."),
            413: Answer("The body is over 64 KiB."),
            **GONE,
        },
        token="required",
        body=Ruling,
        parameters=REQUEST_ID,
    ),
]
