"""A run as a lane's job: its action, its entry in the history, and its message."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import structlog

from agent_core.automation.authority import Authority
from agent_core.automation.schedules.actions import (
    UNKNOWN_DESTINATION,
    Action,
    Result,
    Run,
    check_destination,
)
from agent_core.automation.schedules.schedule import Plan, RunStatus
from agent_core.automation.schedules.timers import Timers, kind_for
from agent_core.chats.notifications import notification
from agent_core.chats.people import People
from agent_core.errors import Forbidden, LanewayError
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.children import Children
from agent_core.lanes.jobs import Dedupe, Moved, NewJob, Outcome, Parked, Postponed, Stopped, last_frame_for
from agent_core.lanes.lease import Lease
from agent_core.lanes.settings import DAY_SECS
from agent_core.store.keys import address
from agent_core.store.store import outlast_outage
from agent_core.text import Json, shorten

ENDING = kind_for("ending")
RIGHTS_ENDED = "not_admitted"
MAX_NOTE_CHARS = 500
log = structlog.get_logger()


class Endings:
    """Notes how a run ended. As a handler it does so for one that was cut short, and so could not."""

    def __init__(self, timers: Timers, redact: Callable[[str], str]) -> None:
        self._timers = timers
        self._redact = redact

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        payload = lease.job.payload
        return await self.conclude(payload, **payload["ending"])

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        return Outcome(last_frame_for(reason))

    async def conclude(
        self,
        payload: Json,
        job_id: str,
        started_ms: int,
        status: RunStatus,
        note: str,
        code: str | None = None,
        result: Result | None = None,
    ) -> Outcome:
        plan, due_ms = Plan.parse(payload["plan"]), payload["due_ms"]
        note, rights_ended = shorten(self._redact(note), MAX_NOTE_CHARS), code == RIGHTS_ENDED
        entry = {"due_ms": due_ms, "started_ms": started_ms, "by_hand": payload["by_hand"]}
        entry |= {"id": job_id, "status": status, "note": note}
        # Not the cause, which may quote outside text, while this is shown to models.
        why = note if rights_ended else "Its runs kept failing."
        settle = partial(self._timers.settle, plan, job_id, status, entry, why, is_final=rights_ended)
        paused_after = await outlast_outage(settle)
        log.info("schedule_ran", schedule=plan.id, status=status, code=code)
        if paused_after:
            log.warning("schedule_paused", schedule=plan.id, failures=paused_after, code=code)

        once = Dedupe(address(plan.id, str(due_ms), job_id if payload["by_hand"] else ""), None, DAY_SECS)
        then = []
        if result and result.text.strip():
            then = [_message(plan, result.text, once, plan.to, literal=result.literal)]
        elif status == "failed" and (paused_after or not plan.timing.repeats):
            then = [_notice(plan, paused_after, note, code, once)]
        # The history has a failure. As a dead letter it would be retried long after its time.
        text = self._redact(result.text) if result and result.text else note
        return Outcome({"type": "done", "full_response": text, "run_status": status}, then=then)


@dataclass(frozen=True)
class RunHandler:
    action: Action
    endings: Endings
    authority: Authority
    children: Children
    people: People

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        conclude = partial(self.endings.conclude, lease.job.payload, lease.job.id, _started_ms(lease))
        try:
            result = await outlast_outage(partial(self._perform, lease, owner))
        except (Parked, Postponed, Moved):
            raise
        except LanewayError as error:
            if lease.interruption.done():
                raise
            return await conclude("failed", error.message, error.code)
        return await conclude(
            "skipped" if result.skipped else "done", result.note or result.text, result=result
        )

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        job, stopped = lease.job, isinstance(reason, Stopped)
        ending = {
            "job_id": job.id,
            "started_ms": _started_ms(lease),
            "status": "cancelled" if stopped else "failed",
            "note": "It was stopped." if stopped else reason.message,
            "code": reason.code,
        }
        # In a lane of its own, where it neither counts as a run nor is stopped with them.
        owner = Principal(job.owner, Role.MEMBER)
        noting = NewJob(f"{job.lane}/endings", ENDING, owner, job.payload | {"ending": ending})
        return Outcome(last_frame_for(reason), then=[noting])

    async def _perform(self, lease: Lease, owner: Principal) -> Result:
        payload = lease.job.payload
        plan, acting = Plan.parse(payload["plan"]), await self.authority.acting(lease, owner)
        if plan.to and not plan.aimed_by_operator and acting.role is not Role.OWNER:
            raise Forbidden(f"Only an owner may send to {plan.to}.")
        check_destination(self.people, plan.to)
        return await self.action(Run(lease, acting, plan, payload["due_ms"], self.children))


def _message(plan: Plan, text: str, once: Dedupe, destination: str | None, *, literal: bool = True) -> NewJob:
    return notification(
        plan.principal,
        text,
        by=plan.mandate.owner,
        to=plan.chat,
        # The config names a hook's chat.
        anywhere="hook" in plan.mandate.source,
        destination=destination,
        optional=True,
        literal=literal,
        dedupe=once,
    )


def _notice(plan: Plan, paused_after: int, cause: str, code: str | None, once: Dedupe) -> NewJob:
    which = f'schedule "{plan.name}" ({plan.id})'
    if code == RIGHTS_ENDED:
        why = "the account that set it up has since been linked, unlinked or shut out"
        text = f"The {which} has stopped: {why}. Set it up again if you still want it."
        # Not to the chat that it was made in, which may be a group that is shut out too.
        return notification(plan.mandate.owner, text, optional=True, dedupe=once)
    # The operator may have no chat but the one that it named. An owner's may be a stranger's.
    destination = plan.to if plan.aimed_by_operator and code != UNKNOWN_DESTINATION else None
    if not paused_after:
        return _message(plan, f"The {which} has failed. {cause}", once, destination)
    runs = "its last run" if paused_after == 1 else f"{paused_after} runs in a row"
    way_on = f"To resume it, run: laneway cron resume {plan.id}" if destination else "Ask me to resume it."
    return _message(
        plan, f"I have paused the {which}, since {runs} failed. {cause} {way_on}", once, destination
    )


def _started_ms(lease: Lease) -> int:
    """A run that waits for a child is claimed again when that ends."""
    return int(lease.journal.get("child:0", {}).get("began_ms", lease.claim.at_ms))
