"""Makes, changes and removes schedules, for the skills, the API and the command line alike."""

import hashlib
import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from agent_core.automation.mandate import Mandate
from agent_core.automation.schedules.actions import TEXT, check_destination
from agent_core.automation.schedules.edits import (
    ON_REQUEST,
    Standing,
    changes_to,
    check_may_change,
    title_of,
    with_work,
)
from agent_core.automation.schedules.orders import Orders
from agent_core.automation.schedules.schedule import Plan, Schedule, Work
from agent_core.automation.schedules.settings import ScheduleSettings
from agent_core.automation.schedules.timers import ID, Timers
from agent_core.automation.schedules.wishes import Wish, timing_of
from agent_core.automation.zones import Zones
from agent_core.chats.people import People
from agent_core.errors import Conflict, Forbidden, InvalidInput, NotFound
from agent_core.identity.principals import Principal, Role
from agent_core.text import Json, shorten, well_formed

MAX_NAME_CHARS = 100
EDIT_TRIES = 20
NO_CHAT = "No chat is linked, so its messages are only kept in its history until one is."


def id_for(key: str) -> str:
    """For a call or a request, which then makes one schedule however often it is repeated."""
    return hashlib.sha256(key.encode()).hexdigest()[:10]


def standing_of(acting: Principal) -> Standing:
    return "owner" if acting.role is Role.OWNER else "member"


class Schedules:
    def __init__(
        self,
        timers: Timers,
        orders: Orders,
        zones: Zones,
        people: People,
        settings: ScheduleSettings,
        redact: Callable[[str], str],
    ) -> None:
        self.all = timers.all
        self.newest = timers.newest
        self.principals = timers.principals
        self.orders = orders
        self._timers = timers
        self._zones = zones
        self._people = people
        self._settings = settings
        self._redact = redact

    async def has(self, principal: str, schedule_id: str) -> bool:
        schedule, _ = await self._timers.find(principal, schedule_id)
        return schedule is not None

    async def get(self, principal: str, schedule_id: str) -> Schedule:
        schedule, _ = await self._timers.find(principal, schedule_id)
        if schedule is None:
            raise NotFound(f"There is no schedule {shorten(well_formed(schedule_id), 32)}.")
        return schedule

    async def create(
        self,
        mandate: Mandate,
        wish: Wish,
        work: Work,
        *,
        id: str | None = None,  # noqa: A002
        standing: Standing = "member",
    ) -> Schedule:
        """If the principal has a schedule of this id, that one is returned as it is."""
        schedule_id = id or secrets.token_hex(5)
        assert ID.fullmatch(schedule_id)
        existing, now_ms = await self._timers.find(mandate.acts_as, schedule_id)
        if existing:
            return existing
        chosen_by = self._zones.chosen_by
        zone = self._zones.or_default(
            wish.timezone or await chosen_by(mandate.owner) or await chosen_by(mandate.acts_as)
        )
        timing = timing_of(wish, zone, now_ms, self._settings.min_interval_secs)
        # A text takes no time, so one that finds another ahead of it is only late.
        overlap: Literal["queue", "skip"] = "queue" if work.action == TEXT else "skip"
        plan = Plan(
            schedule_id,
            title_of(work),
            mandate,
            timing,
            work.action,
            work.arguments,
            "once",
            overlap,
            now_ms,
            mandate.chat,
        )
        next_ms, paused = (None, ON_REQUEST) if wish.paused else (timing.next_after(now_ms), None)
        if schedule := await self._timers.add(self._as_wished(plan, wish, standing), next_ms, paused):
            return schedule
        most = self._settings.max_per_principal
        raise Conflict(
            f"There are {most} schedules already, which is the limit. Remove one.", code="too_many_schedules"
        )

    async def update(
        self,
        principal: str,
        schedule_id: str,
        wish: Wish,
        work: Work | None = None,
        *,
        by: Mandate | None = None,
        standing: Standing = "member",
        key: str | None = None,
    ) -> Schedule:
        """New `work` runs under the mandate `by`. One that repeats the last update's `key` does nothing."""
        key = key or secrets.token_hex(8)
        for _ in range(EDIT_TRIES):
            before = await self.get(principal, schedule_id)
            if before.edit == key:
                return before
            check_may_change(before.plan, by, standing)
            plan = self._as_wished(before.plan, wish, standing)
            plan = with_work(plan, work, by, standing) if work else plan
            changes = changes_to(before, plan, wish, self._settings.min_interval_secs)
            if after := await self._timers.edit(before, changes | {"edit": key}):
                return after
        raise Conflict("The schedule keeps changing. Try again.")

    async def pause(self, principal: str, schedule_id: str) -> Schedule:
        return await self.update(principal, schedule_id, Wish(paused=True))

    async def resume(self, principal: str, schedule_id: str) -> Schedule:
        return await self.update(principal, schedule_id, Wish(paused=False))

    async def run_now(self, principal: str, schedule_id: str) -> str:
        """Even if it is paused. Returns the id of the run's job."""
        verdict, job_id = await self._timers.run_now(await self.get(principal, schedule_id))
        if verdict == "gone":
            raise NotFound(f"There is no schedule {schedule_id}.")
        if verdict == "busy":
            raise Conflict("Its earlier runs have yet to end.", code="still_running")
        return job_id

    async def remove(
        self, principal: str, schedule_id: str, *, by: Mandate | None = None, standing: Standing = "member"
    ) -> bool:
        """It stops its runs too. False if there was none."""
        schedule, _ = await self._timers.find(principal, schedule_id)
        if schedule:
            check_may_change(schedule.plan, by, standing)
            await self._timers.remove(schedule.plan)
        return schedule is not None

    async def warning_for(self, schedule: Schedule) -> Json:
        """To add to an answer. Only a replica knows the chats."""
        plan, chats_of = schedule.plan, self._people.chats_of
        if plan.to or plan.chat or not chats_of or await chats_of(plan.principal):
            return {}
        return {"warning": NO_CHAT}

    def _as_wished(self, plan: Plan, wish: Wish, standing: Standing) -> Plan:
        if wish.to and standing == "member":
            raise Forbidden("Only an owner may name a destination. Leave it out to send to your own chats.")
        if wish.to is not None:
            check_destination(self._people, wish.to)
            plan = replace(plan, to=wish.to or None, aimed_by_operator=standing == "operator")
        if len(wish.name or "") > MAX_NAME_CHARS:
            raise InvalidInput(f"A name has up to {MAX_NAME_CHARS} characters.")
        name = " ".join(self._redact(well_formed(wish.name or "")).split()) or plan.name
        return replace(
            plan, name=name, missed=wish.missed or plan.missed, overlap=wish.overlap or plan.overlap
        )
