"""The places in which a replica runs jobs: so many in all, and so many for one principal."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from agent_core.lanes.settings import LaneSettings


@dataclass(frozen=True)
class Places:
    """Reserved for one claim. A principal may fill `for_each` of them, unless `for_some` says fewer."""

    count: int
    for_each: int
    for_some: dict[str, int]


class Room:
    def __init__(self, settings: LaneSettings, wake_shard: Callable[[str], None]) -> None:
        self._free = asyncio.Semaphore(settings.max_in_flight)
        self._most_for_one = settings.max_in_flight_per_principal
        self._running: Counter[str] = Counter()
        # For a principal at its limit, the shards where it has lanes ready, in the order to wake them.
        self._held_back: dict[str, dict[str, None]] = {}
        self._wake_shard = wake_shard

    async def take_if_nobody_waits(self, principal: str) -> bool:
        if self._free.locked() or principal in self._held_back or not self.assign(principal):
            return False
        return await self._free.acquire()

    async def reserve(self, most: int) -> int:
        """Waits for one place. The semaphore is fair, so on a full replica the shards take turns."""
        await self._free.acquire()
        count = 1
        while count < most and not self._free.locked():
            await self._free.acquire()
            count += 1
        return count

    def offer(self, count: int) -> Places:
        for_each = min(count, self._most_for_one)
        threshold = self._most_for_one - for_each
        for_some = {
            name: self._most_for_one - runs for name, runs in self._running.items() if runs > threshold
        }
        return Places(count, for_each, for_some)

    def assign(self, principal: str) -> bool:
        """Gives a reserved place to a principal. False if claims on other shards have filled its share."""
        if self._running[principal] >= self._most_for_one:
            return False
        self._running[principal] += 1
        return True

    def hold_back(self, principals: Iterable[str], shard: str) -> None:
        for principal in principals:
            if self._running[principal] >= self._most_for_one:
                self._held_back.setdefault(principal, {})[shard] = None
            else:
                self._wake_shard(shard)

    def unreserve(self, count: int) -> None:
        for _ in range(count):
            self._free.release()

    def leave(self, principal: str) -> None:
        self._free.release()
        self._running[principal] -= 1
        shards = self._held_back.pop(principal, {})
        # One shard for the one place, or they would all claim it. Its last job leaves nobody to wake more.
        for shard in list(shards)[: 1 if self._running[principal] else None]:
            del shards[shard]
            self._wake_shard(shard)
        if shards:
            self._held_back[principal] = shards
        if not self._running[principal]:
            del self._running[principal]
