"""A goal as a lane's job: it makes moves until one ends it, and parks whenever it waits for a person."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NoReturn

from agent_core.approvals.requests import Approvals, Decision, NotPending
from agent_core.automation.goals.goals import Goals
from agent_core.automation.goals.loop import LimitReached, Loop
from agent_core.automation.goals.progress import GoalStatus, Phase, Progress
from agent_core.automation.goals.staff import Staff
from agent_core.automation.goals.step import close_rounds
from agent_core.automation.goals.telling import Telling, span_in_words
from agent_core.automation.goals.terms import Limits
from agent_core.errors import Forbidden, LanewayError
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import Outcome, Parked, Stopped, last_frame_for
from agent_core.lanes.lanes import Lanes
from agent_core.lanes.lease import Lease
from agent_core.models.bill import Bill
from agent_core.models.budget import Payer
from agent_core.models.refusals import BudgetExceeded
from agent_core.providers.protocol import ProviderError
from agent_core.skills.hooks import TurnEvent
from agent_core.skills.policy import Refused
from agent_core.skills.watchers import Watchers
from agent_core.store.store import outlast_outage
from agent_core.text import Json, well_formed
from agent_core.turn.commands import done_frame

# Who denies a call that steering has overtaken. The brackets keep it apart from every principal's name.
STEERING = Principal("(steering)", Role.OWNER)


@dataclass(frozen=True)
class GoalHandler:
    goals: Goals
    staff: Staff
    lanes: Lanes
    approvals: Approvals
    watchers: Watchers

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        job, progress = lease.job, Progress(lease)
        state, limits = progress.state, Limits(**job.payload["limits"])
        payer = Payer(job.owner, job.id, caps=limits.caps, keep_secs=self.goals.outlasting_secs)
        bill = self.staff.staffing.bill(payer)
        await progress.start_clock(limits.max_secs)
        try:
            await self._pursue_in_time(lease, progress, bill, limits)
            ending, text = GoalStatus(state.ending), state.message
        except Parked as wait:
            state.parked = True
            await progress.save()
            raise Parked([*wait.signals, f"said:{state.heard}"], wait.until_ms) from None
        except LimitReached as limit:
            so_far = f" So far: {state.evaluation}" if state.evaluation else ""
            ending, text = GoalStatus.LIMITED, limit.message + so_far
        result = done_frame(text, spent=await outlast_outage(bill.in_all))
        return self._outcome(lease, progress, ending, text, result)

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        ending = GoalStatus.STOPPED if isinstance(reason, Stopped) else GoalStatus.FAILED
        text = "It was stopped." if ending is GoalStatus.STOPPED else reason.message
        cause = well_formed(self.staff.redact(reason.detail)) if isinstance(reason, ProviderError) else None
        return replace(
            self._outcome(lease, Progress(lease), ending, text, last_frame_for(reason)), cause=cause
        )

    def _outcome(
        self, lease: Lease, progress: Progress, ending: GoalStatus, text: str, frame: Json
    ) -> Outcome:
        close_rounds(lease, progress, self.staff.redact)
        # Whoever stopped it has been answered.
        told = [] if ending is GoalStatus.STOPPED else self._telling(lease, progress).outcome(ending, text)
        return Outcome(frame | {"goal": progress.account(ending, text)}, then=told)

    async def _pursue_in_time(self, lease: Lease, progress: Progress, bill: Bill, limits: Limits) -> None:
        state = progress.state
        out_of_time = LimitReached(span_in_words(limits.max_secs))
        # Checked first, since a timeout lets the work begin.
        if (secs_left := (state.deadline_ms - progress.now_ms) / 1000) <= 0:
            if state.phase == Phase.END:
                return
            raise out_of_time
        try:
            async with asyncio.timeout(secs_left):
                await self._pursue(lease, progress, bill)
        except TimeoutError:
            raise out_of_time from None
        except BudgetExceeded as refusal:
            if (cap := refusal.cap) and cap.whose == "goal":
                limit = cap.amount.replace("calls", "model calls")
                raise LimitReached(limit, nearly=cap.measure != "calls") from None
            if cap and cap.whose == "turn":
                raise LimitReached("one turn's budget", nearly=True) from None
            raise

    async def _pursue(self, lease: Lease, progress: Progress, bill: Bill) -> None:
        state = progress.state
        if not state.steps:
            await self._check(lease, await self.staff.acting(lease), lease.job.payload["goal"])
            await self.staff.check_skills(lease)
        while True:
            acting = await self.staff.acting(lease)
            loop = await self.staff.loop(lease, progress, acting, bill)
            hear = partial(self.goals.hear, lease, state.heard, closing=state.phase == Phase.END)
            if said := await outlast_outage(hear):
                await self._take_in(lease, progress, loop, acting, said)
            elif state.phase == Phase.END:
                return
            elif state.phase != Phase.ASK:
                await loop.move()
            elif progress.now_ms < state.answer_by_ms:
                await self._ask(lease, progress)
            elif said := await outlast_outage(partial(hear, closing=True)):
                await self._take_in(lease, progress, loop, acting, said)
            else:
                state.phase, state.ending = Phase.END, GoalStatus.UNANSWERED
                state.message = f"Its question had no answer in time: {state.message}"
            await progress.save()

    async def _ask(self, lease: Lease, progress: Progress) -> NoReturn:
        """A question that was sent before is dropped as a repeat."""
        wait_secs = self.staff.settings.answer_timeout_secs
        for job in self._telling(lease, progress).question(wait_secs):
            await self.lanes.accept_sequel(job)
        raise Parked([], progress.state.answer_by_ms)

    async def _take_in(
        self, lease: Lease, progress: Progress, loop: Loop, acting: Principal, said: Json
    ) -> None:
        state = progress.state
        await self._check(lease, acting, said["text"])
        await outlast_outage(partial(self._withdraw_requests, lease))
        state.heard, state.spoke_at_ms, state.spoke_in = state.heard + 1, said["at_ms"], said["chat"]
        state.rounds_seen = said["rounds_seen"]
        loop.take_in(said["text"])

    async def _withdraw_requests(self, lease: Lease) -> None:
        for request in await self.approvals.pending_in(lease.job.lane):
            with suppress(NotPending):
                await self.approvals.answer(request.request_id, Decision.DENY, STEERING)

    async def _check(self, lease: Lease, acting: Principal, message: str) -> None:
        """The guards of a turn's messages see these too, before any model does."""
        job = lease.job
        event = TurnEvent(
            principal=acting.name, role=acting.role, conversation=job.lane, turn_id=job.id, message=message
        )
        try:
            await self.watchers.check("before_turn", event)
        except Refused as refusal:
            raise Forbidden(well_formed(self.staff.redact(str(refusal))), code="refused_by_guard") from None

    def _telling(self, lease: Lease, progress: Progress) -> Telling:
        return Telling(lease, progress, self.staff.settings.reply_window_secs)
