"""Spaces out what all replicas send to one place. A caller is given its moment, so none has to poll."""

from dataclasses import dataclass

from agent_core.lanes.shards import Shards
from agent_core.store.scripts import Script

PACE = Script(__package__, "pace")


@dataclass(frozen=True)
class Pace:
    """One send each `interval_secs`, and after a quiet time `burst` of them at once."""

    interval_secs: float
    burst: int = 1


class Pacer:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def reserve(self, name: str, pace: Pace, within_secs: float | None = None) -> float:
        """The seconds until the caller's turn. One further off than `within_secs` is not booked."""
        return await self._run(name, pace, "reserve", within_secs) / 1000

    async def take_if_idle(self, name: str, pace: Pace) -> bool:
        """For a send that can be left out, and so must not use up the burst."""
        return not await self._run(name, pace, "if_idle")

    async def rest(self, name: str, pace: Pace, secs: float) -> None:
        """Gives nobody a turn for `secs`."""
        await self._run(name, pace, "rest", secs)

    async def _run(self, name: str, pace: Pace, action: str, secs: float | None = None) -> int:
        wait_ms: int = await self._shards.run(
            PACE,
            self._shards.of_lane(name),
            name=name,
            interval_ms=pace.interval_secs * 1000,
            burst=pace.burst,
            action=action,
            ms=secs and secs * 1000,
        )
        return wait_ms
