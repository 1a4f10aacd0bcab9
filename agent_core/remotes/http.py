"""The transport to a server at a URL: the SDK's, over a client that bounds what comes back.

The SDK follows a redirect only within the origin, so neither a header nor a token leaves it.
"""

import asyncio
import re
import ssl
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import Any

import anyio
import httpx2
from mcp import types
from mcp.client.streamable_http import streamable_http_client
from pydantic_core import from_json

from agent_core.errors import LanewayError
from agent_core.remotes.bearer import Bearer
from agent_core.remotes.errors import Busy, Oversize, SessionLost, Trouble, TurnedAway
from agent_core.remotes.settings import ServerSettings
from agent_core.remotes.surrogates import mended

GOODBYE_SECS = 2
NO_SESSION = re.compile(r"session|not initiali[sz]ed", re.IGNORECASE)


@asynccontextmanager
async def open_http(name: str, settings: ServerSettings, bearer: Bearer | None) -> AsyncIterator[Any]:
    fix = f"Run `laneway mcp login {name}`." if bearer else "Check the token that its settings give."
    transport = _Guarded(await asyncio.to_thread(_connections), settings.max_reply_bytes, bearer, fix)
    async with (
        httpx2.AsyncClient(
            transport=transport,
            # Inflating would make a reply larger after it has been measured.
            headers={"user-agent": "Laneway", **settings.all_headers, "accept-encoding": "identity"},
            # Each call has a deadline of its own, and a stream of notices may be silent for long.
            timeout=httpx2.Timeout(None, connect=10),
            max_redirects=5,
            trust_env=False,
        ) as client,
        streamable_http_client(
            settings.address,
            http_client=client,
            max_sse_event_size=settings.max_reply_bytes,
            keep_open_on_network_error=True,
        ) as streams,
    ):
        yield streams


@cache
def _trust() -> ssl.SSLContext:
    return ssl.create_default_context()


def _connections() -> httpx2.AsyncHTTPTransport:
    # Shorter than servers keep an idle connection, so that no call goes down one that is being closed.
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=16, keepalive_expiry=1)
    return httpx2.AsyncHTTPTransport(verify=_trust(), limits=limits, trust_env=False)


class _Guarded(httpx2.AsyncBaseTransport):
    def __init__(self, inner: httpx2.AsyncBaseTransport, limit: int, bearer: Bearer | None, fix: str) -> None:
        self._inner = inner
        self._limit = limit
        self._bearer = bearer
        self._fix = fix

    async def aclose(self) -> None:
        with anyio.move_on_after(GOODBYE_SECS, shield=True):
            await self._inner.aclose()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        with anyio.fail_after(GOODBYE_SECS if request.method == "DELETE" else None):
            response = await self._authorized(request)
        kind = response.headers.get("content-type", "").lower()
        is_events = (
            response.status_code == 200
            and request.method != "DELETE"
            and kind.startswith("text/event-stream")
        )
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Body(response.stream, self._limit, is_events=is_events)
        try:
            if trouble := await self._trouble_with(request, response):
                raise trouble
        except BaseException:
            await response.aclose()
            raise
        return response

    async def _authorized(self, request: httpx2.Request) -> httpx2.Response:
        token = await self._token()
        response = await self._send(request, token)
        if response.status_code == 401 and token and self._bearer:
            await response.aclose()
            if (renewed := await self._token(rejected=token)) != token:
                response = await self._send(request, renewed)
                if response.status_code == 401:
                    self._bearer.back_off()
        return response

    async def _token(self, rejected: str | None = None) -> str | None:
        try:
            return await self._bearer.token(rejected) if self._bearer else None
        except LanewayError as error:
            raise TurnedAway(f"Its login could not be renewed. {error.message}") from None

    async def _send(self, request: httpx2.Request, token: str | None) -> httpx2.Response:
        if token:
            request.headers["authorization"] = f"Bearer {token}"
        elif self._bearer:
            request.headers.pop("authorization", None)
        return await self._inner.handle_async_request(request)

    async def _trouble_with(self, request: httpx2.Request, response: httpx2.Response) -> Trouble | None:
        """The SDK would report each of these as "an error response"."""
        status = response.status_code
        if status in (401, 403):
            return TurnedAway(f"It refused access (HTTP {status}). {self._fix}")
        if status == 429:
            return Busy("It is getting too many requests (HTTP 429).")
        if status in (502, 503, 504):
            return Trouble(f"It is not available (HTTP {status}).")
        if response.headers.get("content-encoding", "identity").lower() != "identity":
            return Trouble("It compressed its reply, though asked not to.")
        # The specification says 404, and many servers say 400.
        if "mcp-session-id" in request.headers and (
            status == 404 or (status == 400 and not await _faults_the_request(request, response))
        ):
            return SessionLost(f"It has lost the session, or refused the request (HTTP {status}).")
        return None


async def _faults_the_request(request: httpx2.Request, response: httpx2.Response) -> bool:
    """The id alone does not tell: some servers also repeat it when they have lost the session."""
    if request.method == "POST":
        with suppress(ValueError):
            answer = types.JSONRPCError.model_validate_json(await response.aread())
            return answer.id == from_json(await request.aread()).get("id") and (
                answer.error.code == types.INVALID_PARAMS or not NO_SESSION.search(answer.error.message)
            )
    return False


class _Body(httpx2.AsyncByteStream):
    """Bounded, and mended line by line. Of a stream of events, the SDK bounds each."""

    def __init__(self, inner: httpx2.AsyncByteStream, limit: int, *, is_events: bool) -> None:
        self._inner = inner
        self._limit = limit
        self._is_events = is_events

    async def __aiter__(self) -> AsyncGenerator[bytes]:
        size, held = 0, bytearray()
        async for chunk in self._inner:
            if (size := size + len(chunk)) > self._limit and not self._is_events:
                raise Oversize(f"Its reply is larger than the limit of {self._limit} bytes.")
            end = len(chunk) if len(held) > self._limit else max(map(chunk.rfind, b"\r\n")) + 1
            if end:
                yield mended(bytes(held) + chunk[:end])
                held.clear()
            held += chunk[end:]
        yield mended(bytes(held))

    async def aclose(self) -> None:
        await self._inner.aclose()
