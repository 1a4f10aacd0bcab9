"""GET and DELETE /v1/turns/{id}."""

import asyncio
from contextlib import suppress

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response

from agent_core.errors import NotFound, StoreUnavailable
from agent_core.identity.principals import Scope
from agent_core.lanes.jobs import Job, Status
from agent_core.lanes.lanes import Receipt
from gateway.api.admin_access import note_access
from gateway.api.approvals import Approval
from gateway.api.edge import Edge
from gateway.api.operation import Answer, Operation, Parameter
from gateway.errors import json_response
from gateway.guards.tokens import bearer_token, token_digest

STOP_POLL_SECS = 0.05
STOP_POLLS = 40


class Turn(BaseModel):
    id: str
    status: Status
    approvals: list[Approval] | None = Field(None, description="When it is waiting.")
    sub_agents: list[str] | None = Field(None, description="When it is waiting for some: their turns' ids.")
    pool: str | None = Field(None, description="When it waits for a pool that has no worker.")
    message: str | None = Field(None, description="Says so in words.")
    response: str | None = Field(None, description="When it is done.")
    error: str | None = Field(None, description="When it has failed.")
    code: str | None = Field(None, description="When it has failed.")


async def get_turn(edge: Edge, request: Request) -> Response:
    return await _describe(edge, await _find_own(edge, request))


async def stop_turn(edge: Edge, request: Request) -> Response:
    lanes = edge.runtime.services.lanes
    job = await _find_own(edge, request)
    await lanes.stop(job.lane, job.id)
    # Its holder may be another replica, which needs a moment to commit.
    for _ in range(STOP_POLLS):
        job = await lanes.find(job.id) or job
        if job.result:
            break
        await asyncio.sleep(STOP_POLL_SECS)
    return await _describe(edge, job)


async def current_status(edge: Edge, receipt: Receipt) -> Status:
    """An accepted message must get its 202 even while Redis is away."""
    if edge.vitals.redis_up:
        with suppress(StoreUnavailable):
            if job := await edge.runtime.services.lanes.find(receipt.job_id):
                return job.status
    return receipt.status


async def _find_own(edge: Edge, request: Request) -> Job:
    caller = await edge.gate.identify(token_digest(bearer_token(request)))
    job = await edge.runtime.services.lanes.find(request.path_params["id"])
    if job and job.owner == caller.principal.name:
        return job
    if job and Scope.ADMIN in caller.scopes:
        await note_access(edge, request, caller.principal.name, job.owner, turn_id=job.id)
        return job
    raise NotFound("You have no turn with that id. It may have expired.")


async def _describe(edge: Edge, job: Job) -> Response:
    lanes = edge.runtime.services.lanes
    turn, absent_pool = Turn(id=job.id, status=job.status), job.absent_pool
    if job.status is Status.WAITING:
        waiting = await edge.runtime.approvals.pending_in(job.top_lane)
        turn.approvals = [Approval(**each.shown()) for each in waiting if each.turn_id == job.top]
        if (lane := await lanes.peek(job.lane)).first_job == job.id:
            turn.sub_agents, absent_pool = lane.descendants or None, lane.absent_pool
        if job.top == job.id and not (turn.approvals or turn.sub_agents):
            turn = Turn(id=job.id, status=Status.QUEUED)
    elif job.result and job.status is Status.DONE:
        turn.response = job.result["full_response"]
    elif job.result and job.status is Status.FAILED:
        turn.error, turn.code = job.result["message"], job.result["code"].lower()
    if absent_pool:
        turn.pool, turn.message = absent_pool, lanes.pools.explain(absent_pool)
    return json_response(turn.model_dump(exclude_none=True))


OPERATIONS = [
    Operation(
        method,
        "/v1/turns/{id}",
        endpoint,
        summary,
        {
            200: Answer("The turn as it stands.", Turn),
            404: Answer("It is unknown, expired, or another principal's."),
            503: Answer("Redis is away."),
        },
        token="required",
        parameters=[Parameter("id", "path", "The id that /webhook gave.", required=True)],
    )
    for method, endpoint, summary in (
        ("GET", get_turn, "Look at a turn."),
        ("DELETE", stop_turn, "Stop a turn. One that has ended stays as it is."),
    )
]
