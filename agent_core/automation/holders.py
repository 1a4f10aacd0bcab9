"""Who has schedules, goals or workflow runs. Each one's are apart, and a request may not scan for them."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from agent_core.lanes.settings import DAY_SECS
from agent_core.store.keys import SKILLS, Key
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.text import Json

NOTE = Script(__package__, "note_holders")
DROP = Script(__package__, "drop_holders")
KINDS = (Key.SCHEDULES, Key.GOALS, Key.WORKFLOW_RUNS)
KEEP_SECS = 7 * DAY_SECS
# A holder is noted just before its work is stored.
NOTICE_SECS = 60
NAMES_IN_A_STEP = 500
MAX_READ, READ_AT_ONCE = 500, 20
T = TypeVar("T")


@dataclass(frozen=True)
class Newest(Generic[T]):
    rows: list[T]
    more: bool


class Holders:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def note(self, kind: Key, principal: str) -> None:
        await self._run(NOTE, kind, [principal], {"is_fresh": True, "keep_secs": KEEP_SECS})

    async def forget(self, principals: Collection[str]) -> None:
        for kind in KINDS:
            await self._run(DROP, kind, list(principals), {})

    async def newest(
        self,
        kind: Key,
        read: Callable[[str], Awaitable[Sequence[T]]],
        began_ms: Callable[[T], float],
        limit: int,
        principal: str | None = None,
    ) -> Newest[T]:
        """Of one `principal`, or of the MAX_READ that were active last. `read` gives a principal's own."""
        holders = [(principal, 0.0)] if principal else await self._listed(kind, MAX_READ + 1)
        rows: list[T] = []
        for first in range(0, min(len(holders), MAX_READ), READ_AT_ONCE):
            some = holders[first : first + READ_AT_ONCE]
            if len(rows) > limit and began_ms(rows[limit]) > some[0][1] + NOTICE_SECS * 1000:
                break
            rows += [row for own in await asyncio.gather(*(read(name) for name, _ in some)) for row in own]
            rows = sorted(rows, key=began_ms, reverse=True)[: limit + 1]
        return Newest(rows[:limit], len(rows) > limit or len(holders) > MAX_READ)

    async def reconcile(self, kind: Key, found: Collection[str], age_secs: float) -> None:
        """With a search that began `age_secs` ago. Those who were noted since then stay."""
        await self._run(NOTE, kind, list(found), {"keep_secs": KEEP_SECS})
        gone = [name for name, _ in await self._listed(kind, 0) if name not in found]
        await self._run(DROP, kind, gone, {"spare_ms": round((age_secs + NOTICE_SECS) * 1000)})

    async def _listed(self, kind: Key, most: int) -> list[tuple[str, float]]:
        """The last to be noted first. Zero is for all."""
        key = SKILLS.key(Key.HOLDERS, kind)
        found: Any = await self._store.call(
            lambda client: client.zrevrange(key, 0, most - 1, withscores=True)
        )
        return [(name, noted_ms) for name, noted_ms in found]

    async def _run(self, script: Script, kind: Key, names: list[str], args: Json) -> None:
        for first in range(0, len(names), NAMES_IN_A_STEP):
            await self._store.run(
                script, SKILLS, kind=kind, names=names[first : first + NAMES_IN_A_STEP], **args
            )
