"""Hands a mail to the SMTP server, and says which way a failure went."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiosmtplib import SMTP, SMTPAuthenticationError, SMTPException, SMTPResponseException

from gateway.channels.email.settings import Server
from gateway.channels.errors import NotSent, OutcomeUnknown, PlatformError, Refused

# Together they stay under the deadline of a send, past which nobody knows how far it came.
OPENING_SECS, ENVELOPE_SECS, DATA_SECS, QUIT_SECS = 10, 7, 25, 1
LOGIN_NEEDED = 530


class Smtp:
    def __init__(self, server: Server, tls: ssl.SSLContext, address: str) -> None:
        self._server = server
        self._tls = tls
        self._address = address

    async def check(self) -> None:
        async with self._session():
            pass

    async def send(self, recipient: str, mail: bytes) -> None:
        async with self._session() as client:
            try:
                async with asyncio.timeout(ENVELOPE_SECS):
                    await client.mail(self._address)
                    await client.rcpt(recipient)
            except SMTPResponseException as error:
                raise self._declined(error) from None
            except (SMTPException, OSError) as error:
                raise NotSent(self._server.unreachable(error)) from None
            try:
                async with asyncio.timeout(DATA_SECS):
                    await client.data(mail)
            except (SMTPException, OSError) as error:
                if isinstance(error, SMTPResponseException) and error.code >= 400:
                    raise self._declined(error) from None
                raise OutcomeUnknown(f"{self._server} was given the mail, and did not answer.") from None

    @asynccontextmanager
    async def _session(self) -> AsyncIterator[SMTP]:
        server = self._server
        client = SMTP(
            hostname=server.host,
            port=server.port,
            use_tls=server.tls == "implicit",
            start_tls=server.tls == "starttls",
            tls_context=self._tls,
            local_hostname=self._address.rpartition("@")[2],
        )
        try:
            await self._open(client)
            yield client
            with suppress(SMTPException, OSError):
                await client.quit(timeout=QUIT_SECS)
        finally:
            client.close()

    async def _open(self, client: SMTP) -> None:
        server = self._server
        try:
            async with asyncio.timeout(OPENING_SECS):
                await client.connect()
                await client.ehlo()
                # A relay of one's own may go by the client's address instead.
                if client.supports_extension("auth"):
                    await client.login(server.username, server.password.get_secret_value())
        except SMTPAuthenticationError as error:
            raise NotSent(server.refused_login(f"{error.code} {error.message}")) from None
        except (SMTPException, OSError) as error:
            raise NotSent(server.unreachable(error)) from None

    def _declined(self, error: SMTPResponseException) -> PlatformError:
        final = error.code >= 500 and error.code != LOGIN_NEEDED
        return (Refused if final else NotSent)(f"{self._server} answered {error.code} {error.message}")
