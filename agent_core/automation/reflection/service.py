"""What an operator can see of reflection, and do about it."""

from dataclasses import dataclass

from agent_core.automation.reflection.jobs import MAX_QUEUED, reading
from agent_core.automation.reflection.pieces import Pieces
from agent_core.errors import SetupError
from agent_core.lanes.lanes import Lanes
from agent_core.memory.revisions import Revision, Revisions
from agent_core.sessions.directory import Directory
from agent_core.sessions.session import check_owner
from agent_core.text import Json, iso_time

MAX_STARTED = MAX_QUEUED // 10


@dataclass(frozen=True)
class Reflection:
    """`obstacle` says why it does not run, if it does not."""

    revisions: Revisions
    directory: Directory
    pieces: Pieces
    lanes: Lanes
    obstacle: str | None

    async def changes(self, principal: str) -> list[Json]:
        check_owner(principal)
        return [*map(shown, await self.revisions.all(principal))]

    async def undo(self, principal: str, change_id: str) -> Json:
        check_owner(principal)
        return shown(await self.revisions.undo(principal, change_id))

    async def start(self, principal: str) -> list[str]:
        """Takes the latest sessions as finished, and gives the ids of those that have unread turns."""
        check_owner(principal)
        if self.obstacle:
            raise SetupError(self.obstacle, code="reflection_off")
        latest = reversed(await self.directory.recent(principal, MAX_STARTED))
        unread = [session.id for session in latest if await self.pieces.unread_from(session) is not None]
        for session_id in unread:
            await self.lanes.accept(reading(principal, session_id))
        return unread


def shown(revision: Revision) -> Json:
    return {
        "id": revision["id"],
        "at": iso_time(revision["at"]),
        "session": revision["session"],
        "note_id": revision["note"]["id"],
        "note": revision["note"]["text"],
        "is_new": revision["is_new"],
        "replaced": [{"id": note["id"], "text": note["text"]} for note in revision["replaced"]],
        "undone_at": iso_time(revision["undone_at"]) if "undone_at" in revision else None,
    }
