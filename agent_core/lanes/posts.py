"""Standing work that one replica at a time must do, such as long polling: a lease with no job."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

import orjson

from agent_core.errors import StoreUnavailable
from agent_core.lanes.claims import new_fence
from agent_core.lanes.settings import LaneSettings
from agent_core.lanes.shards import Shards
from agent_core.store.keys import Key
from agent_core.store.scripts import Script
from agent_core.tasks import Tasks
from agent_core.text import Json, to_json

HOLD = Script(__package__, "hold_post", "queue")
NOTE = Script(__package__, "note_post")
POLL_SECS = 1


class Posts:
    def __init__(self, shards: Shards, settings: LaneSettings) -> None:
        self._shards = shards
        self._lease_secs = settings.lease_secs

    async def keep(
        self, name: str, work: Callable[[], Coroutine[Any, Any, None]], report: Callable[[], Json]
    ) -> None:
        """Runs `work` whenever this replica holds the post, restarting it. Each renewal stores `report`."""
        fence, working = new_fence(), Tasks()
        clock = asyncio.get_running_loop().time
        held_until = 0.0
        try:
            while True:
                asked_at, was_held = clock(), bool(held_until)
                with suppress(StoreUnavailable):
                    held = await self._hold(name, fence, to_json(report()))
                    held_until = asked_at + self._lease_secs if held else 0
                if held_until < clock():
                    held_until = 0
                    await working.cancel()
                elif not was_held:
                    working.keep_running(work)
                await asyncio.sleep(min(POLL_SECS, self._lease_secs / 4))
        finally:
            await working.cancel()
            with suppress(StoreUnavailable):
                await self._hold(name, fence, None)

    async def report(self, name: str) -> Json | None:
        """None while nobody holds the post."""
        return await self._read(name, "report")

    async def leave_note(self, name: str, topic: str, note: Json) -> None:
        """From any replica. It lasts until the next on that topic, or until the post changes hands."""
        await self._shards.run(NOTE, self._shards.of_lane(name), lane=name, topic=topic, note=to_json(note))

    async def last_note(self, name: str, topic: str) -> Json | None:
        return await self._read(name, f"note:{topic}")

    async def _read(self, name: str, field: str) -> Json | None:
        key = self._shards.of_lane(name).key(Key.LEASE, name)
        stored = await self._shards.store.call(lambda client: client.hget(key, field))
        return orjson.loads(stored) if stored else None

    async def _hold(self, name: str, fence: str, report: str | None) -> bool:
        slot = self._shards.of_lane(name)
        return bool(await self._shards.run(HOLD, slot, lane=name, fence=fence, report=report))
