"""One conversation: its transcript, with the turns that are not in it yet, or never will be."""

import asyncio
from dataclasses import dataclass, replace

from agent_core.conversations.listing import Conversation, Listing
from agent_core.conversations.turns import Turn, Turns, turn_in
from agent_core.errors import NotFound
from agent_core.services import Services
from agent_core.sessions.session import NoSession, Session
from agent_core.store.scripts import Script
from agent_core.upkeep.names import owners_of_lane

RECENT_JOBS = Script(__package__, "recent_jobs")
TURNS_A_PAGE = 20
MAX_FRAME_BYTES = 2 * 1024 * 1024
SESSIONS_SOUGHT_IN = 100


@dataclass(frozen=True)
class Reading:
    """`turns` are oldest first, and `earlier` is the `before` of the page that precedes them."""

    conversation: Conversation
    sessions: list[Session]
    session: str | None
    turns: list[Turn]
    earlier: int | None


class Reader:
    def __init__(self, services: Services, turns: Turns) -> None:
        self._services = services
        self._turns = turns

    async def read(self, lane: str, session_id: str | None, owner: str | None, before: int | None) -> Reading:
        """Without `session_id`, the session that it is in. An earlier one may need its `owner` named."""
        if (found := (await Listing(self._services).describe([lane])).get(lane)) is None:
            raise NotFound("There is no such conversation. It may have expired, or have been erased.")
        owners = {*found.principals, *owners_of_lane(lane), *([owner] if owner else [])}
        shown = session_id or found.session
        sessions = await self._sessions(lane, owners, shown)
        parts = [each for each in sessions if each.id == shown]
        if session_id and not parts:
            raise NoSession
        recorded, earlier = await self._recorded(parts, before)
        turns = await asyncio.gather(*map(self._with_timeline, recorded))
        if before is None and shown == found.session:
            turns += await self._unrecorded(lane, turns, has_earlier=earlier is not None)
        turns.sort(key=lambda turn: turn.at)
        return Reading(found, list({each.id: each for each in sessions}.values()), shown, turns, earlier)

    async def _sessions(self, lane: str, owners: set[str], shown: str | None) -> list[Session]:
        """A chat that was linked midway has one for each owner."""
        directory = self._services.sessions.directory
        found = {
            each for owner in owners for each in await directory.in_lane(owner, lane, SESSIONS_SOUGHT_IN)
        }
        for owner in owners:
            if (session := await directory.by_id(owner, shown or "")) and session.lane == lane:
                found.add(session)
        return sorted(found, key=lambda each: (each.id, each.updated_ms), reverse=True)

    async def _recorded(self, parts: list[Session], before: int | None) -> tuple[list[Turn], int | None]:
        reader = self._services.sessions.reader
        read = [await reader.page(each.owner, each.id, TURNS_A_PAGE, before=before) for each in parts]
        pages = [page for page in read if page]
        records = {index: record for page in pages for index, record in page.records.items()}
        # A turn that was retried has a record for each ending, and a compaction one that says nothing.
        turns = {
            record["turn"] or str(index): (turn_in(record, self._services.redact), index < parts[0].copied)
            for index, record in sorted(records.items())
            if record["entries"] or record["error"]
        }
        # The job that a copied record names belongs to the session that it came from.
        shown = [replace(turn, kind="copy") if is_copy else turn for turn, is_copy in turns.values()]
        return shown, next((page.next for page in pages if page.more), None)

    async def _with_timeline(self, recorded: Turn) -> Turn:
        turn = None if recorded.kind == "copy" else await self._turns.find(recorded.id)
        return replace(turn, message=recorded.message or turn.message) if turn else recorded

    async def _unrecorded(self, lane: str, recorded: list[Turn], *, has_earlier: bool) -> list[Turn]:
        """Those that wait or run, commands, and messages that were merged, refused or stopped early."""
        shards = self._services.shards
        ids = await shards.run(
            RECENT_JOBS, shards.of_lane(lane), lane=lane, most=2 * TURNS_A_PAGE, most_bytes=MAX_FRAME_BYTES
        )
        known = {turn.id for turn in recorded}
        found = await asyncio.gather(*(self._turns.find(each) for each in ids if each not in known))
        oldest = min((turn.at for turn in recorded), default="") if has_earlier else ""
        shown = (turn for turn in found if turn and (turn.at > oldest or turn.can_stop))
        return [turn for turn in shown if turn.verdict.state != "deleted"]
