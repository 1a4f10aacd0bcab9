"""The chats in which a principal can be reached."""

from urllib.parse import unquote

from agent_core.chats.addresses import ChatAddress
from gateway.channels.admission import Admission
from gateway.channels.lines import Lines


class Reach:
    def __init__(self, lines: Lines, admission: Admission) -> None:
        self._lines = {line.name: line for line in lines.all}
        self._admission = admission

    async def chats_of(self, principal: str) -> list[ChatAddress]:
        channel, *rest = map(unquote, principal.split(":"))
        if not (rest and (line := self._lines.get(channel))):
            return []
        chat = ChatAddress(channel, line.channel.account, rest[-1], group=len(rest) == 2)
        reached = chat.group or (await self._admission.look_up(line, chat, principal, None)).admitted
        return [chat] if reached else []
