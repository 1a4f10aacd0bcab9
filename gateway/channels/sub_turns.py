"""Work that a chat's turn has started: it has the role that the speaker has by now."""

from collections.abc import Awaitable, Callable

from agent_core.errors import Forbidden
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Outcome
from agent_core.lanes.lease import Lease
from agent_core.spawning.turns import SubTurns
from agent_core.turn.handler import TurnHandler
from gateway.channels.admission import Admission
from gateway.channels.lines import Lines
from gateway.channels.turns import who_spoke


async def speaker_behind(lines: Lines, admission: Admission, lease: Lease) -> Principal:
    chat, _, speaker = await who_spoke(lease, lines, admission)
    # A link that has ended takes the other principal's data with it.
    if not speaker.admitted or not (
        chat.group or speaker.principal.name == lease.job.payload["rights"]["name"]
    ):
        raise Forbidden("The person who asked no longer has these rights.", code="not_admitted")
    return speaker.principal


class ChatSubTurns(SubTurns):
    def __init__(self, turns: TurnHandler, speaker_of: Callable[[Lease], Awaitable[Principal]]) -> None:
        super().__init__(turns)
        self._speaker_of = speaker_of

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        return await super().run(lease, await self._speaker_of(lease))
