"""The skill calls that wait for an owner."""

import asyncio

from pydantic import Field

from agent_core.approvals import wording
from agent_core.approvals.requests import Decision
from gateway.api.admin.call import Call
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked, Shape

routes = AdminRoutes()
NOT_PENDING = {404: "No such request waits. It may have been answered, or have expired."}
NOT_AN_OWNER = {403: "The caller is no owner, the token lacks the scope, or the Host or Origin is foreign."}


class WaitingApproval(Shape):
    request_id: str
    turn_id: str
    conversation: str
    principal: str
    tool: str
    by_program: bool = Field(description="An MCP client made the call, and not the agent.")
    may_stand: bool = Field(description="Whether `always` would cover later calls.")
    timeout_secs: int = Field(description="The time that is left.")


class WaitingApprovals(Shape):
    approvals: list[WaitingApproval]


class ApprovalArgument(Shape):
    name: str
    text: str = Field(
        description="Uncut. Invisible and direction-changing characters are written as escapes."
    )


class ApprovalInFull(Shape):
    request: WaitingApproval
    arguments: list[ApprovalArgument]


class ApprovalDecision(Asked):
    decision: Decision


class ApprovalAnswered(Shape):
    message: str


@routes.get("/approvals", audited=False)
async def list_approvals(call: Call) -> WaitingApprovals:
    """List the waiting requests, without their arguments. Those that expire soonest come first."""
    return WaitingApprovals.model_validate({"approvals": await call.runtime.approvals.pending()})


@routes.get("/approvals/{request_id}", NOT_PENDING)
async def read_approval(call: Call, request_id: str) -> ApprovalInFull:
    """Read a waiting request with its arguments."""
    request = await call.runtime.approvals.find(request_id)
    call.noted.update(principal=request.principal, skill=request.tool)
    arguments = await asyncio.to_thread(wording.in_full, request.arguments or {})
    return ApprovalInFull(
        request=WaitingApproval.model_validate(request),
        arguments=[ApprovalArgument(name=name, text=text) for name, text in arguments],
    )


@routes.post("/approvals/{request_id}", NOT_PENDING | NOT_AN_OWNER)
async def answer_approval(call: Call, request_id: str, body: ApprovalDecision) -> ApprovalAnswered:
    """Approve or deny a waiting request."""
    call.noted["decision"] = body.decision
    request = await call.runtime.approvals.answer(request_id, body.decision, call.caller.principal)
    call.noted.update(principal=request.principal, skill=request.tool)
    return ApprovalAnswered(message=wording.confirmation(request, body.decision))
