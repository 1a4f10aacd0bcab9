"""A principal's pulse is one schedule of its own. The chat and the command line both work it from here."""

from dataclasses import dataclass, replace

from agent_core.automation.mandate import Mandate
from agent_core.automation.pulse.checklist import checklist_of
from agent_core.automation.pulse.told import Told
from agent_core.automation.schedules.edits import Standing
from agent_core.automation.schedules.schedule import Schedule, Work
from agent_core.automation.schedules.schedules import Schedules
from agent_core.automation.schedules.wishes import Wish
from agent_core.errors import InvalidInput, NotFound
from agent_core.persona.documents import Documents
from agent_core.sessions.session import is_group
from agent_core.text import Json

# The action's name, and the schedule's id.
PULSE = "pulse"
EVERY, HOURS, ALWAYS = "30m", "08:00-22:00", "always"
NO_CHECKLIST = (
    "HEARTBEAT.md has no items, so no model is asked. The operator stores it with `laneway workspace push`."
)


@dataclass(frozen=True)
class Status:
    """With no `schedule`, the pulse is off."""

    principal: str
    schedule: Schedule | None
    has_checklist: bool

    def shown(self) -> Json:
        details = self.schedule.shown(history=True) if self.schedule else {"state": "off"}
        return details | {"principal": self.principal, "has_checklist": self.has_checklist}

    def __str__(self) -> str:
        lines = _described(self.schedule) if self.schedule else ["The pulse is off."]
        return "\n".join(lines if self.has_checklist else [*lines, NO_CHECKLIST])


@dataclass(frozen=True)
class Pulse:
    schedules: Schedules
    documents: Documents
    told: Told

    async def turn_on(
        self,
        mandate: Mandate,
        every: str | None = None,
        hours: str | None = None,
        to: str | None = None,
        standing: Standing = "member",
    ) -> Status:
        """One that is on or paused goes on, and keeps what is not given."""
        principal = mandate.acts_as
        if is_group(principal):
            raise InvalidInput("A group has no HEARTBEAT.md, and so no pulse.")
        active_hours = "" if (hours or "").lower() == ALWAYS else hours
        when = every and f"every {every.lower().removeprefix('every ')}"
        wish = Wish(when=when, active_hours=active_hours, to=to, paused=False)
        if await self.schedules.has(principal, PULSE):
            await self.schedules.update(principal, PULSE, wish, Work(PULSE), by=mandate, standing=standing)
        else:
            # A beat that was missed would come at any hour, and the next is near.
            wish = replace(wish, when=when or f"every {EVERY}", missed="skip")
            wish = wish if hours else replace(wish, active_hours=HOURS)
            await self.schedules.create(mandate, wish, Work(PULSE), id=PULSE, standing=standing)
        return await self.status(principal)

    async def turn_off(self, principal: str) -> Status:
        await self.schedules.remove(principal, PULSE)
        await self.told.forget(principal)
        return await self.status(principal)

    async def run(self, principal: str) -> str:
        """At any hour, and even if it is paused. Returns the id of the run's job."""
        if not await self.schedules.has(principal, PULSE):
            raise NotFound("The pulse is off. Turn it on first.", code="pulse_off")
        return await self.schedules.run_now(principal, PULSE)

    async def status(self, principal: str) -> Status:
        has_checklist = bool(await checklist_of(self.documents, principal))
        return Status(principal, await self._find(principal), has_checklist)

    async def _find(self, principal: str) -> Schedule | None:
        try:
            return await self.schedules.get(principal, PULSE)
        except NotFound:
            return None


def _described(schedule: Schedule) -> list[str]:
    timing = schedule.plan.timing
    times = ", ".join(filter(None, [str(timing), timing.active_hours]))
    lines = [f"The pulse is {'paused' if schedule.paused else 'on'}: {times} ({timing.zone})."]
    if schedule.paused:
        lines.append(f"{schedule.paused} Turn it on again to go on.")
    chat = schedule.plan.to or (schedule.plan.chat and schedule.plan.chat.name)
    lines.append(f"Alerts go to {chat or 'the linked chats. With none, they only show here'}.")
    if schedule.next_ms:
        lines.append(f"Next check: {timing.local(schedule.next_ms)}")
    if schedule.history:
        last = schedule.history[0]
        lines.append(f"Last check: {timing.local(last.due_ms)}, {last.status}. {last.note}".rstrip())
    return lines
