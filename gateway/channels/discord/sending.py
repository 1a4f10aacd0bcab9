"""Sends one message: as the reply to an interaction while its token works, or else to the channel."""

import asyncio
from contextlib import suppress
from functools import partial

from agent_core.chats.addresses import ChatAddress
from agent_core.text import Json
from gateway.channels.board import Board
from gateway.channels.discord.api import Api, Rejected
from gateway.channels.discord.buttons import rows_of
from gateway.channels.discord.directory import Directory
from gateway.channels.discord.interactions import SUPPRESS_EMBEDS
from gateway.channels.discord.limits import NO_HISTORY
from gateway.channels.discord.payloads import snowflake
from gateway.channels.discord.routes import TOKEN_SECS, Interaction, Route, Routes
from gateway.channels.errors import NotSent, OutcomeUnknown, PlatformError, Refused
from gateway.channels.protocol import Outgoing

EDIT_REPLY = "PATCH /webhooks/{app}/{token}/messages/{message}"
FOLLOW_UP = "POST /webhooks/{app}/{token}"
CREATE = "POST /channels/{channel}/messages"
EDIT = "PATCH /channels/{channel}/messages/{message}"
READ_SINCE = "GET /channels/{channel}/messages?limit=100&after={message}"
UNKNOWN_MESSAGE = 10008
REFUSED = "Discord refused my reply."
# Discord has the deferral within three seconds, or never will.
DEFERRAL_SECS = 4


class Sender:
    def __init__(self, api: Api, board: Board, routes: Routes, directory: Directory) -> None:
        self._api = api
        self._board = board
        self._routes = routes
        self._directory = directory

    async def send(self, message: Outgoing) -> str:
        route = await self._route_of(message.to)
        # No embeds, since Discord would fetch whatever address the model was talked into writing.
        body = {
            "content": message.text,
            "components": rows_of(message.buttons),
            "allowed_mentions": {"parse": []},
            "flags": SUPPRESS_EMBEDS,
        }
        if interaction := route.interaction:
            try:
                return await self._reply(interaction, route.channel, message, body)
            except Rejected as error:
                if error.http_status not in (401, 404):
                    raise
                await self._board.post(f"gone {interaction.id}", TOKEN_SECS)
        return await self._post(route, message, body)

    async def show_typing(self, chat: ChatAddress) -> None:
        route = await self._route_of(chat)
        if not route.interaction:  # Discord shows that one as thinking
            await self._api.call("POST /channels/{channel}/typing", channel=route.channel)

    async def _route_of(self, chat: ChatAddress) -> Route:
        if chat.route:
            route = self._routes.read(chat.route)
            gone = route.interaction and await self._board.secs_left(f"gone {route.interaction.id}")
            return Route(route.channel, commanded=True) if gone else route
        if chat.thread or chat.group:
            return Route(chat.thread or chat.chat)
        try:
            return Route(await self._directory.channel_for(chat.chat))
        except OutcomeUnknown as error:
            raise NotSent(error.message) from None

    async def _post(self, route: Route, message: Outgoing, body: Json) -> str:
        if message.replaces:
            with suppress(Refused):
                await self._api.call(EDIT, body, channel=route.channel, message=message.replaces)
                return message.replaces
        # In place of an edit, it must not be taken for a repeat of the message that has gone.
        body = body | {"nonce": message.key + (message.replaces or "")[-8:], "enforce_nonce": True}
        if message.quote and not route.commanded:
            reference = {"message_reference": {"message_id": message.quote, "fail_if_not_exists": False}}
            try:
                return _id(await self._api.call(CREATE, body | reference, channel=route.channel))
            except Rejected as error:
                if error.number != NO_HISTORY:
                    raise
        return _id(await self._api.call(CREATE, body, channel=route.channel))

    async def _reply(self, interaction: Interaction, channel: str, message: Outgoing, body: Json) -> str:
        """The first message takes the deferred response's place, and the others follow it."""
        try:
            if message.replaces:
                await self._api.call(EDIT_REPLY, body, token=interaction.token, message=message.replaces)
                return message.replaces
            first, mine = f"first {interaction.id}", {"key": message.key}
            if await self._board.claim(first, TOKEN_SECS, mine) == mine:
                try:
                    return await self._noted(interaction, await self._finish(interaction, body))
                except NotSent:
                    # A preview is not tried again, and must leave the place to the answer.
                    await self._board.post(first, 0, mine)
                    raise
        except Rejected as error:
            if error.number != UNKNOWN_MESSAGE:
                raise
        return await self._noted(interaction, await self._follow_up(interaction, channel, message, body))

    async def _finish(self, interaction: Interaction, body: Json) -> str:
        edit = partial(self._api.call, EDIT_REPLY, token=interaction.token, message="@original")
        pause = 0.1
        while True:
            try:
                return _id(await edit(body))
            except Rejected as error:
                if error.http_status == 400:
                    with suppress(PlatformError):
                        await edit(body | {"content": REFUSED, "components": []})
                # A quick reply overtakes the deferral.
                if error.http_status != 404 or max(interaction.age_secs, pause) > DEFERRAL_SECS:
                    raise
            await asyncio.sleep(pause)
            pause *= 2

    async def _follow_up(self, interaction: Interaction, channel: str, message: Outgoing, body: Json) -> str:
        """It can have no nonce, so a second try first looks in the channel for the first."""
        tried = await self._board.count(f"tried {interaction.id} {message.key}", TOKEN_SECS) > 1
        if tried and (earlier := await self._find(interaction, channel, message.text)):
            return earlier
        return _id(await self._api.call(FOLLOW_UP, body, token=interaction.token))

    async def _find(self, interaction: Interaction, channel: str, text: str) -> str | None:
        last = await self._board.read(f"last {interaction.id}") or {"id": interaction.id}
        with suppress(Refused, OutcomeUnknown):
            for each in await self._api.call(READ_SINCE, channel=channel, message=last["id"]):
                ours = each.get("interaction_metadata", {}).get("id") == interaction.id
                if ours and each["content"] == text.strip():
                    return _id(each)
        return None

    async def _noted(self, interaction: Interaction, message_id: str) -> str:
        await self._board.post(f"last {interaction.id}", TOKEN_SECS, {"id": message_id})
        return message_id


def _id(message: Json) -> str:
    return snowflake(message["id"])
