"""How many jobs wait in the whole store, and the caps on that. Each pool is counted apart."""

import asyncio
from dataclasses import dataclass

from agent_core.errors import Overloaded, QueueFull
from agent_core.lanes.settings import LaneSettings
from agent_core.lanes.shards import Shards
from agent_core.store.scripts import Script

BACKLOG = Script(__package__, "backlog")
RETRY_AFTER_SECS = 5


@dataclass
class Tally:
    """`own` counts the waiting jobs of the principal that was asked about."""

    waiting: int
    own: int
    oldest_secs: float
    dead_letters: int


class Backlog:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards
        self._counting: dict[tuple[str, str | None], asyncio.Task[Tally]] = {}

    @property
    def settings(self) -> LaneSettings:
        return self._shards.settings

    @property
    def shares(self) -> dict[str, int]:
        """A shard with less than half its even share of a cap takes a job without a count of the others."""
        settings, parts = self._shards.settings, 2 * len(self._shards.slots)
        return {"own": settings.max_queued_per_principal // parts, "all": settings.max_queued_total // parts}

    async def count(self, principal: str = "", pool: str | None = None) -> Tally:
        shards = await asyncio.gather(
            *(self._shards.run(BACKLOG, slot, owner=principal, pool=pool) for slot in self._shards.slots)
        )
        waiting, own, ages_ms, dead_letters = zip(*shards, strict=True)
        return Tally(sum(waiting), sum(own), max(ages_ms) / 1000, sum(dead_letters))

    async def make_room(self, principal: str, pool: str | None) -> None:
        """Raises unless one more job may wait. A burst shares one count, and each caller adds itself."""
        if (whose := (principal, pool)) not in self._counting:
            self._counting[whose] = task = asyncio.create_task(self.count(*whose))
            task.add_done_callback(lambda _: self._counting.pop(whose))
        tally = await asyncio.shield(self._counting[whose])
        if tally.own >= (most := self.settings.max_queued_per_principal):
            raise QueueFull(
                f"You already have {most} messages waiting.",
                code="principal_queue_full",
                retry_after=RETRY_AFTER_SECS,
            )
        if tally.waiting >= self.settings.max_queued_total:
            raise Overloaded(
                "Too many messages are waiting. Try again shortly.", retry_after=RETRY_AFTER_SECS
            )
        tally.own += 1
        tally.waiting += 1
