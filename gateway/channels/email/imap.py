"""One IMAP connection. The library blocks, so it runs in a thread, which closing the socket ends."""

import asyncio
import select
import socket
import ssl
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from imapclient import SEEN, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from agent_core.lanes.settings import DAY_SECS
from gateway.channels.email.settings import Server
from gateway.channels.errors import NotSent

T = TypeVar("T")
SILENCE_SECS = 20


class Arrival(NamedTuple):
    uid: int
    time: float
    size: int


class Imap:
    """Every failure is a NotSent. A UID holds only as long as the mailbox's `validity`."""

    validity: int
    can_idle: bool

    def __init__(self, server: Server) -> None:
        self._server = server
        self._client: Any = None
        self._work: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()

    @classmethod
    @asynccontextmanager
    async def opened(cls, server: Server, tls: ssl.SSLContext, mailbox: str) -> AsyncIterator["Imap"]:
        imap = cls(server)
        # A daemon, since a connection that is still being made cannot be broken off.
        threading.Thread(target=imap._serve, name="imap", daemon=True).start()
        try:
            await imap._do(lambda: imap._connect(tls))
            await imap._do(imap._log_in)
            await imap._do(lambda: imap._select(mailbox))
            yield imap
        finally:
            imap._close()

    async def unread(self, since: float) -> list[int]:
        """It may include older mail, since a search goes by whole days in the server's time zone."""
        day = datetime.fromtimestamp(since - DAY_SECS, UTC).date()
        # A search need not see what has come since the last command.
        await self._do(self._client.noop)
        return sorted(await self._do(lambda: self._client.search(["UNSEEN", "UNDELETED", "SINCE", day])))

    async def arrival(self, uid: int) -> Arrival | None:
        """None if the mail is gone."""
        found = (await self._do(lambda: self._client.fetch([uid], ["INTERNALDATE", "RFC822.SIZE"]))).get(
            uid, {}
        )
        when, size = found.get(b"INTERNALDATE"), found.get(b"RFC822.SIZE")
        return Arrival(uid, when.timestamp(), size) if when and size is not None else None

    async def fetch(self, uid: int, max_bytes: int) -> bytes | None:
        """None if the mail is gone. It stays unread."""
        found = await self._do(lambda: self._client.fetch([uid], [f"BODY.PEEK[]<0.{max_bytes}>"]))
        return next((value for key, value in found.get(uid, {}).items() if key.startswith(b"BODY[")), None)

    async def mark_read(self, uid: int) -> None:
        await self._do(lambda: self._client.add_flags([uid], [SEEN], silent=True))

    async def begin_idle(self) -> None:
        # The library takes news that comes ahead of the server's go-ahead for an error.
        await self._do(self._client.noop)
        await self._do(self._client.idle)

    async def end_idle(self, secs: float) -> None:
        """As soon as the server has news, or after `secs`."""
        # The library's own wait loses a line that arrives in pieces.
        news = select.poll()
        news.register(self._client.socket(), select.POLLIN)
        await self._do(lambda: news.poll(secs * 1000))
        await self._do(self._client.idle_done)

    def _connect(self, tls: ssl.SSLContext) -> None:
        server = self._server
        self._client = IMAPClient(
            server.host, server.port, ssl=server.tls == "implicit", ssl_context=tls, timeout=SILENCE_SECS
        )
        self._client.normalise_times = False
        if server.tls == "starttls":
            if not self._client.has_capability("STARTTLS"):
                raise IMAPClientAbortError("it does not offer STARTTLS")
            self._client.starttls(tls)

    def _log_in(self) -> None:
        client = self._client
        # LOGIN carries only ASCII.
        log_in = client.plain_login if client.has_capability("AUTH=PLAIN") else client.login
        try:
            log_in(self._server.username, self._server.password.get_secret_value())
        except (LoginError, UnicodeError) as error:
            raise NotSent(self._server.refused_login(str(error))) from None

    def _select(self, mailbox: str) -> None:
        try:
            self.validity = self._client.select_folder(mailbox)[b"UIDVALIDITY"]
        except IMAPClientAbortError:
            raise
        except IMAPClientError as error:
            raise NotSent(f"{self._server} cannot open {mailbox}: {error} Check `mailbox`.") from None
        self.can_idle = self._client.has_capability("IDLE")

    async def _do(self, work: Callable[[], T]) -> T:
        result: Future[T] = Future()
        self._work.put((work, result))
        try:
            return await asyncio.wrap_future(result)
        except (OSError, IMAPClientError) as error:
            raise NotSent(self._server.unreachable(error)) from None

    def _serve(self) -> None:
        for work, result in iter(self._work.get, None):
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(work())
                except Exception as error:  # noqa: BLE001 - it is raised where the work was asked for
                    result.set_exception(error)
        if self._client:
            with suppress(OSError):
                self._client.shutdown()

    def _close(self) -> None:
        if self._client:
            # Beneath TLS, whose state belongs to the thread.
            with suppress(OSError):
                socket.socket.shutdown(self._client.socket(), socket.SHUT_RDWR)
        self._work.put(None)
