"""The chats in which a principal can be reached without having just written."""

from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

import orjson

from agent_core.chats.addresses import ChatAddress, identity_of
from agent_core.chats.people import People
from agent_core.errors import StoreFull
from agent_core.lanes.settings import DAY_SECS
from agent_core.store.keys import IDENTITY, Key
from agent_core.store.store import Store
from agent_core.text import to_json
from gateway.channels.admission import Admission
from gateway.channels.events import Message
from gateway.channels.lines import Lines

REMEMBER_SECS = 400 * DAY_SECS


class Reach:
    def __init__(self, lines: Lines, admission: Admission, people: People, store: Store) -> None:
        self._lines = {line.name: line for line in lines.all}
        self._admission = admission
        self._people = people
        self._store = store

    async def remember(self, chat: ChatAddress, message: Message) -> None:
        """Most platforms need no more than the sender's id, and then nothing is stored."""
        # An alias, such as a phone number, may be someone else's by the time that it is needed.
        route = None if chat.route in (chat.chat, message.sender_alias) else chat.route
        if route or not (chat.group or chat.chat == message.sender):
            name = chat.group_principal if chat.group else identity_of(chat.channel, message.sender)
            way = to_json({"chat": chat.chat, "route": route})
            with suppress(StoreFull):
                await self._store.call(lambda client: client.set(_key(name), way, ex=REMEMBER_SECS))

    async def chats_of(self, principal: str) -> list[ChatAddress]:
        names = [principal, *(await self._people.links(principal)).identities]
        return [chat for name in names if (chat := await self._chat_of(name))]

    async def _chat_of(self, name: str) -> ChatAddress | None:
        channel, *rest = map(unquote, name.split(":"))
        if not (rest and (line := self._lines.get(channel))):
            return None
        chat = ChatAddress(channel, line.channel.account, rest[-1], group=rest[:-1] == ["group"])
        if not (chat.group or (await self._admission.look_up(line, chat, name, None)).admitted):
            return None
        way = await self._store.call(lambda client: client.get(_key(name)))
        return replace(chat, **orjson.loads(way)) if way else chat


def _key(name: str) -> str:
    return IDENTITY.key(Key.CHAT, name)
