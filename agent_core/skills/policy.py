"""Who may use which skill, and which effects run without asking."""

from typing import Literal

from pydantic import Field

from agent_core.config.section import Section, Words
from agent_core.identity.principals import Principal, Role
from agent_core.identity.quota import Charge, Quotas
from agent_core.skills.protocol import Effect, Skill, SkillContext, SkillError


class AutonomySettings(Section):
    level: Literal["readonly", "supervised", "full"] = "supervised"
    max_actions_per_hour: int = Field(200, ge=0, le=10**9)


class RoleSettings(Section):
    skills: Words = Field(default_factory=list)


class RolesSettings(Section):
    member: RoleSettings = RoleSettings()


class Refused(SkillError):
    pass


class Policy:
    def __init__(self, autonomy: AutonomySettings, member_skills: set[str], quotas: Quotas) -> None:
        self._autonomy = autonomy
        self._member_skills = member_skills
        self._quotas = quotas

    def may_use(self, principal: Principal, skill: Skill) -> bool:
        return principal.role is Role.OWNER or skill.name in self._member_skills

    async def admit(self, skill: Skill, effect: Effect, context: SkillContext) -> None:
        level, limit = self._autonomy.level, self._autonomy.max_actions_per_hour
        if effect != "read" and level == "readonly":
            raise Refused(f"{skill.name} was refused: it changes things, and the autonomy level is readonly.")
        if effect != "external":
            return
        if level == "supervised":
            raise Refused(
                f"{skill.name} was refused: it acts on the outside world, which needs an owner's approval "
                "at the autonomy level supervised, and none can be asked for. "
                'With autonomy.level = "full" it runs.'
            )
        if limit and await self._quotas.charge(
            context.principal, Charge("actions", limit, 3600, context.call_id)
        ):
            raise Refused(
                f"{skill.name} was refused: the limit of {limit} external actions an hour is reached."
            )
