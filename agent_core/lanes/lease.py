"""A handler's hold on one job. Everything that it writes goes through here, under the fence."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count, takewhile
from typing import TypeVar

from agent_core.errors import LanewayError, StoreUnavailable
from agent_core.lanes.claims import Claims, Standing
from agent_core.lanes.jobs import Claim, Outcome, Parked, QueueMode, Stopped
from agent_core.lanes.spans import Spans
from agent_core.store.store import outlast_outage
from agent_core.tasks import Tasks
from agent_core.text import Json

T = TypeVar("T")


class LeaseLost(LanewayError):
    code = "lease_lost"

    def __init__(self) -> None:
        super().__init__("Another replica has taken the turn over.")


class Lease:
    def __init__(self, claim: Claim, claims: Claims, tasks: Tasks) -> None:
        self.claim = claim
        self.job = claim.job
        self.journal = claim.journal
        # Resolves to the reason why the handler must stop.
        self.interruption: asyncio.Future[LanewayError] = asyncio.get_running_loop().create_future()
        self.saw_outage = False
        self.spans = Spans()
        self._claimed = time.monotonic()
        self._claims = claims
        self._tasks = tasks
        self._writing = asyncio.Lock()
        self._writes = 0
        self._unreplicated: dict[str, Json] = {}
        self._text: list[str] = []
        self._text_timer: asyncio.TimerHandle | None = None

    @property
    def now_ms(self) -> int:
        """By Redis's clock, which a successor shares."""
        return self.claim.at_ms + round((time.monotonic() - self._claimed) * 1000)

    def note(self, kind: str, began_ms: int, facts: Json) -> None:
        """For the timeline: something that ends now."""
        self.spans.add(kind, began_ms, self.now_ms, facts)

    def interrupt(self, reason: LanewayError) -> None:
        if not self.interruption.done():
            self.interruption.set_result(reason)

    def heed(self, standing: Standing) -> None:
        if standing != "held":
            self.interrupt(Stopped() if standing == "stop" else LeaseLost())

    async def record(self, entries: Mapping[str, Json], *frames: Json) -> None:
        """Store journal entries and frames. It returns only if the lease stands and nobody said stop."""
        self.journal.update(entries)
        await self._write(entries, frames)
        self._raise_if_interrupted()

    async def record_before_effect(self, entries: Mapping[str, Json]) -> None:
        """As `record`, for a mark that must also outlive a failover of Redis."""
        self.journal.update(entries)
        await self._write(entries, (), replicated=True)
        self._raise_if_interrupted()

    async def merge(self, step: int, modes: Sequence[QueueMode]) -> None:
        """Take over the speaker's waiting jobs that are in these modes or in this job's bundle."""
        taken = await self._persist(lambda: self._claims.merge(self.claim, step, modes))
        if taken is None:
            self.heed("lost")
            raise self.interruption.result()
        self.journal.update({f"merged:{number}": entry for number, entry in enumerate(taken)})

    def payloads(self) -> list[tuple[int, Json]]:
        """The job's own and those merged into it, each with the step before which it came."""
        names = takewhile(self.journal.__contains__, (f"merged:{number}" for number in count()))
        merged = [(self.journal[name]["step"], self.journal[name]["payload"]) for name in names]
        return [(0, self.job.payload), *merged]

    def stream(self, text: str, batch_secs: float) -> None:
        """Publish text to listeners with the next write, or after `batch_secs` at the latest."""
        self._text.append(text)
        if self._text_timer is None:
            loop = asyncio.get_running_loop()
            self._text_timer = loop.call_later(batch_secs, lambda: self._tasks.spawn(self._flush_text()))

    async def reset_text(self) -> None:
        self._take_text()
        await self.record({}, {"type": "reset"})

    async def finish(self, outcome: Outcome) -> bool:
        """False if the lease was lost, and nothing was written."""
        async with self._writing:
            live = self._take_text()
            spans = self.spans.take()
            return await self._persist(lambda: self._claims.finish(self.claim, live, outcome, spans))

    async def park(self, wait: Parked) -> None:
        async with self._writing:
            live = self._take_text()
            spans = self.spans.take()
            await self._persist(lambda: self._claims.park(self.claim, live, wait, spans))

    def signal(self, name: str) -> Json | None:
        """As it stood at the claim. One that comes later ends the next parking at once."""
        return self.journal.get(f"signal:{name}")

    def _raise_if_interrupted(self) -> None:
        if self.interruption.done():
            raise self.interruption.result()

    async def _flush_text(self) -> None:
        if self._text and not self.interruption.done():
            await self._write({}, ())

    async def _write(
        self, entries: Mapping[str, Json], frames: Sequence[Json], *, replicated: bool = False
    ) -> None:
        # One write at a time and numbered, so that text keeps its order and a resent write is dropped.
        async with self._writing:
            self._writes += 1
            self._unreplicated.update(entries)
            if replicated:
                # A failover may have lost earlier entries, and a mark means nothing without its step.
                entries, self._unreplicated = self._unreplicated, {}
            number, live = self._writes, self._take_text()
            # Text alone must write nothing.
            spans = self.spans.take() if entries or frames else None
            write = partial(self._claims.record, self.claim, number, live, entries, frames, replicated, spans)
            self.heed(await self._persist(write))

    async def _persist(self, write: Callable[[], Awaitable[T]]) -> T:
        with suppress(StoreUnavailable):
            return await write()
        self.saw_outage = True
        return await outlast_outage(write)

    def _take_text(self) -> Json | None:
        if self._text_timer:
            self._text_timer.cancel()
        text, self._text, self._text_timer = "".join(self._text), [], None
        return {"type": "chunk", "content": text} if text else None
