"""Whether a chat identity may talk, and as whom: what the config lists, with what the store holds."""

from dataclasses import dataclass, replace

from agent_core.chats.addresses import ChatAddress
from agent_core.chats.people import People
from agent_core.identity.principals import Principal, Role
from agent_core.identity.quota import Charge
from gateway.channels.line import Line
from gateway.channels.settings import ANYONE


@dataclass(frozen=True)
class Speaker:
    principal: Principal
    admitted: bool
    quota_wait_secs: float


class Admission:
    def __init__(self, people: People) -> None:
        self._people = people
        self.owners: frozenset[str] = frozenset()

    async def look_up(
        self, line: Line, chat: ChatAddress, identity: str, alias: str | None, charge: Charge | None = None
    ) -> Speaker:
        person = await self._people.recognise(identity, alias, charge, keep_alias=alias in line.listed)
        principal, names = person.principal, {identity, person.alias}
        listed = line.listed & {*names, line.identity(chat.chat) if chat.group else None}
        admitted = person.approved or bool(listed) or ANYONE in line.settings.allow_from
        if self.owners & {*names, principal.name, person.principal_alias}:
            principal = replace(principal, role=Role.OWNER)
        return Speaker(principal, admitted, person.quota_wait_secs)
