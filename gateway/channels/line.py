"""One configured channel in a running replica: its lists, its pace, and a deadline on each call."""

import asyncio
import hashlib
from collections.abc import Awaitable
from dataclasses import replace
from typing import Any, TypeVar

import structlog

from agent_core.chats.addresses import ChatAddress, identity_of
from agent_core.chats.replies import Reply
from agent_core.errors import LanewayError, TryLater, Unavailable
from agent_core.lanes.jobs import Postponed
from agent_core.lanes.pace import Pace, Pacer
from agent_core.runtime import Runtime
from agent_core.store.keys import address
from agent_core.store.store import outlast_outage
from agent_core.telemetry.traces import span
from agent_core.text import shorten, well_formed
from gateway.channels.board import Board
from gateway.channels.configured import Configured
from gateway.channels.errors import NotSent, OutcomeUnknown, PlatformError
from gateway.channels.events import Event, Ignored
from gateway.channels.markup.render import render
from gateway.channels.protocol import Channel, Outgoing
from gateway.channels.troubles import Troubles

T = TypeVar("T")
PARSE_SECS = 5
SEND_SECS = 45
MAX_SLEEP_SECS = 10
log = structlog.get_logger()


class Line:
    def __init__(self, configured: Configured, runtime: Runtime, public_url: str | None) -> None:
        self.name = configured.name
        self.path = configured.path
        self.settings = configured.settings
        webhook_url = public_url and public_url.rstrip("/") + self.path
        self.channel: Channel[Any] = configured.type(self.settings, runtime.http, webhook_url)
        self.channel.board = Board(runtime.services.shards, self.name, self.channel.account)
        self.adopt(configured)
        self.troubles = Troubles(runtime.services.posts, self.name)
        self._pacer = Pacer(runtime.services.shards)
        self._account_pace = Pace(1 / self.settings.sends_per_second, burst=3)
        self._account = address("account", self.name, self.channel.account)
        self._redact = runtime.services.redact
        self._sends = runtime.metrics.sends

    def adopt(self, configured: Configured) -> None:
        """Only what is live differs: the lists, and what becomes of a message."""
        self.settings = self.channel.settings = configured.settings
        self.owners = frozenset(map(self.identity, self.settings.owners))
        self.listed = self.owners | frozenset(map(self.identity, self.settings.allow_from))

    def identity(self, sender: str) -> str:
        return identity_of(self.name, sender)

    async def parse(self, body: bytes) -> list[Event]:
        """Raises only where a redelivery may fare better, since a failing update holds up its chat."""
        try:
            async with asyncio.timeout(PARSE_SECS):
                return list(await self.channel.parse(body))
        except TryLater:
            raise
        except (TimeoutError, NotSent, OutcomeUnknown) as error:
            log.warning("parse_unfinished", channel=self.name, cause=type(error).__name__)
            raise Unavailable("The update could not be read just now.", retry_after=2) from None
        except Exception:
            log.warning("event_malformed", channel=self.name, exc_info=True)
            return [Ignored("malformed")]

    async def split(self, reply: Reply, origin: str) -> list[Outgoing]:
        """`origin` is the same in every try of this reply, and in no other."""
        limit = self.channel.limit_with_buttons if reply.buttons else None
        chunks = await asyncio.to_thread(
            render, reply.text, self.channel.dialect, literal=reply.literal, limit=limit
        )
        parts = [
            Outgoing(to=reply.to, text=chunk.text, plain=chunk.plain, key=digest(f"{origin} {number}"))
            for number, chunk in enumerate(chunks)
        ]
        if parts:
            parts[0] = replace(parts[0], quote=reply.quote, replaces=reply.replaces)
            parts[-1] = replace(parts[-1], buttons=reply.buttons)
        return parts

    async def wait_for_turn(self, chat: ChatAddress) -> None:
        pace = self.channel.pace(chat)
        wait = await outlast_outage(lambda: self._pacer.reserve(chat.outbox, pace, MAX_SLEEP_SECS))
        if wait > MAX_SLEEP_SECS:
            raise Postponed(wait)
        await asyncio.sleep(wait)
        await asyncio.sleep(
            await outlast_outage(lambda: self._pacer.reserve(self._account, self._account_pace))
        )

    async def take_spare_turn(self, chat: ChatAddress) -> bool:
        previews = address("previews", self.name, self.channel.account)
        paces = {
            chat.outbox: self.channel.pace(chat),
            previews: self.channel.preview_pace,
            self._account: self._account_pace,
        }
        for name, pace in paces.items():
            if pace and not await self._pacer.take_if_idle(name, pace):
                return False
        return True

    async def send(self, message: Outgoing) -> str:
        chat = message.to
        try:
            with span("send", channel=self.name):
                message_id = str(await self.call(self.channel.send(message), SEND_SECS))
        except PlatformError as error:
            self._sends.labels(self.name, error.code).inc()
            log.warning("send_failed", channel=self.name, code=error.code, cause=error.message)
            if isinstance(error, NotSent) and (secs := error.wait_secs):
                await outlast_outage(lambda: self._pacer.rest(chat.outbox, self.channel.pace(chat), secs))
            await self.troubles.send_failed(error.message)
            raise
        self._sends.labels(self.name, "sent").inc()
        return message_id

    async def call(self, work: Awaitable[T], secs: float) -> T:
        """Whatever a channel's own code raises comes out as a LanewayError, with no secret in it."""
        try:
            async with asyncio.timeout(secs):
                return await work
        except LanewayError as error:
            error.message = self._clean(error.message)
            raise
        except TimeoutError:
            raise OutcomeUnknown(f"Nothing came of it in {secs:g} seconds.") from None
        except Exception as error:
            log.warning("channel_crashed", channel=self.name, exc_info=True)
            raise OutcomeUnknown(self._clean(f"{type(error).__name__}: {error}")) from error

    def _clean(self, cause: str) -> str:
        return well_formed(shorten(self._redact(cause), 1000))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
