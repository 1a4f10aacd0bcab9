"""Finds sessions. Each call is bounded, but for those that walk or scan."""

import asyncio
import time
from collections.abc import AsyncIterator
from heapq import nlargest
from operator import attrgetter
from typing import Any

from agent_core.lanes.shards import Shards
from agent_core.sessions.session import SESSION_ID, Session, conversation_of, session_id_for, shard_of
from agent_core.store.keys import Key, Slot
from agent_core.store.scanning import scan
from agent_core.store.scripts import Script

LOGS = "agent_core.lanes:logs"
LIST = Script(__package__, "list", LOGS, "described")
FIND = Script(__package__, "find", LOGS, "described")
WALKED_AT_ONCE = 100


class Directory:
    def __init__(self, shards: Shards, keep_secs: int) -> None:
        self._shards = shards
        self._keep_secs = keep_secs

    def slot_of(self, session_id: str) -> Slot:
        return self._shards.slots[shard_of(session_id) % len(self._shards.slots)]

    async def by_id(self, owner: str, session_id: str) -> Session | None:
        if not SESSION_ID.fullmatch(session_id):
            return None
        return await self._find(owner, self.slot_of(session_id), id=session_id)

    async def by_name(self, owner: str, name: str) -> Session | None:
        lane = conversation_of(owner, name)
        spare_id = self.new_id(lane)
        slot = self._shards.of_lane(lane)
        return await self._find(owner, slot, lane=lane, spare_id=spare_id, keep_secs=self._keep_secs)

    async def current(self, owner: str, lane: str) -> Session | None:
        return await self._find(owner, self._shards.of_lane(lane), lane=lane)

    def new_id(self, lane: str) -> str:
        return session_id_for(self._shards.new_job_id(lane), time.time_ns() // 10**6)

    async def page(self, owner: str, before: str | None, size: int) -> tuple[list[Session], str | None]:
        """Newest first, and the `before` of the next page. Expired ones can make a page short."""
        found = nlargest(
            size + 1, await self._in_all_shards(owner, before=before, most=size + 1), attrgetter("id")
        )
        following = found[size - 1].id if len(found) > size else None
        return [session for session in found[:size] if session.length], following

    async def recent(self, owner: str, most: int) -> list[Session]:
        """Those last used, of which each shard keeps track of twenty."""
        found = await self._in_all_shards(owner, most=most, active=True)
        living = {session for session in found if session.length}
        return nlargest(most, living, attrgetter("updated_ms", "id"))

    async def in_lane(self, owner: str, lane: str, among: int) -> list[Session]:
        """Looked for `among` the owner's newest in that lane's shard."""
        found = await self._list(owner, self._shards.of_lane(lane), most=among)
        return [session for session in found if session.lane == lane and session.length]

    async def all_of(self, owner: str) -> AsyncIterator[Session]:
        """In no order. The caller may delete them as they come."""
        for slot in self._shards.slots:
            async for session in self._walk(owner, slot):
                yield session

    async def everyones(self) -> AsyncIterator[Session]:
        """As `all_of`, for the operator: it scans the store. Groups and hooks are among the owners."""
        for slot, owner in await self._lists(Slot("*")):
            async for session in self._walk(owner, slot):
                yield session

    async def anyones(self, session_id: str) -> list[Session]:
        """For the operator too. A chat that was linked midway has more than one owner."""
        lists = await self._lists(self.slot_of(session_id)) if SESSION_ID.fullmatch(session_id) else []
        return [session for _, owner in lists if (session := await self.by_id(owner, session_id))]

    async def _lists(self, within: Slot) -> list[tuple[Slot, str]]:
        keys = sorted({key async for key in scan(self._shards.store, within.key(Key.LOGS, "*"))})
        prefixes = {slot.key(Key.LOGS): slot for slot in self._shards.slots}
        return [
            (slot, key.removeprefix(prefix))
            for key in keys
            for prefix, slot in prefixes.items()
            if key.startswith(prefix)
        ]

    async def _walk(self, owner: str, slot: Slot) -> AsyncIterator[Session]:
        before = None
        while found := await self._list(owner, slot, before=before, most=WALKED_AT_ONCE):
            for session in found:
                if session.length:
                    yield session
            if len(found) < WALKED_AT_ONCE:
                return
            before = found[-1].id

    async def _in_all_shards(self, owner: str, **which: Any) -> list[Session]:
        shards = await asyncio.gather(*(self._list(owner, slot, **which) for slot in self._shards.slots))
        return [session for shard in shards for session in shard]

    async def _list(self, owner: str, slot: Slot, **which: Any) -> list[Session]:
        return [
            Session.parse(owner, each) for each in await self._shards.run(LIST, slot, owner=owner, **which)
        ]

    async def _find(self, owner: str, slot: Slot, **which: Any) -> Session | None:
        found = await self._shards.run(FIND, slot, owner=owner, **which)
        session = Session.parse(owner, found) if found else None
        return session if session and session.length else None
