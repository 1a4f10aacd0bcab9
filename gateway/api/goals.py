"""/v1/goals: a principal sets goals, follows them, answers, steers and stops them."""

from contextlib import suppress

from pydantic import BaseModel, ConfigDict
from starlette.requests import Request
from starlette.responses import Response

from agent_core.automation.goals.goals import Goals
from agent_core.automation.goals.record import Goal, GoalDetail, GoalSummary
from agent_core.automation.goals.terms import NewGoal, Text
from agent_core.automation.mandate import Mandate
from agent_core.errors import InvalidInput, StoreUnavailable
from agent_core.identity.principals import Scope
from agent_core.kits.automation.goals import goals_of
from agent_core.turn.chat import NoProvider
from agent_core.turn.inbound import MAX_KEY_CHARS
from gateway.api.edge import Edge
from gateway.api.operation import Answer, Operation, Parameter
from gateway.errors import json_response
from gateway.guards.bodies import SMALL_BODY_BYTES, header_text, parse_object, read_body, validate
from gateway.guards.tokens import bearer_token, check_webhook_secret, token_digest


class GoalList(BaseModel):
    goals: list[GoalSummary]


class GoalMessage(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Text


async def start_goal(edge: Edge, request: Request) -> Response:
    """It counts as a message, unless it starts nothing."""
    digest, quota = token_digest(bearer_token(request)), edge.gate.quota
    check_webhook_secret(request, edge.settings)
    charge, is_new = quota.charge(), False
    caller = await edge.gate.authorize(digest, Scope.CHAT, charge)
    try:
        goal, is_new = await _goals(edge).start(
            Mandate.of(caller.principal),
            validate(NewGoal, parse_object(await read_body(request, SMALL_BODY_BYTES))),
            key=_key(request),
            refusal=quota.refusal(caller.quota_wait_secs) if edge.runtime.model else NoProvider(),
        )
    finally:
        if charge and not (is_new or caller.quota_wait_secs):
            with suppress(StoreUnavailable):
                await edge.runtime.services.quotas.refund(caller.principal.name, charge)
    location = {"Location": f"/v1/goals/{goal.id}"}
    return json_response(goal.summary().model_dump(), 202 if is_new else 200, location)


async def list_goals(edge: Edge, request: Request) -> Response:
    goals = await _goals(edge).all(await _caller(edge, request))
    return json_response({"goals": [goal.summary().model_dump() for goal in goals]})


async def get_goal(edge: Edge, request: Request) -> Response:
    return json_response((await _goals(edge).detail(await _own(edge, request))).model_dump())


async def stop_goal(edge: Edge, request: Request) -> Response:
    return json_response((await _goals(edge).stop(await _own(edge, request))).summary().model_dump())


async def message_goal(edge: Edge, request: Request) -> Response:
    check_webhook_secret(request, edge.settings)
    goals, goal = _goals(edge), await _own(edge, request)
    message = validate(GoalMessage, parse_object(await read_body(request, SMALL_BODY_BYTES)))
    await goals.say(goal, message.text, key=_key(request))
    return json_response((await goals.find(goal.job.owner, goal.id)).summary().model_dump())


def _goals(edge: Edge) -> Goals:
    return goals_of(edge.runtime.services, edge.runtime.settings)


async def _caller(edge: Edge, request: Request) -> str:
    return (await edge.gate.authorize(token_digest(bearer_token(request)), Scope.CHAT)).principal.name


async def _own(edge: Edge, request: Request) -> Goal:
    return await _goals(edge).find(await _caller(edge, request), request.path_params["id"])


def _key(request: Request) -> str | None:
    key = header_text(request, "x-idempotency-key") or header_text(request, "idempotency-key")
    if key and len(key) > MAX_KEY_CHARS:
        raise InvalidInput(f"An idempotency key has at most {MAX_KEY_CHARS} characters.")
    return key


AWAY = {503: Answer("Redis is away.")}
GONE = {404: Answer("It is unknown or has expired."), **AWAY}
BAD_BODY = {
    400: Answer("The body is not valid."),
    408: Answer("The request did not arrive in time."),
    413: Answer("The body is over 64 KiB."),
}
ID = Parameter("id", "path", "Such as g1. Each principal's goals are numbered apart.", required=True)
SENDING = [
    Parameter("Idempotency-Key", "header", "For a day, a repeat with the same key does nothing more."),
    Parameter("X-Webhook-Secret", "header", "Needed if gateway.webhook_secret is set."),
]
OPERATIONS = [
    Operation(
        "POST",
        "/v1/goals",
        start_goal,
        "Set a goal.",
        {
            200: Answer("This key has started it before.", GoalSummary),
            202: Answer("It is stored.", GoalSummary),
            409: Answer("Too many goals are active."),
            422: Answer("The key was first used with another goal."),
            429: Answer("The quota of messages is used up."),
            503: Answer("Redis is away, or no model is set up."),
            **BAD_BODY,
        },
        token="required",
        body=NewGoal,
        parameters=SENDING,
    ),
    Operation(
        "GET",
        "/v1/goals",
        list_goals,
        "List your goals.",
        {200: Answer("The newest comes first.", GoalList), **AWAY},
        token="required",
    ),
    Operation(
        "GET",
        "/v1/goals/{id}",
        get_goal,
        "Look at a goal, with its spending and its trace.",
        {200: Answer("The goal as it stands.", GoalDetail), **GONE},
        token="required",
        parameters=[ID],
    ),
    Operation(
        "DELETE",
        "/v1/goals/{id}",
        stop_goal,
        "Stop a goal. One that has ended stays as it is.",
        {200: Answer("The goal as it stands.", GoalSummary), **GONE},
        token="required",
        parameters=[ID],
    ),
    Operation(
        "POST",
        "/v1/goals/{id}/messages",
        message_goal,
        "Answer a goal's question, or steer it.",
        {
            200: Answer("The message is stored.", GoalSummary),
            409: Answer("The goal has ended, or takes no more messages."),
            **BAD_BODY,
            **GONE,
        },
        token="required",
        body=GoalMessage,
        parameters=[ID, *SENDING],
    ),
]
