"""An errand: one turn of the agent's for background work, in no session. Its starter reads the result."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from agent_core.automation.authority import Authority
from agent_core.automation.mandate import Mandate, Origin
from agent_core.errors import LanewayError
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import NewJob, Outcome
from agent_core.lanes.lease import Lease
from agent_core.skills.journalled import has_acted
from agent_core.turn.handler import TurnHandler

KIND = "errand"


def errand(
    lane: str,
    mandate: Mandate,
    origin: Origin,
    task: str,
    *,
    agent: str | None = None,
    skills: Collection[str] | None = None,
    briefings: Sequence[str] = (),
    tier: str | None = None,
    bare: bool = False,
) -> NewJob:
    """Start it as a child, with lanes/children.py. `skills` only narrows the mandate's.

    With a `tier` those models come first, and it is not routed. A `bare` one has no persona and no recall.
    """
    payload = mandate.payload(origin) | {
        # It must not be read as a command.
        "text": f"Your task: {task}" if task.lstrip().startswith("/") else task,
        "streamed": False,
        "one_off": True,
        "briefings": list(briefings),
    }
    payload |= {name: value for name, value in {"agent": agent, "tier": tier, "bare": bare}.items() if value}
    if skills is not None:
        payload["rights"] = mandate.rights | {"within": [*mandate.rights["within"], sorted(skills)]}
    return NewJob(lane, KIND, mandate.job_owner, payload)


class Errands:
    def __init__(self, turns: TurnHandler, authority: Authority) -> None:
        self._turns = turns
        self._authority = authority

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        outcome = await self._turns.run(lease, await self._authority.acting(lease, owner))
        # Its starter may reject even a good answer, and must know whether it can ask again.
        return replace(outcome, result=outcome.result | {"acted": True}) if has_acted(lease) else outcome

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        return self._turns.cut_short(lease, reason)
