"""The rights that a background job has, looked up each time that it runs."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from agent_core.automation.mandate import Origin
from agent_core.errors import Forbidden
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.lease import Lease
from agent_core.spawning.rights import heir_to
from agent_core.turn.handler import TurnHandler


class Authority:
    def __init__(self, turns: TurnHandler) -> None:
        # Only the channels know what role a chat's speaker has.
        self.speaker_of: Callable[[Lease], Awaitable[Principal]] | None = None
        self._turns = turns

    async def acting(self, lease: Lease, owner: Principal) -> Principal:
        """For a job with a mandate's payload. Raises Forbidden if the person is no longer admitted."""
        payload = lease.job.payload
        if "identity" in payload:
            assert self.speaker_of
            owner = await self.speaker_of(lease)
            # A group's work would go on spending the budget of a principal that its speaker has left.
            if lease.job.owner not in (owner.name, payload["identity"]):
                raise Forbidden("The person who asked no longer has these rights.", code="not_admitted")
        # Unlike a sub-agent, it also gains by a role that was given since.
        acting = heir_to(payload["rights"] | {"role": Role.OWNER}, owner.role)
        if hook := payload.get("hook"):
            # A schedule would otherwise go on spending for good.
            if hook not in self._turns.listed_skills and payload["origin"] == Origin.SCHEDULE:
                raise Forbidden(f"The hook {hook} is no longer in the config.", code="not_admitted")
            return replace(acting, only=self._turns.listed_skills.get(hook, frozenset()))
        return acting
