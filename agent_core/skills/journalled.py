"""A skill call under a lane's journal, so that a takeover never repeats an effect on the world."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from agent_core.approvals.asking import Asker, Verdict, entry_for, unanswered_places
from agent_core.lanes.children import has_unheard_child
from agent_core.lanes.lease import Lease
from agent_core.skills.protocol import SkillError
from agent_core.skills.toolbox import Call, Output, Report, Toolbox, failure
from agent_core.store.store import outlast_outage
from agent_core.text import Json

OUTCOME_UNKNOWN = (
    "This call began and was interrupted, so its outcome is unknown: it may or may not have taken effect. "
    "It was not repeated. Check before you try it again."
)
NEVER_APPROVED = "This call did not run: the turn ended before an owner approved it."


def journalled_output(lease: Lease, place: str) -> Output | None:
    return cast(Output | None, lease.journal.get(f"result:{place}"))


def has_acted(lease: Lease) -> bool:
    """Whether the job or a sub-agent has begun an effect on the world, as one that still runs may have."""
    if any(name.startswith("began:") for name in lease.journal):
        return True
    return has_unheard_child(lease) and not lease.job.stop_requested


def close_unanswered(lease: Lease) -> None:
    """For the transcript of a turn that ends early. Not stored, so that a retry waits for them again."""
    for place in unanswered_places(lease):
        lease.journal.setdefault(f"result:{place}", dict(failure(NEVER_APPROVED)))


@dataclass(frozen=True)
class JournalledCall:
    """`place` names the call within its job."""

    lease: Lease
    place: str
    asker: Asker

    async def make(self, toolbox: Toolbox, call: Call) -> Output:
        """Raises Parked while an owner or a sub-agent has yet to answer."""
        output, error = await self.report(toolbox, call)
        if error and error.in_doubt and self.has_begun:
            output["in_doubt"] = True
        return output

    @property
    def has_begun(self) -> bool:
        """Whether it has begun an effect on the world."""
        return f"began:{self.place}" in self.lease.journal

    async def report(self, toolbox: Toolbox, call: Call) -> Report:
        async def attempt() -> Report:
            if self.has_begun:
                return Report(failure(OUTCOME_UNKNOWN), SkillError(OUTCOME_UNKNOWN).doubting())
            return await toolbox.report(call, self)

        return await outlast_outage(attempt)

    async def record(self, output: Output, *frames: Json) -> None:
        await self.lease.record({f"result:{self.place}": dict(output)}, *frames)

    def has_asked(self, call: Call) -> bool:
        return entry_for(self.place, call.name, call.arguments) in self.lease.journal

    async def approval(self, call: Call, stands_for: Sequence[str]) -> Verdict:
        return await self.asker.verdict(
            self.lease, self.place, call.principal.role, call.name, call.arguments, stands_for
        )

    async def before_effect(self) -> None:
        """This write is also the last check of the lease."""
        await self.lease.record_before_effect({f"began:{self.place}": {}})
