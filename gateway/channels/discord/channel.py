"""Discord: interactions by webhook or by the Gateway, and messages by the Gateway."""

import asyncio
import json
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing
from functools import cached_property

import aiohttp

from agent_core.chats.addresses import ChatAddress
from agent_core.config.extras import how_to_install
from agent_core.lanes.settings import DAY_SECS
from agent_core.tasks import Tasks, import_apart
from agent_core.text import Json
from gateway.channels.discord.api import Api
from gateway.channels.discord.application import Application
from gateway.channels.discord.directory import Directory
from gateway.channels.discord.interactions import first_response, read_interaction
from gateway.channels.discord.markup import MARKDOWN
from gateway.channels.discord.routes import Routes
from gateway.channels.discord.sending import Sender
from gateway.channels.discord.sessions import Sessions
from gateway.channels.discord.settings import DiscordSettings
from gateway.channels.discord.signatures import is_signed
from gateway.channels.errors import NotSent
from gateway.channels.events import Attachment, Event
from gateway.channels.protocol import CHECK_SECS, Channel, Outgoing
from gateway.findings import Finding

NO_EXTRA = (
    "Slash commands work, but messages and mentions need the extra discord: "
    f"{how_to_install('discord')} and restart. Or set gateway = false."
)


class Discord(Channel[DiscordSettings]):
    kind = "discord"
    settings_type = DiscordSettings
    dialect = MARKDOWN
    redelivery_secs = 2 * DAY_SECS
    typing_secs = 8
    edits = True
    routes_last = False
    registers_webhook = True

    def __init__(
        self, settings: DiscordSettings, http: aiohttp.ClientSession, webhook_url: str | None
    ) -> None:
        super().__init__(settings, http, webhook_url)
        self._routes = Routes(settings.bot_token.get_secret_value())

    @cached_property
    def _api(self) -> Api:
        return Api(self.settings, self.http, self.board)

    @cached_property
    def _directory(self) -> Directory:
        return Directory(self._api)

    @cached_property
    def _sender(self) -> Sender:
        return Sender(self._api, self.board, self._routes, self._directory)

    @property
    def account(self) -> str:
        return self.settings.application_id

    @property
    def takes_webhooks(self) -> bool:
        return self.settings.public_key is not None

    def verify(self, headers: Mapping[str, str], body: bytes) -> bool:
        return self.settings.public_key is not None and is_signed(self.settings.public_key, headers, body)

    async def parse(self, body: bytes) -> Sequence[Event]:
        return [read_interaction(json.loads(body), self._routes)]

    def webhook_response(self, body: bytes, outcomes: Sequence[str]) -> Json:
        return first_response(outcomes[0])

    async def listen(self) -> AsyncGenerator[Sequence[Event], Sequence[str]]:
        application = Application(self.settings, self._api, self.board, self.webhook_url)
        async with AsyncExitStack() as stack:
            retries = Tasks()
            stack.push_async_callback(retries.cancel)
            if not await application.register_commands():
                retries.spawn(application.register_later())
            if self.behind_tunnel and self.takes_webhooks and not await application.register_endpoint():
                retries.spawn(application.register_endpoint_later())
            await application.check()
            while not self.settings.gateway:
                yield []
                await asyncio.sleep(CHECK_SECS)
                await application.check()

            try:
                await import_apart("gateway.channels.discord.gateway")
            except ModuleNotFoundError:
                raise NotSent(NO_EXTRA) from None
            from gateway.channels.discord.gateway import Gateway

            sessions = Sessions(self._api, self.board)
            gateway = Gateway(self._api, self.http, sessions, self._routes, self._directory)
            batches = await stack.enter_async_context(aclosing(gateway.listen()))
            events = await anext(batches)
            while True:
                events = await batches.asend((yield events))

    async def diagnose(self) -> Sequence[Finding]:
        return await Application(self.settings, self._api, self.board, self.webhook_url).diagnose()

    async def send(self, message: Outgoing) -> str:
        return await self._sender.send(message)

    async def show_typing(self, chat: ChatAddress, message_id: str) -> None:
        await self._sender.show_typing(chat)

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await self._api.download(attachment.ref, max_bytes)
