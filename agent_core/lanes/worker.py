"""Decides which lanes of its pools this replica claims: all it has room for, and one suspect at a time."""

import asyncio
import math
import random
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from agent_core.errors import LanewayError, StoreFull, StoreUnavailable
from agent_core.identity.principals import Principal
from agent_core.lanes.claims import Claims, Haul, new_fence
from agent_core.lanes.jobs import Claim, NewJob
from agent_core.lanes.lanes import Lanes, Receipt
from agent_core.lanes.room import Room
from agent_core.lanes.runner import Runner
from agent_core.lanes.settings import LaneSettings
from agent_core.lanes.shards import Shards
from agent_core.store.hints import Hints
from agent_core.store.keys import Channel, Slot
from agent_core.tasks import Tasks, wait_for_event
from agent_core.telemetry.metrics import Metrics
from agent_core.telemetry.traces import span
from agent_core.text import Json

POLL_SECS = 1
# A timer may fire a little early.
EARLY_SECS = 0.01
BATCH = 16
HAND_BACK_SECS = 3


@dataclass(frozen=True)
class Submission:
    """`local_run` is set if this replica claimed the job as it accepted it."""

    receipt: Receipt
    local_run: asyncio.Task[Json | None] | None


class _NoRepeat(LanewayError):
    pass


class Worker:
    def __init__(
        self,
        shards: Shards,
        lanes: Lanes,
        claims: Claims,
        runner: Runner,
        metrics: Metrics,
        settings: LaneSettings,
    ) -> None:
        self._shards = shards
        self._lanes = lanes
        self._claims = claims
        self._runner = runner
        self._metrics = metrics
        self._room = Room(settings, self._on_wake)
        self._settings = settings
        self._pools = dict.fromkeys(settings.pools)
        metrics.capacity.set_function(lambda: self.capacity)
        self._has_suspect = False
        self._claiming = False
        self._wakes = {slot.prefix: asyncio.Event() for slot in shards.slots}
        self._jobs = Tasks()

    @property
    def capacity(self) -> int:
        return self._settings.max_in_flight if self._claiming else 0

    @property
    def pools(self) -> list[str]:
        return list(self._pools)

    async def submit(self, job: NewJob, refusal: LanewayError | None = None) -> Submission:
        """Store the job. With room to spare, claim its lane in the same round trip."""
        with span("accept", kind=job.kind) as accepting:
            may_run_here = self._claiming and job.pool in self._pools and not (job.result or refusal)
            if may_run_here and await self._room.take_if_nobody_waits(job.owner.name):
                submission = await self._accept_and_claim(job)
            else:
                receipt, _ = await self._lanes.accept(job, None, refusal, capped=True)
                submission = Submission(receipt, None)
            accepting.note(turn_id=submission.receipt.job_id, repeat=submission.receipt.repeat)
            return submission

    async def join(self, job: NewJob) -> Submission | None:
        """The earlier job that this one repeats. If there is none, nothing is stored."""
        with suppress(_NoRepeat):
            return await self.submit(job, _NoRepeat("It is no repeat."))
        return None

    async def _accept_and_claim(self, job: NewJob) -> Submission:
        fence, claim = new_fence(), None
        try:
            receipt, claim = await self._lanes.accept(job, fence, None, capped=True)
        except StoreFull:
            raise
        except (StoreUnavailable, asyncio.CancelledError):
            self._jobs.spawn(self._undo_claim(job.lane, fence))
            raise
        finally:
            if claim is None:
                self._room.leave(job.owner.name)
        return Submission(receipt, self._start(claim, job.owner) if claim else None)

    async def _undo_claim(self, lane: str, fence: str) -> None:
        """A script that gave no answer may have run all the same, and its claim would sit out a lease."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._settings.lease_secs):
                await self._runner.hand_back(lane, fence, untried=True)

    async def mind_leases(self, hints: Hints) -> None:
        with hints.listen(Channel.WAKE, self._on_wake), hints.listen(Channel.STOP, self._runner.on_stop_hint):
            await self._runner.keep_leases()

    def start_claiming(self) -> None:
        self._claiming = True
        for slot in self._shards.slots:
            self._jobs.keep_running(partial(self._serve_shard, slot))

    def run_own_jobs(self) -> None:
        """For a command: it runs what it submits, and leaves all other work to the replicas."""
        self._claiming = True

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
        for prefix in [slot_prefix] if slot_prefix in self._wakes else self._wakes:
            self._wakes[prefix].set()

    async def _serve_shard(self, slot: Slot) -> None:
        wake = self._wakes[slot.prefix]
        while self._claiming:
            wake.clear()
            haul, _ = await self._claim(slot, suspect=False)
            if haul.suspects_waiting and not self._has_suspect:
                self._has_suspect = True
                self._jobs.spawn(self._run_suspect(slot))
            next_due = math.inf if haul.next_due_secs is None else haul.next_due_secs
            await wait_for_event(wake, min(next_due, _secs_to_poll()))

    async def _run_suspect(self, slot: Slot) -> None:
        try:
            _, runs = await self._claim(slot, suspect=True)
            await asyncio.gather(*runs)
        finally:
            self._has_suspect = False
        if runs:
            self._on_wake(None)

    async def _claim(self, slot: Slot, *, suspect: bool) -> tuple[Haul, list[asyncio.Task[Json | None]]]:
        reserved = await self._room.reserve(1 if suspect else BATCH)
        fence = new_fence()
        haul = Haul([], 0, 0, [], None)
        # The first may take all the places, so no pool is always first.
        pools = random.sample(self.pools, len(self._pools))
        try:
            while self._claiming:
                with suppress(StoreUnavailable):
                    places = self._room.offer(reserved)
                    haul = await self._claims.claim(slot, fence, places, pools, suspect=suspect)
                    break
                # The same fence again, since the lost call may have claimed lanes with it.
                await asyncio.sleep(POLL_SECS)
        finally:
            self._room.unreserve(reserved - len(haul.claims))
        self._metrics.takeovers.inc(haul.lapsed_leases)
        runs = []
        for claim in haul.claims:
            if self._room.assign(claim.job.owner):
                runs.append(self._start(claim, None))
            else:
                self._room.unreserve(1)
                # A suspect is claimed whatever its owner's allowance, and would come straight back.
                delay_secs = POLL_SECS if suspect else 0
                self._jobs.spawn(self._runner.hand_back(claim.job.lane, fence, delay_secs, untried=True))
        self._room.hold_back(haul.held_back, slot.prefix)
        return haul, runs

    def _start(self, claim: Claim, owner: Principal | None) -> asyncio.Task[Json | None]:
        """Takes over the place that its owner was assigned."""
        run = self._jobs.spawn(self._run_or_hand_back(claim, owner))
        run.add_done_callback(lambda _: self._room.leave(claim.job.owner))
        return run

    async def _run_or_hand_back(self, claim: Claim, owner: Principal | None) -> Json | None:
        if self._claiming:
            return await self._runner.run(claim, owner)
        await self._runner.hand_back(claim.job.lane, claim.fence, untried=True)
        return None


def _secs_to_poll() -> float:
    """All shards poll at the same moment, so that their scripts go out as one batch."""
    return POLL_SECS - (asyncio.get_running_loop().time() + EARLY_SECS) % POLL_SECS + EARLY_SECS
