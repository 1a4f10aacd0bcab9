"""Runs claimed jobs to their commit, and keeps their leases alive meanwhile."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Protocol

import structlog

from agent_core.errors import LanewayError, StoreUnavailable, TryLater
from agent_core.identity.principals import Principal
from agent_core.lanes.backlog import Backlog
from agent_core.lanes.claims import SUSPECT_DEATHS, Claims
from agent_core.lanes.jobs import (
    Claim,
    Job,
    Moved,
    NoWorker,
    Outcome,
    Parked,
    Postponed,
    Status,
    Stopped,
    stored_pool,
)
from agent_core.lanes.lease import Lease, LeaseLost
from agent_core.lanes.settings import LaneSettings
from agent_core.lanes.shards import Shards
from agent_core.store.keys import Slot
from agent_core.store.store import RETRY_SECS, outlast_outage
from agent_core.tasks import Tasks
from agent_core.telemetry.metrics import Metrics
from agent_core.telemetry.traces import continuing, span
from agent_core.text import Json

UNKNOWN_KIND_DELAY_SECS = 5
log = structlog.get_logger()


class Handler(Protocol):
    async def run(self, lease: Lease, owner: Principal) -> Outcome: ...

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        """What to commit for a job that failed or was stopped."""


class HandedBack(LanewayError):
    code = "handed_back"


class Runner:
    def __init__(
        self,
        shards: Shards,
        claims: Claims,
        find_principal: Callable[[str], Awaitable[Principal]],
        settings: LaneSettings,
        metrics: Metrics,
    ) -> None:
        self._shards = shards
        self._claims = claims
        self._backlog = Backlog(shards)
        self._handlers: dict[str, Handler] = {}
        self._untimed: set[str] = set()
        self._find_principal = find_principal
        self._settings = settings
        self._metrics = metrics
        self._leases: dict[str, Lease] = {}
        self._tasks = Tasks()
        metrics.in_flight.set_function(self._leases.__len__)

    def handle(self, kind: str, handler: Handler, *, timed: bool = True) -> None:
        """A handler that is not `timed` as a turn must bound its own waits."""
        self._handlers[kind] = handler
        if not timed:
            self._untimed.add(kind)

    async def run(self, claim: Claim, owner: Principal | None) -> Json | None:
        """The job's result, or None if it went to another holder. Never raises for the job's own faults."""
        job = claim.job
        structlog.contextvars.clear_contextvars()
        structlog.contextvars.bind_contextvars(turn_id=job.id, kind=job.kind, principal=job.owner)
        if (handler := self._handlers.get(job.kind)) is None:
            log.warning("turn_left_for_a_newer_release")
            await self.hand_back(job.lane, claim.fence, UNKNOWN_KIND_DELAY_SECS)
            return None
        if job.attempts > 1:
            log.info("turn_resumed", attempt=job.attempts, deaths=job.deaths)
        elif not job.has_paused:
            self._metrics.queue_wait_seconds.observe(claim.waited_secs)

        began = time.monotonic()
        lease = Lease(claim, self._claims, self._tasks)
        if earlier := self._leases.get(job.id):
            earlier.interrupt(LeaseLost())
        self._leases[job.id] = lease
        try:
            with continuing(job.trace), span(job.kind, turn_id=job.id, attempt=job.attempts) as running:
                ending = await self._supervise(lease, handler, owner)
                if isinstance(ending, LanewayError) and not isinstance(ending, Parked | Moved):
                    running.fail(ending.code)
                outcome = await self._commit(lease, handler, ending)
        finally:
            if self._leases.get(job.id) is lease:
                del self._leases[job.id]
        if outcome:
            self._report(job, outcome, time.monotonic() - began, lease.now_ms)
        return outcome.result if outcome else None

    async def hand_back(
        self, lane: str, fence: str, delay_secs: float = 0, *, untried: bool = False, spans: str | None = None
    ) -> None:
        await outlast_outage(
            lambda: self._claims.release(lane, fence, delay_secs, untried=untried, spans=spans)
        )

    def on_stop_hint(self, job_id: str | None) -> None:
        if lease := self._leases.get(job_id or ""):
            lease.interrupt(Stopped())

    def interrupt_all(self) -> None:
        for lease in self._leases.values():
            lease.interrupt(HandedBack("The replica is shutting down."))

    @property
    def running(self) -> int:
        return len(self._leases)

    async def keep_leases(self) -> None:
        while True:
            by_slot: dict[Slot, list[Lease]] = defaultdict(list)
            for lease in self._leases.values():
                by_slot[self._shards.of_lane(lease.job.lane)].append(lease)
            renewed = await asyncio.gather(*(self._renew(slot, leases) for slot, leases in by_slot.items()))
            await asyncio.sleep(self._settings.lease_secs / 4 if all(renewed) else RETRY_SECS)

    async def _renew(self, slot: Slot, leases: list[Lease]) -> bool:
        try:
            standings = await self._claims.renew(slot, [lease.claim for lease in leases])
        except StoreUnavailable:
            for lease in leases:
                lease.saw_outage = True
            return False
        for lease, standing in zip(leases, standings, strict=True):
            lease.heed(standing)
        return True

    async def _supervise(
        self, lease: Lease, handler: Handler, owner: Principal | None
    ) -> Outcome | LanewayError:
        if lease.job.stop_requested:
            return Stopped()
        if lease.job.deaths > SUSPECT_DEATHS:
            message = f"The replica running this turn died {lease.job.deaths} times, so it was set aside."
            return LanewayError(message, code="poison_message")

        # A task of its own, so that the lane moves on even if the handler ignores its cancellation.
        work = self._tasks.spawn(self._attempt(lease, handler, owner))
        limit = self._shards.settings.turn_timeout_secs
        timeout = None if lease.job.kind in self._untimed else limit
        endings: list[asyncio.Future[Any]] = [work, lease.interruption]
        await asyncio.wait(endings, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        if work.done() and not work.cancelled():
            return work.result()
        lease.interrupt(LanewayError(f"The turn took longer than {limit:g} seconds.", code="turn_timeout"))
        work.cancel()
        await asyncio.wait([work], timeout=1)
        return lease.interruption.result()

    async def _attempt(
        self, lease: Lease, handler: Handler, owner: Principal | None
    ) -> Outcome | LanewayError:
        try:
            owner = owner or await outlast_outage(lambda: self._find_principal(lease.job.owner))
            return await handler.run(lease, owner)
        except Moved as move:
            return await self._obstacle_to(lease.job, move.pool) or move
        except LanewayError as error:
            return error
        except Exception:
            if lease.interruption.done():
                return lease.interruption.result()
            log.exception("turn_crashed")
            return LanewayError("Laneway failed while running the turn. Its log has the cause.")

    async def _obstacle_to(self, job: Job, pool: str) -> LanewayError | None:
        if pool == job.stranded_in:
            return None if pool in self._settings.pools else NoWorker(pool)
        # It was accepted under another pool's caps. One that has parked may have work to lose.
        if not job.has_paused:
            try:
                await outlast_outage(partial(self._backlog.make_room, job.owner, stored_pool(pool)))
            except TryLater as refusal:
                return refusal
        return None

    async def _commit(self, lease: Lease, handler: Handler, ending: Outcome | LanewayError) -> Outcome | None:
        if isinstance(ending, Postponed):
            await self.hand_back(lease.job.lane, lease.claim.fence, ending.secs, spans=lease.spans.take())
            return None
        if isinstance(ending, Moved):
            await outlast_outage(partial(self._claims.move, lease.claim, ending.pool))
            log.info("turn_moved", pool=ending.pool)
            return None
        if isinstance(ending, Parked):
            await lease.park(ending)
            log.info("turn_parked")
            return None
        if not isinstance(ending, HandedBack | LeaseLost):
            outcome = ending if isinstance(ending, Outcome) else handler.cut_short(lease, ending)
            if await lease.finish(outcome):
                return outcome
        log.warning("turn_handed_back" if isinstance(ending, HandedBack) else "lease_lost")
        # Without an outage a lost lease means that this process stalled, which the job may have caused.
        if isinstance(ending, HandedBack) or lease.saw_outage:
            await self.hand_back(lease.job.lane, lease.claim.fence, spans=lease.spans.take())
        return None

    def _report(self, job: Job, outcome: Outcome, secs: float, now_ms: int) -> None:
        self._metrics.tally.job_ended(
            job.kind,
            is_dead_letter=outcome.status is Status.FAILED and job.top == job.id,
            # A person's time to approve says nothing of the gateway's speed.
            latency_ms=None if job.has_paused else now_ms - job.accepted_at_ms,
        )
        self._metrics.turns.labels(job.kind, outcome.status).inc()
        self._metrics.turn_seconds.labels(job.kind).observe(secs)
        if outcome.status is Status.FAILED:
            code = outcome.result["code"].lower()
            if job.top == job.id:
                self._metrics.dead_letters.labels(code).inc()
            log.error("turn_failed", code=code, cause=outcome.cause or outcome.result["message"])
        else:
            log.info("turn_ended", status=outcome.status, secs=round(secs, 3))
