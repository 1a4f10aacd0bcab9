"""All that a platform supplies: it verifies, parses, renders and sends."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import aiohttp

from agent_core.chats.addresses import ChatAddress
from agent_core.chats.replies import Button
from agent_core.lanes.pace import Pace
from agent_core.lanes.settings import DAY_SECS
from agent_core.text import Json
from gateway.channels.board import Board
from gateway.channels.errors import Refused
from gateway.channels.events import Attachment, Event, Message
from gateway.channels.markup.dialect import Dialect
from gateway.channels.settings import ChannelSettings
from gateway.findings import Finding

S = TypeVar("S", bound=ChannelSettings)
CHECK_SECS = 60


@dataclass(frozen=True, kw_only=True)
class Outgoing:
    """One message that fits. `text` is in the channel's dialect, and `plain` says the same without markup.

    `replaces` is the id of a message to edit. `window_closed` repeats what an Undelivered said of it.
    `key` is the same in every try of this message and in no other, for a platform that drops repeats.
    """

    to: ChatAddress
    text: str
    plain: str
    quote: str | None = None
    replaces: str | None = None
    buttons: Sequence[Button] = ()
    window_closed: bool = False
    key: str = ""


class Channel(ABC, Generic[S]):
    """Any replica may call any method, so a channel keeps nothing that must last, except on its `board`."""

    board: Board
    kind: ClassVar[str]
    settings_type: ClassVar[type[ChannelSettings]] = ChannelSettings
    dialect: ClassVar[Dialect] = Dialect()
    redelivery_secs: ClassVar[int] = 7 * DAY_SECS
    limit_with_buttons: ClassVar[int | None] = None
    typing_secs: ClassVar[float] = 4
    # Whether `send` obeys `replaces`, which lets a reply stream.
    edits: ClassVar[bool] = False
    # For the previews of all chats together, where edits have a limit of their own.
    preview_pace: ClassVar[Pace | None] = None
    # Whether `parse` gives Undelivered events, for which what was sent is remembered.
    reports_failures: ClassVar[bool] = False
    # Whether a message's `route` still serves a notification that comes months later.
    routes_last: ClassVar[bool] = True
    # Whether `listen` gives the platform `webhook_url`, at least behind a tunnel. If not, the operator must.
    registers_webhook: ClassVar[bool] = False
    behind_tunnel = False

    def __init__(self, settings: S, http: aiohttp.ClientSession, webhook_url: str | None) -> None:
        self.settings = settings
        self.http = http
        self.webhook_url = webhook_url

    @property
    def account(self) -> str:
        """The bot or number. Another account has other conversations."""
        return ""

    @property
    def takes_webhooks(self) -> bool:
        return True

    def verify(self, headers: Mapping[str, str], body: bytes) -> bool:
        """Whether the platform sent these bytes."""
        return False

    async def parse(self, body: bytes) -> Sequence[Event]:
        """NotSent, or five seconds, make the platform come again. Any other exception drops the update."""
        return []

    def webhook_response(self, body: bytes, outcomes: Sequence[str]) -> Json | None:
        """The answer to a verified request, once its events are stored. None gives an empty body.

        An event's outcome is `accepted`, `duplicate`, `refused`, `dropped`, `stranger`, or why it is ignored.
        """
        return {"status": "ok"}

    @abstractmethod
    async def send(self, message: Outgoing) -> str:
        """The message's id. Raises NotSent or Refused; any other exception leaves the outcome unknown."""

    def handshake(self, query: Mapping[str, str]) -> str | None:
        """The body with which to answer a GET, if it is the platform's own."""
        return None

    async def listen(self) -> AsyncGenerator[Sequence[Event], Sequence[str]]:
        """Runs on one replica. It goes on only once what it yielded is stored, and restarts if it raises.

        It must yield every two minutes, if only nothing, to count as alive. A `yield` gives the outcomes.
        """
        while True:
            await self.check()
            yield []
            await asyncio.sleep(CHECK_SECS)

    async def check(self) -> None:
        """Raises if the channel cannot work, as with a wrong token."""

    async def diagnose(self) -> Sequence[Finding]:
        """For `laneway doctor`, so it changes nothing. What it raises is reported as a failure."""
        if type(self).check is Channel.check:
            return []
        await self.check()
        return [Finding("ok", "The platform takes its credentials.")]

    def pace(self, chat: ChatAddress) -> Pace:
        return Pace(1, burst=3)

    async def acknowledge(self, message: Message) -> None:
        """Shows the sender that the message, or the tap, has been stored."""

    async def show_typing(self, chat: ChatAddress, message_id: str) -> None:
        """Called every `typing_secs` while the turn for that message runs."""

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        raise Refused(f"The channel {self.kind} downloads no files.")
