"""Email, by IMAP and SMTP. What needs the extra is imported only once the channel is used."""

import asyncio
import ssl
from collections.abc import AsyncGenerator, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing
from functools import cached_property
from typing import TYPE_CHECKING

from agent_core.chats.addresses import ChatAddress
from agent_core.lanes.pace import Pace
from agent_core.tasks import import_apart
from gateway.channels.email import threads
from gateway.channels.email.markup import HTML
from gateway.channels.email.reader import Reader
from gateway.channels.email.reading.letter import Unwanted, is_address
from gateway.channels.email.settings import EmailSettings
from gateway.channels.errors import Refused
from gateway.channels.events import Attachment, Event
from gateway.channels.protocol import Channel, Outgoing
from gateway.findings import Finding

if TYPE_CHECKING:
    from gateway.channels.email.imap import Imap
    from gateway.channels.email.inbox import Inbox
    from gateway.channels.email.smtp import Smtp

# Servers allow an account about ten connections.
MAX_DOWNLOADS = 2


class Email(Channel[EmailSettings]):
    kind = "email"
    settings_type = EmailSettings
    dialect = HTML
    routes_last = False
    _tls: ssl.SSLContext | None = None

    @property
    def account(self) -> str:
        return self.settings.address

    @property
    def takes_webhooks(self) -> bool:
        return False

    async def listen(self) -> AsyncGenerator[Sequence[Event], Sequence[str]]:
        while True:
            async with AsyncExitStack() as stack:
                imap = await stack.enter_async_context(await self._imap())
                # Mail that could not be answered is better left unread.
                await (await self._smtp()).check()
                watcher = await stack.enter_async_context(await self._imap()) if imap.can_idle else None
                async for events in await stack.enter_async_context(
                    aclosing(self._inbox.follow(imap, watcher))
                ):
                    yield events

    async def diagnose(self) -> Sequence[Finding]:
        async with await self._imap():
            await (await self._smtp()).check()
        return [
            Finding("ok", f"{server} takes its login.") for server in (self.settings.imap, self.settings.smtp)
        ]

    def pace(self, chat: ChatAddress) -> Pace:
        return Pace(1, burst=5)

    async def send(self, message: Outgoing) -> str:
        if not is_address(message.to.chat):
            raise Refused(f"{message.to.chat!r} is not an email address.")
        smtp = await self._smtp()
        from gateway.channels.email.outgoing import compose

        message_id = threads.message_id(message.key, message.to.thread, self.account)
        await smtp.send(message.to.chat, await asyncio.to_thread(compose, message, self.account, message_id))
        return message_id

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        validity, uid, number = map(int, attachment.ref.split("/"))
        async with self._downloads, await self._imap() as imap:
            raw = await imap.fetch(uid, self.settings.max_mail_bytes) if imap.validity == validity else None
        if raw is None:
            raise Refused("The mail is no longer where it was in the mailbox.")
        try:
            return await self._reader.file(raw, number)
        except Unwanted as why:
            raise Refused(why.cause) from None

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self.settings)

    @cached_property
    def _downloads(self) -> asyncio.Semaphore:
        return asyncio.Semaphore(MAX_DOWNLOADS)

    @cached_property
    def _inbox(self) -> "Inbox":
        from gateway.channels.email.inbox import Inbox

        return Inbox(self.settings, self.board, self._reader, self.redelivery_secs)

    async def _imap(self) -> AbstractAsyncContextManager["Imap"]:
        tls = await self._prepare()
        from gateway.channels.email.imap import Imap

        return Imap.opened(self.settings.imap, tls, self.settings.mailbox)

    async def _smtp(self) -> "Smtp":
        tls = await self._prepare()
        from gateway.channels.email.smtp import Smtp

        return Smtp(self.settings.smtp, tls, self.account)

    async def _prepare(self) -> ssl.SSLContext:
        """Loads the libraries and the trusted certificates, off the event loop."""
        if self._tls is None:
            for module in ("inbox", "smtp", "outgoing"):
                await import_apart(f"{__package__}.{module}")
            self._tls = await asyncio.to_thread(ssl.create_default_context, cafile=self.settings.ca_file)
        return self._tls
