"""The record of the `admin` scope reaching another principal's data through the ordinary routes."""

import structlog
from starlette.requests import Request

from gateway.api.edge import Edge

log = structlog.get_logger()


async def note_access(edge: Edge, request: Request, admin: str, owner: str, **more: str) -> None:
    """Before the access, which is refused if the audit log cannot be written."""
    facts = {"action": request.method, "path": request.url.path, "owner": owner, **more}
    async with edge.runtime.admin_log.record(admin, "access", facts, changes=request.method != "GET"):
        log.warning("admin_access", admin=admin, **facts)
