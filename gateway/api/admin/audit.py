"""The audit log."""

import asyncio
from typing import Literal

from pydantic import Field

from agent_core.approvals.wording import visible
from agent_core.skills.audit import OF_AN_OPERATOR, Place
from agent_core.store.keys import as_address
from agent_core.text import Json
from gateway.api.admin.call import Call
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked, Shape

routes = AdminRoutes()
MOST_READ = 2000


class AuditSearch(Asked):
    principal: str = Field("", max_length=512, description="Only what this one did.")
    skill: str = Field("", max_length=128, description="A part of the name of a skill or an action.")
    kind: Literal["all", "skills", "admin"] = Field("all", description="`admin` is what operators did.")
    reads: bool = Field(True, description="Whether to include what operators only read.")
    before: str | None = Field(
        None, pattern=r"^[0-9]{1,14}:", max_length=512, description="The `next` of the page before."
    )
    limit: int = Field(50, ge=1, le=200)

    def wants(self, entry: Json) -> bool:
        by_operator = entry["skill"].startswith(OF_AN_OPERATOR)
        if by_operator and not (self.reads or entry.get("is_action")):
            return False
        of_its_kind = self.kind in ("all", "admin" if by_operator else "skills")
        return of_its_kind and self.skill.lower() in entry["skill"].lower()


class AuditRow(Shape):
    at: str
    principal: str
    skill: str = Field(description="An operator's action begins with `admin.`.")
    decision: str
    decided_by: str | None
    outcome: str
    duration_ms: int | None
    conversation: str | None
    call_id: str
    arguments: str


class AuditPage(Shape):
    entries: list[AuditRow]
    next: str | None = Field(description="A filtered page can be short or empty, and still have one.")


@routes.get("/audit")
async def read_audit(call: Call, query: AuditSearch) -> AuditPage:
    """List skill calls and operators' actions, newest first."""
    at, _, call_id = (query.before or "").partition(":")
    entries, last = await call.runtime.toolbox.audit.page(
        query.limit,
        as_address(query.principal) or None,
        query.wants,
        Place(int(at), call_id) if at else None,
        MOST_READ,
    )
    return AuditPage(
        entries=await asyncio.to_thread(lambda: [*map(_row, entries)]),
        next=f"{last.at}:{last.call_id}" if last else None,
    )


def _row(entry: Json) -> AuditRow:
    """A model wrote these two, and may want them misread."""
    return AuditRow(**entry | {name: visible(entry[name]) for name in ("skill", "arguments")})
