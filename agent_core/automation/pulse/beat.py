"""One beat: a schedule's action that goes through the checklist, and gives only what is new."""

import asyncio
from dataclasses import dataclass, replace

from agent_core.automation.errands import errand
from agent_core.automation.mandate import Origin
from agent_core.automation.pulse.answers import ALL_WELL, alerts_in
from agent_core.automation.pulse.checklist import checklist_of
from agent_core.automation.pulse.pulse import Pulse
from agent_core.automation.pulse.settings import PulseSettings
from agent_core.automation.schedules.actions import Result, Run
from agent_core.automation.schedules.phrases import the_present
from agent_core.automation.schedules.wishes import Wish
from agent_core.automation.zones import Zones, zone_named
from agent_core.lanes.jobs import NewJob
from agent_core.safety.redaction import Redactor
from agent_core.safety.untrusted import as_untrusted
from agent_core.text import shorten

BRIEFING = (
    "This is a periodic check, and nobody has written to you. Go through the person's checklist, with your "
    "tools where an item needs them, and do nothing beyond it. Do not guess at what you cannot check. "
    'For each thing that needs their attention now, write one line that begins with "ALERT:", in the '
    f"checklist's language. If there is none, reply with {ALL_WELL} alone."
)
TOLD = (
    "They have been told the following already. Leave each out, unless it has changed in a way that matters."
)
MAX_RECALLED, MAX_RECALLED_CHARS = 20, 200
MAX_ANSWER_CHARS = 20_000
# The first would get past the check for repeats, and the other makes a beat as large as it likes.
BARRED = ("notify", "agent_spawn")


@dataclass(frozen=True)
class Beat:
    pulse: Pulse
    zones: Zones
    settings: PulseSettings
    redact: Redactor

    async def __call__(self, run: Run) -> Result:
        principal, beat_ms, task = run.plan.principal, run.lease.job.accepted_at_ms, ""
        if not run.has_child:
            if await self._has_moved(run):
                return Result(note="Its hours have moved to the new time zone.", skipped=True)
            if not (checklist := await checklist_of(self.pulse.documents, principal)):
                return Result(note="HEARTBEAT.md has no items.", skipped=True)
            task = self._task(run, checklist, await self.pulse.told.before(principal, beat_ms))
        done = await run.child(lambda lane: self._errand(run, lane, task))
        answer = shorten(self.redact(done["full_response"]), MAX_ANSWER_CHARS)
        if not (alerts := await asyncio.to_thread(alerts_in, answer)):
            return Result(note="Nothing to say.")
        if not (news := await self.pulse.told.news_among(principal, beat_ms, alerts)):
            return Result(note="Nothing new to say.")
        return Result("\n\n".join(news), literal=False)

    async def _has_moved(self, run: Run) -> bool:
        """The schedule follows the person's zone, in which this beat may be at night."""
        plan, zone = run.plan, await self.zones.of(run.plan.principal)
        if zone.key == plan.timing.zone:
            return False
        await self.pulse.schedules.update(plan.principal, plan.id, Wish(timezone=zone.key))
        return bool(plan.timing.active_hours) and not run.lease.job.payload["by_hand"]

    def _task(self, run: Run, checklist: str, told: list[str]) -> str:
        # A value may have become a secret since it was pushed.
        parts = [f"[HEARTBEAT.md]\n{self.redact.known_only(checklist)}"]
        if told:
            lines = (
                f"- {shorten(' '.join(each.split()), MAX_RECALLED_CHARS)}" for each in told[-MAX_RECALLED:]
            )
            parts.append("\n".join([TOLD, as_untrusted("\n".join(lines))]))
        # Last, so that a provider's cache can serve all that comes before.
        parts.append(the_present(zone_named(run.plan.timing.zone), run.lease.claim.at_ms))
        return "\n\n".join(parts)

    def _errand(self, run: Run, lane: str, task: str) -> NewJob:
        mandate = run.plan.mandate
        rights = mandate.rights | {"barred": [*mandate.rights["barred"], *BARRED]}
        return errand(
            lane,
            replace(mandate, rights=rights),
            Origin.PULSE,
            task,
            skills=self.settings.skills,
            briefings=[BRIEFING],
            tier="light",
            bare=True,
        )
