"""What a timer does when it wakes: it starts the runs that are due, and parks until the next."""

from itertools import islice, takewhile

import structlog

from agent_core.automation.schedules.schedule import Schedule
from agent_core.automation.schedules.timers import EDITED, Firing, Timers
from agent_core.errors import LanewayError
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import NewJob, Outcome, Parked, Stopped, last_frame_for
from agent_core.lanes.lease import Lease
from agent_core.store.store import outlast_outage

MAX_CATCH_UP = 100
REARM_MS = 5000
log = structlog.get_logger()


def firing_of(schedule: Schedule, grace_ms: int) -> Firing:
    """An instant that is found more than `grace_ms` late has been missed."""
    timing, policy, now_ms = schedule.plan.timing, schedule.plan.missed, schedule.read_at_ms
    if not schedule.next_ms or schedule.next_ms > now_ms:
        return Firing([], None, schedule.next_ms)

    def between(after_ms: int, until_ms: int, most: int) -> list[int]:
        if after_ms >= until_ms:
            return []
        return list(islice(takewhile(lambda ms: ms <= until_ms, timing.after(after_ms)), most))

    done_ms, too_late_ms = schedule.next_ms - 1, now_ms - grace_ms
    missed = between(done_ms, too_late_ms, MAX_CATCH_UP + 1)
    timely = between(max(done_ms, too_late_ms), now_ms, MAX_CATCH_UP)
    made_up = {"all": MAX_CATCH_UP, "once": 0 if timely else 1, "skip": 0}[policy]
    entry = None
    if lost := missed[made_up:]:
        count = "This run and later ones were" if len(missed) > MAX_CATCH_UP else _how_many(len(lost))
        entry = {"due_ms": lost[0], "status": "missed", "note": f"{count} not started in time."}
    # Any beyond the limit are for the next firing.
    next_ms = timing.next_after(timely[-1] if len(timely) == MAX_CATCH_UP else now_ms)
    return Firing([*missed[:made_up], *timely], entry, next_ms)


def _how_many(runs: int) -> str:
    return "This run was" if runs == 1 else f"This run and {runs - 1} more were"


class TimerHandler:
    def __init__(self, timers: Timers, grace_secs: float) -> None:
        self._timers = timers
        self._grace_ms = round(grace_secs * 1000)

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        schedule = Schedule.parse(lease.journal, lease.claim.at_ms)
        firing = firing_of(schedule, self._grace_ms)
        if firing.missed:
            log.warning("schedule_missed", schedule=schedule.plan.id, policy=schedule.plan.missed)
        raise Parked([EDITED], await outlast_outage(lambda: self._timers.fire(lease, schedule, firing)))

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        """Unless it was stopped a new timer takes over, since the schedule would end with this one."""
        job, aborted = lease.job, last_frame_for(Stopped())
        if isinstance(reason, Stopped):
            return Outcome(aborted)
        log.error("timer_replaced", cause=reason.message)
        owner, wake_ms = Principal(job.owner, Role.MEMBER), lease.claim.at_ms + REARM_MS
        successor = NewJob(job.lane, job.kind, owner, {}, journal=lease.journal, not_before_ms=wake_ms)
        return Outcome(aborted, then=[successor])
