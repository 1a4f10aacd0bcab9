"""Every skill of this replica as the operator sees it: where it is from, who may use it, how it fares."""

from dataclasses import dataclass
from typing import Literal

from agent_core.identity.principals import Principal, Role
from agent_core.skills.breakers import BreakerState
from agent_core.skills.catalogue import Source
from agent_core.skills.policy import Policy, Ruling
from agent_core.skills.protocol import Effect, Skill
from agent_core.skills.toolbox import Toolbox

Treatment = Literal["allowed", "auto_approved", "ask", "ask_each_time", "refused"]
TREATMENTS: dict[Ruling, Treatment] = {
    Ruling.ALLOWED: "allowed",
    Ruling.AUTO_APPROVED: "auto_approved",
    Ruling.ASK: "ask",
    Ruling.ASK_EACH_TIME: "ask_each_time",
}
A_MEMBER = Principal("", Role.MEMBER)


@dataclass(frozen=True)
class Surveyed:
    """`policy` goes by the declared effect. A call may have a milder one, as `git status` has."""

    name: str
    description: str
    source: Source
    effect: Effect
    policy: Treatment
    for_members: bool
    breaker: BreakerState


async def survey(toolbox: Toolbox) -> list[Surveyed]:
    skills = sorted(toolbox.catalogue.with_sources(), key=lambda each: each[0].name)
    breakers = await toolbox.breakers.states([skill.name for skill, _ in skills])
    return [
        Surveyed(
            skill.name,
            skill.description,
            source,
            skill.effect,
            _treatment(toolbox.policy, skill),
            toolbox.policy.may_use(A_MEMBER, skill.name),
            breaker,
        )
        for (skill, source), breaker in zip(skills, breakers, strict=True)
    ]


def _treatment(policy: Policy, skill: Skill) -> Treatment:
    return "refused" if policy.forbids(skill.effect) else TREATMENTS[policy.foresee(skill.name, skill.effect)]
