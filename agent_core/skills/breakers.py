"""A circuit breaker for each skill, which all replicas share."""

import math
from typing import Any, Literal

from agent_core.skills.policy import Refused
from agent_core.skills.settings import SkillSettings
from agent_core.store.keys import SKILLS
from agent_core.store.scripts import Script
from agent_core.store.store import Store

BREAKER = Script(__package__, "breaker")
# Failures further apart than this are no pattern.
MEMORY_SECS = 3600
# `unsure`: the skill turned the call down, which shows neither health nor a fault.
Ending = Literal["worked", "broke", "unsure"]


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
