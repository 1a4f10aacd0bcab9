"""How much waits for the operator."""

import asyncio

from gateway.api.admin.call import Call
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Shape

routes = AdminRoutes()


class WaitingCounts(Shape):
    approvals: int
    pairing_requests: int
    dead_letters: int


@routes.get("/waiting", audited=False)
async def count_waiting(call: Call) -> WaitingCounts:
    """Count the approvals, pairing requests and dead letters."""
    approvals, strangers, backlog = await asyncio.gather(
        call.runtime.approvals.pending(),
        call.services.strangers.waiting(),
        call.services.lanes.backlog.count(),
    )
    return WaitingCounts(
        approvals=len(approvals), pairing_requests=len(strangers), dead_letters=backlog.dead_letters
    )
