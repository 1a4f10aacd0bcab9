"""Gives each move of a goal the rights, models and persona that hold at that moment."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from agent_core.agents.agents import Agent
from agent_core.approvals.asking import Asker
from agent_core.automation.authority import Authority
from agent_core.automation.goals.desk import Desk
from agent_core.automation.goals.loop import Loop
from agent_core.automation.goals.progress import Progress
from agent_core.automation.goals.settings import GoalSettings
from agent_core.automation.goals.step import calls_in_doubt
from agent_core.automation.goals.terms import Limits
from agent_core.errors import InvalidInput
from agent_core.identity.principals import Principal
from agent_core.lanes.lease import Lease
from agent_core.models.bill import Bill
from agent_core.persona.prompt import Persona
from agent_core.safety.redaction import Redactor
from agent_core.skills.protocol import server_of
from agent_core.skills.toolbox import Toolbox
from agent_core.spawning.skill import NAME as SPAWN
from agent_core.store.store import outlast_outage
from agent_core.turn.chat import NoProvider
from agent_core.turn.guardrails import Guardrails
from agent_core.turn.replying import is_in_group
from agent_core.turn.settings import AgentSettings
from agent_core.turn.skill_calls import SkillCalls
from agent_core.turn.staffing import Staffing


@dataclass(frozen=True)
class Staff:
    find_principal: Callable[[str], Awaitable[Principal]]
    authority: Authority
    agent: Agent
    staffing: Staffing
    toolbox: Toolbox
    asker: Asker
    persona: Persona
    redact: Redactor
    agent_settings: AgentSettings
    settings: GoalSettings

    async def acting(self, lease: Lease) -> Principal:
        return _narrowed(await self._before_its_list(lease), lease.job.payload["skills"])

    async def _before_its_list(self, lease: Lease) -> Principal:
        """A sub-agent's model calls would pass the goal's limits, so it starts none."""
        owner = await outlast_outage(lambda: self.find_principal(lease.job.owner))
        acting = self.agent.acting_for(await self.authority.acting(lease, owner))
        return _narrowed(replace(acting, barred=acting.barred | {SPAWN}), self.settings.skills)

    async def check_skills(self, lease: Lease) -> None:
        """Here, since only a worker knows them all. A remote server's tools may come later."""
        catalogue, acting = self.toolbox.catalogue, await self._before_its_list(lease)
        for name in lease.job.payload["skills"] or ():
            if not server_of(name) and not catalogue.find(acting, name):
                raise InvalidInput(catalogue.explain_absence(acting, name), code="unknown_skill")

    async def loop(self, lease: Lease, progress: Progress, acting: Principal, bill: Bill) -> Loop:
        staffing, payload = self.staffing, lease.job.payload
        if staffing.roster.default is None:
            raise NoProvider
        providers = staffing.providers_for(
            self.agent, staffing.choices.standing(payload["model"], acting.role)
        )
        documents = await self.persona.briefings(None if is_in_group(payload) else acting.name)
        desk = Desk(
            lease,
            progress,
            acting,
            staffing.for_answers(providers, bill, lease),
            staffing.for_chores(providers, bill, lease),
            [self.agent_settings.system_prompt, *documents, *self.agent.briefings],
            self.redact,
            staffing.budget.call_secs,
        )
        guardrails = Guardrails(self.agent_settings, calls_in_doubt(lease, progress))
        calls = SkillCalls(lease, acting, self.toolbox, self.asker, guardrails, self.redact)
        return Loop(desk, calls, Limits(**payload["limits"]), self.settings)


def _narrowed(acting: Principal, skills: Sequence[str] | None) -> Principal:
    return acting if skills is None else replace(acting, within=(*acting.within, frozenset(skills)))
