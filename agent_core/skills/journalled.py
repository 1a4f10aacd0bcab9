"""A skill call under a lane's journal, so that a takeover never repeats an effect on the world."""

from collections.abc import Callable
from functools import partial
from typing import cast

from agent_core.identity.principals import Principal
from agent_core.lanes.lease import Lease
from agent_core.skills.protocol import SkillContext
from agent_core.skills.toolbox import Output, Toolbox, failure
from agent_core.store.store import outlast_outage
from agent_core.text import Json

OUTCOME_UNKNOWN = (
    "This call began and was interrupted, so its outcome is unknown: it may or may not have taken effect. "
    "It was not repeated. Check before you try it again."
)


def journalled_output(lease: Lease, place: str) -> Output | None:
    return cast(Output | None, lease.journal.get(f"result:{place}"))


async def call_once(
    toolbox: Toolbox,
    lease: Lease,
    principal: Principal,
    *,
    place: str,
    name: str,
    arguments: str,
    context: SkillContext,
    frames: Callable[[Output], list[Json]] = lambda _: [],
) -> Output:
    """`place` names the call within its job. `frames` makes what is stored along with its output."""
    if known := journalled_output(lease, place):
        return known
    began = f"began:{place}"

    async def attempt() -> Output:
        if began in lease.journal:
            return failure(OUTCOME_UNKNOWN)
        # This write is also the last check of the lease before the effect.
        mark = partial(lease.record_before_effect, {began: {}})
        return await toolbox.call(principal, name, arguments, context, mark)

    output = await outlast_outage(attempt)
    await lease.record({f"result:{place}": dict(output)}, *frames(output))
    return output
