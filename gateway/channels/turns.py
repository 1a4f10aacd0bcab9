"""A chat message's turn: the core's own, with the speaker's rights and the chat's data."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from agent_core.chats.replies import Reply
from agent_core.errors import LanewayError
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import Outcome
from agent_core.lanes.lease import Lease
from agent_core.runtime import Runtime
from agent_core.turn.commands import done_frame, parse_command
from gateway.channels.attachments import Attachments
from gateway.channels.hearing import Hearing
from gateway.channels.lines import Lines

KIND = "chat_turn"


def speaker(principal: Principal, identities: Iterable[str], owners: Collection[str]) -> Principal:
    listed = any(name in owners for name in (principal.name, *identities))
    return replace(principal, role=Role.OWNER) if listed else principal


class ChatTurns:
    def __init__(self, runtime: Runtime, lines: Lines, attachments: Attachments) -> None:
        self._turns = runtime.turns
        self._lanes = runtime.services.lanes
        self._lines = lines
        self._attachments = attachments

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        payload = lease.job.payload
        chat = Reply.parse(payload["reply"]).to
        line = self._lines.for_job(lease, chat.channel)
        acting = speaker(owner, payload["names"], self._lines.owners)
        if parse_command(payload["text"]):
            return await self._turns.run(lease, acting)
        if chat.group:
            acting = replace(acting, name=chat.group_principal)
        hearing = Hearing(lease, line, acting, self._attachments, self._lanes)
        async with hearing.presence.shown():
            if not await hearing.begin():
                return Outcome(done_frame(""))
            return await self._turns.run(lease, acting, hearing)

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        return self._turns.cut_short(lease, reason)
