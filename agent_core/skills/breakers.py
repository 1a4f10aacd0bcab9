"""A circuit breaker for each skill, which all replicas share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from agent_core.skills.policy import Refused
from agent_core.skills.settings import SkillSettings
from agent_core.store.keys import SKILLS, Key
from agent_core.store.scripts import Script
from agent_core.store.store import Store

BREAKER = Script(__package__, "breaker")
READ = Script(__package__, "read_breakers")
# Failures further apart than this are no pattern.
MEMORY_SECS = 3600
# `unsure`: the skill turned the call down, which shows neither health nor a fault.
Ending = Literal["worked", "broke", "unsure"]


@dataclass(frozen=True)
class BreakerState:
    """One that is `half_open` lets the next call through as a trial."""

    state: Literal["closed", "open", "half_open"]
    failures: int = 0
    wait_secs: int = 0


class Breakers:
    def __init__(self, store: Store, settings: SkillSettings) -> None:
        self._store = store
        self._settings = settings

    async def admit(self, skill: str, call_id: str, timeout_secs: float) -> bool:
        """Whether the skill has failed lately. Raises Refused while its breaker is open."""
        if not self._settings.breaker_failures:
            return False
        wait_ms, troubled = await self._tell(skill, call_id, "wish", timeout_secs)
        if wait_ms:
            raise Refused(
                f"{skill} is paused, because it has failed repeatedly. "
                f"It can be tried again in {math.ceil(wait_ms / 1000)} seconds.",
                "breaker_open",
            )
        return bool(troubled)

    async def report(self, skill: str, call_id: str, ending: Ending, *, troubled: bool) -> None:
        if self._settings.breaker_failures and (troubled or ending == "broke"):
            await self._tell(skill, call_id, ending, self._settings.breaker_secs)

    async def states(self, skills: Sequence[str]) -> list[BreakerState]:
        if not self._settings.breaker_failures:
            return [BreakerState("closed")] * len(skills)
        return [
            BreakerState("closed", failures)
            if wait_ms < 0
            else BreakerState("open" if wait_ms else "half_open", failures, math.ceil(wait_ms / 1000))
            for failures, wait_ms in await self._store.run(READ, SKILLS, skills=skills)
        ]

    async def reset(self, skill: str) -> None:
        await self._store.call(lambda client: client.delete(SKILLS.key(Key.BREAKER, skill)))

    async def _tell(self, skill: str, call_id: str, event: str, pause_secs: float) -> Any:
        return await self._store.run(
            BREAKER,
            SKILLS,
            skill=skill,
            call=call_id,
            event=event,
            ms=round(pause_secs * 1000),
            failures=self._settings.breaker_failures,
            keep_secs=MEMORY_SECS + math.ceil(pause_secs),
        )
