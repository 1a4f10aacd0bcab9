"""Schedules in the store. All of a principal's share a shard, so that each step is one script."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import orjson

from agent_core.automation.holders import Holders, Newest
from agent_core.automation.mandate import Origin
from agent_core.automation.schedules.schedule import Plan, RunStatus, Schedule, timer_lane
from agent_core.automation.schedules.settings import ScheduleSettings
from agent_core.lanes.jobs import NewJob, pair_up
from agent_core.lanes.lease import Lease
from agent_core.lanes.settings import DAY_SECS
from agent_core.lanes.shards import Shards
from agent_core.lanes.specs import spec_of
from agent_core.store.keys import Key, Slot
from agent_core.store.scanning import scan
from agent_core.store.scripts import Script
from agent_core.text import Json, to_json

_SHARED = (*(f"agent_core.lanes:{name}" for name in ("frames", "queue", "ending", "starting")), "schedule")
ADD, READ, EDIT, FIRE, RUN_NOW, SETTLE, REMOVE = (
    Script(__package__, name, *_SHARED)
    for name in ("add", "read", "edit", "fire", "run_now", "settle", "remove")
)
KIND = "timer"
EDITED = "edited"
ID = re.compile(r"[a-z0-9_-]{1,32}")
MAX_WAITING_RUNS = 200
PAGE = 100
# How long the timer of a paused schedule sleeps. An edit wakes it.
REST_MS = 365 * DAY_SECS * 1000


@dataclass(frozen=True)
class Firing:
    """The instants to run, the history's entry for those that will not be, and the instant after them all."""

    due: Sequence[int]
    missed: Json | None
    next_ms: int | None


def kind_for(action: str) -> str:
    return f"scheduled_{action}"


class Timers:
    def __init__(self, shards: Shards, settings: ScheduleSettings | None = None) -> None:
        self._shards = shards
        self._holders = Holders(shards.store)
        self._settings = settings or ScheduleSettings()

    async def find(self, principal: str, schedule_id: str) -> tuple[Schedule | None, int]:
        """Also the time by Redis's clock."""
        known = schedule_id if ID.fullmatch(schedule_id) else ""
        now_ms, readings, _ = await self._run(READ, principal, id=known)
        return _parsed(readings[0], now_ms) if readings else None, now_ms

    async def all(self, principal: str) -> list[Schedule]:
        """The oldest first."""
        found: dict[str, Schedule] = {}
        first, looked_at = 0, PAGE
        while looked_at == PAGE:
            now_ms, readings, looked_at = await self._run(READ, principal, first=first, count=PAGE)
            found |= {each.plan.id: each for each in (_parsed(reading, now_ms) for reading in readings)}
            first += PAGE
        return sorted(found.values(), key=lambda each: each.plan.created_ms)

    async def newest(self, limit: int, principal: str | None) -> Newest[Schedule]:
        """Everyone's, unless a `principal` is named."""
        return await self._holders.newest(
            Key.SCHEDULES, self.all, lambda each: each.plan.created_ms, limit, principal
        )

    async def principals(self) -> list[str]:
        """All who have schedules. It scans the store, and so is for the operator's commands."""
        keys = scan(self._shards.store, Slot("*").key(Key.SCHEDULES, "*"))
        return sorted({key.partition(f"}}:{Key.SCHEDULES}:")[2] async for key in keys})

    async def add(self, plan: Plan, next_ms: int | None, paused: str | None) -> Schedule | None:
        """None if its principal has too many."""
        journal: dict[str, Any] = {"plan": plan.stored(), "next": next_ms, "paused": paused}
        wake_ms = next_ms or plan.created_ms + REST_MS
        timer = NewJob(plan.lane, KIND, plan.mandate.job_owner, {}, journal=journal, not_before_ms=wake_ms)
        new = spec_of(timer, self._shards)
        # Or all its runs would join the trace of the request that made it.
        new.pop("trace", None)
        await self._holders.note(Key.SCHEDULES, plan.principal)
        reading = await self._write(ADD, plan, new=new, most=self._settings.max_per_principal)
        return _parsed(reading, plan.created_ms) if reading else None

    async def edit(self, before: Schedule, fields: Mapping[str, object]) -> Schedule | None:
        """None if it is no longer as `before`."""
        reading = await self._write(
            EDIT,
            before.plan,
            revision=before.revision,
            fields={name: to_json(value) for name, value in fields.items()},
            goes_on=bool(fields["next"] or fields["paused"]),
            pauses=bool(fields["paused"] and not before.paused),
        )
        return _parsed(reading, before.read_at_ms) if reading else None

    async def fire(self, lease: Lease, schedule: Schedule, firing: Firing) -> int:
        """Returns when the timer is to wake next."""
        plan = schedule.plan
        wake_ms: int = await self._write(
            FIRE,
            plan,
            job=lease.job.id,
            fence=lease.claim.fence,
            revision=schedule.revision,
            runs=[self._run_for(plan, due_ms, by_hand=False) for due_ms in firing.due],
            overlap=plan.overlap,
            missed=firing.missed and to_json(firing.missed),
            next=firing.next_ms,
            is_over=not (firing.next_ms or schedule.paused),
            rest_ms=REST_MS,
            keep_ms=self._settings.keep_finished_secs * 1000,
        )
        return wake_ms

    async def run_now(self, schedule: Schedule) -> tuple[Literal["started", "gone", "busy"], str]:
        """Also the id of the run's job."""
        new = self._run_for(schedule.plan, schedule.read_at_ms, by_hand=True)
        return await self._write(RUN_NOW, schedule.plan, new=new, overlap=schedule.plan.overlap), new["job"]

    async def settle(
        self, plan: Plan, job_id: str, status: RunStatus, run: Json, why_paused: str, *, is_final: bool
    ) -> int:
        """Returns how many failures in a row made this run pause the schedule, or 0."""
        paused_after: int = await self._write(
            SETTLE,
            plan,
            job=job_id,
            created_ms=plan.created_ms,
            status=status,
            run=to_json(run),
            why_paused=to_json(why_paused),
            max_failures=1 if is_final else self._settings.max_failures,
        )
        return paused_after

    async def remove(self, plan: Plan) -> None:
        await self._write(REMOVE, plan)

    def _run_for(self, plan: Plan, due_ms: int, *, by_hand: bool) -> Json:
        about = {"plan": plan.stored(), "due_ms": due_ms, "by_hand": by_hand}
        job = NewJob(
            f"{plan.lane}/runs",
            kind_for(plan.action),
            plan.mandate.job_owner,
            plan.mandate.payload(Origin.SCHEDULE) | about,
            max_queued=MAX_WAITING_RUNS,
        )
        return spec_of(job, self._shards) | {"due": due_ms}

    async def _write(self, script: Script, plan: Plan, **args: object) -> Any:
        history = self._settings.history
        return await self._run(script, plan.principal, replicated=True, id=plan.id, history=history, **args)

    async def _run(self, script: Script, principal: str, **args: object) -> Any:
        lanes = timer_lane(principal, "")
        slot = self._shards.of_lane(lanes)
        return await self._shards.run(script, slot, principal=principal, lanes=lanes, **args)


def _parsed(reading: Sequence[Any], now_ms: int) -> Schedule:
    journal, unfinished = reading
    return Schedule.parse(
        {name: orjson.loads(entry) for name, entry in pair_up(journal).items()}, now_ms, unfinished
    )
