"""Decides which lanes this replica claims: as many as it has room for, and one suspect at a time."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from agent_core.errors import LanewayError, StoreUnavailable
from agent_core.identity.principals import Principal
from agent_core.lanes.claims import Claims, Haul, new_fence
from agent_core.lanes.jobs import Claim, NewJob
from agent_core.lanes.lanes import Lanes, Receipt
from agent_core.lanes.runner import Runner
from agent_core.lanes.shards import Shards
from agent_core.store.hints import Hints
from agent_core.store.keys import Channel, Slot
from agent_core.tasks import Tasks, wait_for_event
from agent_core.telemetry.metrics import Metrics
from agent_core.text import Json

POLL_SECS = 1
BATCH = 16
HAND_BACK_SECS = 3


@dataclass(frozen=True)
class Submission:
    """`local_run` is set if this replica claimed the job as it accepted it."""

    receipt: Receipt
    local_run: asyncio.Task[Json | None] | None


class Worker:
    def __init__(
        self, shards: Shards, lanes: Lanes, claims: Claims, runner: Runner, metrics: Metrics, capacity: int
    ) -> None:
        self._shards = shards
        self._lanes = lanes
        self._claims = claims
        self._runner = runner
        self._metrics = metrics
        self._room = asyncio.Semaphore(capacity)
        self._has_suspect = False
        self._claiming = False
        self._wakes = {slot.prefix: asyncio.Event() for slot in shards.slots}
        self._jobs = Tasks()

    async def submit(self, job: NewJob, refusal: LanewayError | None = None) -> Submission:
        """Store the job. With room to spare, claim its lane in the same round trip."""
        if not self._claiming or self._room.locked() or job.result or refusal:
            receipt, _ = await self._lanes.accept(job, None, refusal)
            return Submission(receipt, None)
        await self._room.acquire()
        fence, claim = new_fence(), None
        try:
            receipt, claim = await self._lanes.accept(job, fence, None)
        except (StoreUnavailable, asyncio.CancelledError):
            # The script may have run all the same, and its claim would sit out a lease.
            self._jobs.spawn(self._runner.hand_back(job.lane, fence))
            raise
        finally:
            if claim is None:
                self._room.release()
        return Submission(receipt, self._start(claim, job.owner) if claim else None)

    async def mind_leases(self, hints: Hints) -> None:
        with hints.listen(Channel.WAKE, self._on_wake), hints.listen(Channel.STOP, self._runner.on_stop_hint):
            await self._runner.keep_leases()

    def start_claiming(self) -> None:
        self._claiming = True
        for slot in self._shards.slots:
            self._jobs.keep_running(partial(self._serve_shard, slot))

    async def drain(self, grace_secs: float) -> None:
        """Claim no more, let running jobs finish for a while, and hand the rest back."""
        self._claiming = False
        self._on_wake(None)
        await self._jobs.wait(grace_secs)
        self.end_grace()
        await self._jobs.wait(HAND_BACK_SECS)
        await self._jobs.cancel()

    def end_grace(self) -> None:
        self._runner.interrupt_all()

    def _on_wake(self, slot_prefix: str | None) -> None:
        for prefix, wake in self._wakes.items():
            if slot_prefix in (prefix, None):
                wake.set()

    async def _serve_shard(self, slot: Slot) -> None:
        wake = self._wakes[slot.prefix]
        while self._claiming:
            wake.clear()
            haul, _ = await self._claim(slot, suspect=False)
            if haul.suspects_waiting and not self._has_suspect:
                self._has_suspect = True
                self._jobs.spawn(self._run_suspect(slot))
            next_due = POLL_SECS if haul.next_due_secs is None else haul.next_due_secs
            await wait_for_event(wake, min(next_due, POLL_SECS))

    async def _run_suspect(self, slot: Slot) -> None:
        try:
            _, runs = await self._claim(slot, suspect=True)
            await asyncio.gather(*runs)
        finally:
            self._has_suspect = False
        if runs:
            self._on_wake(None)

    async def _claim(self, slot: Slot, *, suspect: bool) -> tuple[Haul, list[asyncio.Task[Json | None]]]:
        room = await self._reserve(1 if suspect else BATCH)
        fence = new_fence()
        haul = Haul([], 0, 0, None)
        try:
            while self._claiming:
                with suppress(StoreUnavailable):
                    haul = await self._claims.claim(slot, fence, room, suspect=suspect)
                    break
                # The same fence again, since the lost call may have claimed lanes with it.
                await asyncio.sleep(POLL_SECS)
        finally:
            for _ in range(room - len(haul.claims)):
                self._room.release()
        self._metrics.takeovers.inc(haul.lapsed_leases)
        return haul, [self._start(claim, None) for claim in haul.claims]

    async def _reserve(self, most: int) -> int:
        """Waits for one place. The semaphore is fair, so on a full replica the shards take turns."""
        await self._room.acquire()
        places = 1
        while places < most and not self._room.locked():
            await self._room.acquire()
            places += 1
        return places

    def _start(self, claim: Claim, owner: Principal | None) -> asyncio.Task[Json | None]:
        """Takes over one reserved place."""
        run = self._jobs.spawn(self._run_or_hand_back(claim, owner))
        run.add_done_callback(lambda _: self._room.release())
        return run

    async def _run_or_hand_back(self, claim: Claim, owner: Principal | None) -> Json | None:
        if self._claiming:
            return await self._runner.run(claim, owner)
        await self._runner.hand_back(claim.job.lane, claim.fence)
        return None
