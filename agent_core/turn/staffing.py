"""Which models work on a turn, and who pays for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent_core.agents.agents import Agent
from agent_core.lanes.lease import Lease
from agent_core.models.bill import Bill
from agent_core.models.budget import Budget, Payer
from agent_core.models.chain import Chain
from agent_core.models.choices import Choices
from agent_core.models.roster import Roster
from agent_core.models.witness import Witness
from agent_core.turn.past import is_one_off
from agent_core.turn.recording import session_of


def payer_of(lease: Lease) -> Payer:
    """The job's owner: in a group the speaker, after /link the linked principal, and for a hook the hook."""
    job, payload = lease.job, lease.job.payload
    if "root" in payload:
        return Payer(payload.get("payer", job.owner), job.id, payload.get("root_session"), payload["root"])
    return Payer(job.owner, job.id, None if is_one_off(payload) else session_of(lease))


@dataclass(frozen=True)
class Staffing:
    roster: Roster
    budget: Budget
    choices: Choices

    def bill(self, payer: Payer) -> Bill:
        return Bill(self.budget, payer)

    def providers_for(self, agent: Agent, choice: str | None) -> list[str]:
        lineup, profile = self.roster.lineup, agent.profile
        if named := choice or profile.model:
            first = lineup.named(named)
        else:
            first = lineup.of_tier(profile.tier) if profile.tier else lineup.default
        return [*dict.fromkeys([*first, *lineup.fallback])]

    def for_answers(self, providers: Sequence[str], bill: Bill, lease: Lease) -> Chain:
        return replace(self.roster.chain(providers, bill, lease.job.lane), witness=Witness(lease, "model"))

    def for_chores(self, stand_ins: Sequence[str], bill: Bill, lease: Lease) -> Chain:
        chain = self.roster.chain([*self.roster.lineup.of_tier("light"), *stand_ins], bill, lease.job.lane)
        return replace(chain, witness=Witness(lease, "chore"))
