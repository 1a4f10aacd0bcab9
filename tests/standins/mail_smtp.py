"""aiosmtpd on loopback as a submission server, which records mail as its reader would see it."""

import asyncio
import logging
import re
import socket
import ssl
import threading
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.message import EmailMessage
from urllib.parse import parse_qs, urlsplit

import lxml.html
from aiosmtpd.smtp import SMTP, AuthResult

from tests.standins.mail_dovecot import ADDRESS, PASSWORD
from tests.standins.platform_server import BAD_GATEWAY, DROP, PASS, Call, Pause, Shown

KINDS = {"b": "bold", "i": "italic", "code": "code", "pre": "pre", "a": "link"}
# aiosmtpd warns at each login about an attribute that it sets itself.
logging.getLogger("mail.log").setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Received(Shown):
    mail: EmailMessage = None


class SmtpServer:
    """`port` wants STARTTLS and `tls_port` is implicit; both want a login. `plain_port` has neither."""

    def __init__(self, certificate):
        self.refusals = []
        self.lock = threading.Condition()
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self._tls.load_cert_chain(certificate)
        self._calls = []
        self._shown = defaultdict(list)
        self._scripts = defaultdict(deque)
        self._connections = []
        self._pauses = []

    def __enter__(self):
        started = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(started)), daemon=True)
        self._thread.start()
        assert started.wait(10)
        return self

    def __exit__(self, *exception):
        for pause in self._pauses:
            pause.discard()
        self._loop.call_soon_threadsafe(self._over.set)
        self._thread.join(10)

    def calls(self, method=None, chat=None):
        return [each for each in self._calls if chat in (None, each.chat)]

    def shown(self, chat):
        return list(self._shown[chat])

    def wait_for(self, chat, count=1, secs=15):
        with self.lock:
            enough = self.lock.wait_for(lambda: len(self._shown[chat]) >= count, secs)
        texts = [each.text for each in self.shown(chat)]
        assert enough, f"expected {count} mails but saw {texts}; refusals: {self.refusals}"
        return texts

    def on(self, method, chat, *faults):
        """Beside the shared faults, one may be an SMTP answer such as "550 No"."""
        self._scripts[chat].extend(faults)

    def hold(self, method, chat):
        self._pauses.append(pause := Pause())
        self.on(method, chat, pause)
        return pause

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address.endswith(".invalid"):
            return "550 5.1.2 No such domain"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        chat = envelope.rcpt_tos[0]
        self._calls.append(Call("send", chat, {}))
        fault = self._scripts[chat].popleft() if self._scripts[chat] else PASS
        if isinstance(fault, Pause):
            fault = PASS if await asyncio.to_thread(fault.hold) else BAD_GATEWAY
        if fault not in (PASS, DROP):
            return "421 4.3.2 Service not available" if fault == BAD_GATEWAY else fault
        mail = message_from_bytes(envelope.content, policy=policy.default)
        if reason := _flaw(envelope, mail):
            self.refusals.append(reason)
            return f"550 5.6.0 {reason}"
        with self.lock:
            self._shown[chat].append(_as_read(mail))
            self.lock.notify_all()
        if fault == DROP:
            server.transport.abort()
        return "250 OK"

    async def _serve(self, started):
        self._loop, self._over = asyncio.get_running_loop(), asyncio.Event()
        starttls = {"tls_context": self._tls, "require_starttls": True, "auth_required": True}
        servers = [
            await self._listen(None, **starttls),
            await self._listen(self._tls, auth_require_tls=False),
            await self._listen(None),
        ]
        self.port, self.tls_port, self.plain_port = (each.sockets[0].getsockname()[1] for each in servers)
        started.set()
        await self._over.wait()
        # A connection in mid-handshake has no session to close it, and would warn in some later test.
        for server in servers:
            self._loop.remove_reader(server.sockets[0].fileno())
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        while any(connection.fileno() >= 0 for connection in self._connections):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        for server in servers:
            server.close()

    async def _listen(self, tls, **options):
        def session():
            return SMTP(self, hostname="smtp.bot.example", authenticator=_log_in, **options)

        listener = _Listener()
        listener.accepted = self._connections
        listener.bind(("127.0.0.1", 0))
        return await self._loop.create_server(session, sock=listener, ssl=tls)


class _Listener(socket.socket):
    def accept(self):
        connection, address = super().accept()
        self.accepted.append(connection)
        return connection, address


def _log_in(server, session, envelope, mechanism, login):
    return AuthResult(success=tuple(login) == (ADDRESS.encode(), PASSWORD.encode()), handled=False)


def _flaw(envelope, mail):
    if not envelope.content.isascii() or re.search(rb"\r(?!\n)|(?<!\r)\n", envelope.content):
        return "8-bit data without 8BITMIME, or a bare line break"
    if any(len(mail.get_all(name, [])) != 1 for name in ("From", "To", "Date", "Message-ID", "Subject")):
        return "A header is missing or repeated"
    if (envelope.mail_from, mail["From"], envelope.rcpt_tos) != (ADDRESS, ADDRESS, [mail["To"]]):
        return "The envelope and the headers differ, or the sender is not this account"
    if any(part.defects for part in mail.walk()):
        return "The mail is malformed"
    return None


def _as_read(mail):
    text, source = (mail.get_body([kind]).get_content().replace("\r\n", "\n") for kind in ("plain", "html"))
    page = lxml.html.fromstring(source)
    links = [(link.text_content(), urlsplit(link.get("href"))) for link in page.iter("a")]
    return Received(
        id=str(mail["Message-ID"]),
        text=text.removesuffix("\n"),
        source=source,
        entities=[{"type": KINDS[each.tag], "text": each.text_content()} for each in page.iter(*KINDS)],
        buttons=[(label, parse_qs(url.query)) for label, url in links if url.path == ADDRESS],
        reply_to=mail["In-Reply-To"],
        preview=bool(page.xpath("//*[@src or @background] | //link | //script | //style")),
        mail=mail,
    )
