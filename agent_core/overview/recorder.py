"""Moves a replica's tally into the store's series, in the background, so that no turn waits for it."""

import asyncio
import secrets
import time
from collections import deque
from contextlib import suppress
from itertools import count

from agent_core.errors import StoreUnavailable
from agent_core.overview.series import BUCKETS
from agent_core.store.keys import ACTIVITY
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.telemetry.tally import Tally

COUNT = Script(__package__, "count")
FLUSH_SECS = 2
LAST_FLUSH_SECS = 2
# How long a batch is kept while Redis is away. The store knows a repeat for longer.
KEEP_SECS = 3600


class Recorder:
    def __init__(self, store: Store, tally: Tally) -> None:
        self._store = store
        self._tally = tally
        self._process = secrets.token_hex(8)
        self._numbers = count(1)
        self._unsent: deque[tuple[int, float, dict[str, int]]] = deque()

    async def keep_flushing(self) -> None:
        while True:
            await asyncio.sleep(FLUSH_SECS)
            await self.flush()

    async def flush(self) -> None:
        """A batch whose fate is unknown is sent again under its number."""
        if counts := self._tally.take():
            self._unsent.append((next(self._numbers), time.monotonic(), counts))
        with suppress(StoreUnavailable):
            while self._unsent:
                number, taken_at, counts = self._unsent[0]
                if (age_secs := time.monotonic() - taken_at) < KEEP_SECS:
                    await self._send(number, age_secs, counts)
                self._unsent.popleft()

    async def aclose(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(LAST_FLUSH_SECS):
                await self.flush()

    async def _send(self, number: int, age_secs: float, counts: dict[str, int]) -> None:
        await self._store.run(
            COUNT,
            ACTIVITY,
            process=self._process,
            number=number,
            age_ms=round(age_secs * 1000),
            # As text, since Lua would round a large number.
            counts={name: str(value) for name, value in counts.items()},
            spans=list(BUCKETS.values()),
            repeat_secs=2 * KEEP_SECS,
        )
