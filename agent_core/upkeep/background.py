"""A person's background work and preferences, as an export shows them."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from agent_core.automation.goals import goals
from agent_core.automation.goals.settings import GoalSettings
from agent_core.automation.notifications import held
from agent_core.automation.notifications.preferences import Preferences
from agent_core.automation.notifications.quiet import FOR_GOOD
from agent_core.automation.reflection import service as reflection
from agent_core.automation.schedules import timers
from agent_core.automation.workflows.runs import NoSuchRun, Runs
from agent_core.automation.workflows.settings import WorkflowSettings
from agent_core.backup.kinds import id_of, kind_of
from agent_core.services import Services
from agent_core.store.keys import Key, memory_slot
from agent_core.text import Json, iso_time
from agent_core.upkeep.holdings import Holdings
from agent_core.upkeep.names import owner_of_slot, owners_of_lane


class Background:
    def __init__(self, services: Services, found: Holdings) -> None:
        self._services = services
        self._found = found
        self._held = held.Held(services.shards)

    def files(self, name: str) -> dict[str, AsyncIterator[Json]]:
        """`name` is the person's, or that of a linked chat."""
        return {
            "preferences.json": self._preferences(name),
            "schedules.jsonl": self._schedules(name),
            "workflow-runs.jsonl": self._runs(name),
            "goals.jsonl": self._goals(name),
            "held-notifications.jsonl": self._notifications(name),
            "pulse-alerts.jsonl": self._alerts(name),
            "reflection.jsonl": self._revisions(name),
        }

    async def _preferences(self, name: str) -> AsyncIterator[Json]:
        services = self._services
        preferences = Preferences(services.store, services.zones, services.people, self._held)
        if await preferences.has_any(name):
            quiet = await preferences.quiet_hours(name)
            until = quiet.spell_until
            yield {
                "timezone": await services.zones.chosen_by(name),
                "quiet_windows": list(map(str, quiet.windows)),
                "quiet_until": "indefinite" if until == FOR_GOOD else iso_time(until) if until else None,
            }

    async def _schedules(self, name: str) -> AsyncIterator[Json]:
        for principal in self._with_groups(name, timers.KIND):
            for schedule in await timers.Timers(self._services.shards).all(principal):
                if name in (principal, schedule.plan.mandate.owner):
                    yield schedule.shown(history=True)

    async def _runs(self, name: str) -> AsyncIterator[Json]:
        runs, person = (
            Runs(self._services.store, self._services.lanes, WorkflowSettings()),
            self._found.person,
        )
        for key in sorted(key for key in self._found.keys if kind_of(key) == Key.WORKFLOW_RUN):
            starter = owner_of_slot(key) or ""
            # A group's runs are kept by those who started them.
            if name == (starter if starter in person.names else person.name):
                with suppress(NoSuchRun):
                    yield await runs.get(starter, id_of(key))

    async def _goals(self, name: str) -> AsyncIterator[Json]:
        services = self._services
        kept = goals.Goals(
            services.shards, services.lanes, services.ledger, services.redact, GoalSettings(), 0
        )
        for whole in await kept.export(name):
            yield whole
        for group in self._with_groups(name, goals.KIND)[1:]:
            for goal in await kept.all(group):
                # Without its trace, which has what others said to it.
                if goal.job.owner == name:
                    yield {"group": group, **goal.summary().model_dump(mode="json")}

    async def _notifications(self, name: str) -> AsyncIterator[Json]:
        for job_id in await self._held.ids(name):
            if job := await self._services.lanes.find(job_id):
                yield {"at": iso_time(job.accepted_at_ms), "from": job.owner, "text": job.payload["text"]}

    async def _alerts(self, name: str) -> AsyncIterator[Json]:
        key = memory_slot(name).key(Key.ALERTS)
        told: Any = await self._services.store.call(lambda client: client.zrange(key, 0, -1, withscores=True))
        for text, at in told:
            yield {"at": iso_time(int(at)), "text": text}

    async def _revisions(self, name: str) -> AsyncIterator[Json]:
        for revision in await self._services.memory.notes.revisions.all(name):
            yield reflection.shown(revision)

    def _with_groups(self, name: str, kind: str) -> list[str]:
        """The name, and then the groups in which it has set up such work."""
        lanes = {job.lane for job in self._found.work.jobs if (job.kind, job.owner) == (kind, name)}
        return [name, *sorted({owner for lane in lanes for owner in owners_of_lane(lane)} - {name})]
