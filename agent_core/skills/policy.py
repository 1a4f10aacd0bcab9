"""Who may use which skill, and which calls run without asking."""

import math
from collections.abc import Container
from enum import Enum, auto

from agent_core.identity.principals import Principal, Role
from agent_core.identity.quota import Charge, Quotas
from agent_core.skills.protocol import SERVER_MARK, Effect, SkillContext, SkillError, server_of
from agent_core.skills.settings import AutonomySettings


class Refused(SkillError):
    """`decision` is the audit's word for it."""

    def __init__(self, message: str, decision: str = "refused") -> None:
        super().__init__(message)
        self.decision = decision


class Ruling(Enum):
    ALLOWED = auto()
    AUTO_APPROVED = auto()
    ASK = auto()
    ASK_EACH_TIME = auto()

    @property
    def asks(self) -> bool:
        return self in (Ruling.ASK, Ruling.ASK_EACH_TIME)


class Policy:
    def __init__(self, autonomy: AutonomySettings, member_skills: set[str], quotas: Quotas) -> None:
        self._autonomy = autonomy
        self._member_skills = member_skills
        self._quotas = quotas

    def may_use(self, principal: Principal, name: str) -> bool:
        if name in principal.barred or not all(_is_listed(name, names) for names in principal.within):
            return False
        if principal.only is not None:
            return _is_listed(name, principal.only)
        return principal.role is Role.OWNER or _is_listed(name, self._member_skills)

    def forbids(self, effect: Effect) -> bool:
        return effect != "read" and self._autonomy.level == "readonly"

    def foresee(self, name: str, effect: Effect) -> Ruling:
        """The ruling, unless the call is refused."""
        if _is_listed(name, self._autonomy.always_ask):
            return Ruling.ASK_EACH_TIME
        if effect == "external" and self._autonomy.level == "supervised":
            return Ruling.AUTO_APPROVED if _is_listed(name, self._autonomy.auto_approve) else Ruling.ASK
        return Ruling.ALLOWED

    async def rule(self, name: str, effect: Effect, context: SkillContext) -> Ruling:
        """Raises Refused."""
        autonomy = self._autonomy
        if self.forbids(effect):
            raise Refused(f"{name} was refused: it changes things, and the autonomy level is readonly.")
        ruling = self.foresee(name, effect)
        # Before the answer is known, so that the limit also bounds how often owners are asked.
        if (limit := autonomy.max_actions_per_hour) and (
            effect == "external" or ruling is not Ruling.ALLOWED
        ):
            charge = Charge("actions", limit, 3600, context.call_id)
            if wait_secs := await self._quotas.charge(context.principal, charge):
                raise Refused(
                    f"{name} was refused: the limit of {limit} external actions an hour is reached. "
                    f"There is room again in {math.ceil(wait_secs / 60)} minutes."
                )
        return ruling


def _is_listed(name: str, names: Container[str]) -> bool:
    """SERVER__* stands for all the tools of a remote server."""
    return name in names or (SERVER_MARK in name and f"{server_of(name)}{SERVER_MARK}*" in names)
