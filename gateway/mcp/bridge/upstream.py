"""The gateway's side: one POST for each message, never repeated."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from io import BytesIO
from typing import TypeGuard

import aiohttp
from yarl import URL

from agent_core.providers.sse import event_data
from agent_core.text import Json
from gateway.mcp.bridge.messages import Failure, Message, decode, member
from gateway.mcp.bridge.refusals import MAY_HAVE_RUN, NOT_SENT, refusal

CONNECT_SECS = 10
MAX_REPLY_BYTES = 32 * 1024 * 1024
OnNotice = Callable[[Json], Awaitable[None]]


class Upstream:
    def __init__(self, endpoint: URL, token: str, silence_secs: float) -> None:
        self._endpoint = endpoint
        self._silence_secs = silence_secs
        self._http = aiohttp.ClientSession(
            # A kept connection can die just as it is used, and nobody could tell whether the call had run.
            connector=aiohttp.TCPConnector(limit=0, force_close=True),
            timeout=aiohttp.ClientTimeout(connect=CONNECT_SECS),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={
                "Authorization": f"Bearer {token}",
                "Accept": "application/json, text/event-stream",
                "Content-Type": "application/json",
            },
        )

    async def aclose(self) -> None:
        await self._http.close()

    async def tell(self, notification: Message, headers: Mapping[str, str]) -> None:
        async with self._post(notification, headers) as reply:
            if reply.response.status not in range(200, 300):
                raise refusal(reply.response, await reply.value())

    async def ask(self, request: Message, headers: Mapping[str, str], on_notice: OnNotice) -> Json:
        """The answer, under the request's id even if the gateway refused it before reading that."""
        async with self._post(request, headers) as reply:
            streamed = reply.response.status == 200 and reply.response.content_type == "text/event-stream"
            value = await (reply.answer_in_stream(on_notice) if streamed else reply.value())
        if not _is_answer(value):
            raise refusal(reply.response, value)
        return {**value, "id": request.id}

    @asynccontextmanager
    async def _post(self, message: Message, headers: Mapping[str, str]) -> AsyncIterator["_Reply"]:
        try:
            async with asyncio.timeout(self._silence_secs):
                response = await self._http.post(
                    self._endpoint, data=BytesIO(message.body), headers=headers, allow_redirects=False
                )
            async with response:
                yield _Reply(response, self._silence_secs)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.InvalidURL) as error:
            cause = f"Cannot reach the gateway at {self._endpoint}: {_why_unreachable(error)}."
            raise Failure(f"{cause} {NOT_SENT}", "unreachable") from None
        except TimeoutError:
            cause = f"The gateway said nothing for {self._silence_secs:g} seconds."
            raise Failure(f"{cause} {MAY_HAVE_RUN}", "timeout") from None
        except aiohttp.ClientError:
            raise _cut_off() from None


class _Reply:
    def __init__(self, response: aiohttp.ClientResponse, silence_secs: float) -> None:
        self.response = response
        self._silence_secs = silence_secs
        self._message_bytes = 0

    async def value(self) -> object:
        return decode(b"".join([read async for read in self._reads()]))

    async def answer_in_stream(self, on_notice: OnNotice) -> Json:
        async for data in event_data(self._reads()):
            self._message_bytes = 0
            if _is_answer(value := decode(data)):
                return value
            if isinstance(value, dict) and value.get("jsonrpc") == "2.0" and "method" in value:
                await on_notice(value)
        raise _cut_off()

    async def _reads(self) -> AsyncIterator[bytes]:
        while True:
            async with asyncio.timeout(self._silence_secs):
                read = await self.response.content.readany()
            if not read:
                return
            self._message_bytes += len(read)
            if self._message_bytes > MAX_REPLY_BYTES:
                raise Failure(f"The answer is larger than the limit of {MAX_REPLY_BYTES} bytes.", "too_large")
            yield read


def _is_answer(value: object) -> TypeGuard[Json]:
    if not (isinstance(value, dict) and value.get("jsonrpc") == "2.0"):
        return False
    return "result" in value or "code" in member(value, "error")


def _cut_off() -> Failure:
    return Failure(f"The connection to the gateway ended before its answer. {MAY_HAVE_RUN}", "disconnected")


def _why_unreachable(error: aiohttp.ClientError) -> str:
    match error:
        case aiohttp.ClientConnectorCertificateError():
            return f"its certificate is not trusted ({error.certificate_error})"
        case aiohttp.ClientSSLError():
            return "TLS failed; the port may serve plain HTTP"
        case aiohttp.ClientConnectorDNSError() | aiohttp.InvalidURL():
            return "its name was not found"
        case aiohttp.ClientConnectorError():
            return os.strerror(error.errno) if error.errno else "the connection failed"
    return f"no connection within {CONNECT_SECS} seconds"
