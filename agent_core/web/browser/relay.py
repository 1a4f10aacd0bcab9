"""A browser context's only way out: each request and WebSocket is made anew by the egress client."""

import asyncio
import logging
import ssl
from collections import deque
from contextlib import suppress
from dataclasses import replace

from aiohttp import ClientError, ClientWebSocketResponse, WSMsgType, web
from multidict import CIMultiDict

from agent_core.egress.client import Egress, Request, Response
from agent_core.egress.connections import MAX_HEADER_BYTES
from agent_core.egress.errors import Blocked, EgressError
from agent_core.egress.headers import OWN_HEADERS
from agent_core.web.browser.socks import SocksPort

MAX_REQUESTS = 12
MAX_WEBSOCKETS = 8
MAX_UPLOAD_BYTES = 1024 * 1024
FAILURE_HEADER = "laneway-failure"
# The body arrives decoded, and the last three would send Chromium elsewhere or pass for the relay's word.
NOT_PASSED_BACK = ("content-encoding", "alt-svc", "nel", FAILURE_HEADER)
Socket = web.WebSocketResponse | ClientWebSocketResponse

# A page can draw the server's complaints without end.
QUIET = logging.Logger("relay", logging.CRITICAL)


class Relay:
    def __init__(self, egress: Egress, tls: ssl.SSLContext) -> None:
        self._egress = egress
        self._under_way = 0
        self._failures: deque[str] = deque(maxlen=20)
        self._requests = asyncio.Semaphore(MAX_REQUESTS)
        self._websockets = asyncio.Semaphore(MAX_WEBSOCKETS)
        self._server = web.Server(
            self._answer,
            handler_cancellation=True,
            access_log=None,
            logger=QUIET,
            auto_decompress=False,
            keepalive_timeout=20,
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )
        self.port = SocksPort(self._server, tls)

    def take_failures(self) -> list[str]:
        failures = list(dict.fromkeys(self._failures))
        self._failures.clear()
        return failures

    async def settle(self, quiet_secs: float, most_secs: float) -> None:
        """Give a page time to make the requests that an action caused, and to show their answers."""
        with suppress(TimeoutError):
            async with asyncio.timeout(most_secs):
                begun = None
                while self._under_way or begun != self._server.requests_count:
                    begun = None if self._under_way else self._server.requests_count
                    await asyncio.sleep(quiet_secs)

    async def close(self) -> None:
        await self.port.close()
        self._server.pre_shutdown()
        await self._server.shutdown(0.1)

    async def _answer(self, incoming: web.BaseRequest) -> web.StreamResponse:
        url = f"{incoming.scheme}://{incoming.headers.get('Host', '')}{incoming.raw_path}"
        headers = {
            name: value
            for name, value in incoming.headers.items()
            if not OWN_HEADERS.fullmatch(name)
            and not name.lower().startswith(("accept-encoding", "sec-websocket-"))
        }
        try:
            if "Upgrade" in incoming.headers:
                return await self._join(incoming, Request(url, headers=headers))
            response = await self._send(incoming, Request(url, incoming.method, headers))
        except EgressError as error:
            self._failures.append(error.message)
            return web.Response(status=502, text=error.message, headers={FAILURE_HEADER: "1"})
        passed_back = CIMultiDict(
            (name, value)
            for name, value in response.headers.items()
            if not OWN_HEADERS.fullmatch(name) and name.lower() not in NOT_PASSED_BACK
        )
        # aiohttp would call a body of no type a download.
        passed_back.setdefault("Content-Type", "text/plain")
        return web.Response(status=response.status, headers=passed_back, body=response.body)

    async def _send(self, incoming: web.BaseRequest, request: Request) -> Response:
        self._under_way += 1
        try:
            async with self._requests:
                request = replace(request, body=await _upload(incoming))
                # Chromium follows a redirect itself, so each hop comes through here.
                return await self._egress.send(request, follow_redirects=False)
        finally:
            self._under_way -= 1

    async def _join(self, incoming: web.BaseRequest, request: Request) -> web.StreamResponse:
        if self._websockets.locked():
            raise Blocked(f"A page may keep {MAX_WEBSOCKETS} WebSockets open.")
        protocols = incoming.headers.get("Sec-WebSocket-Protocol", "").replace(",", " ").split()
        async with self._websockets, await self._egress.open_websocket(request, protocols) as site:
            page = web.WebSocketResponse(
                protocols=[site.protocol] if site.protocol else [],
                max_msg_size=MAX_UPLOAD_BYTES,
                compress=False,
            )
            await page.prepare(incoming)
            await asyncio.gather(self._pass_on(page, site), self._pass_on(site, page))
        return page

    async def _pass_on(self, source: Socket, sink: Socket) -> None:
        with suppress(ConnectionError, ClientError):
            try:
                while (message := await source.receive()).type in (WSMsgType.TEXT, WSMsgType.BINARY):
                    if isinstance(sink, ClientWebSocketResponse):
                        await self._egress.refuse_secrets(message.data)
                    await (sink.send_str if message.type is WSMsgType.TEXT else sink.send_bytes)(message.data)
            except Blocked as error:
                self._failures.append(error.message)
        await sink.close()


async def _upload(incoming: web.BaseRequest) -> bytes:
    body = bytearray()
    async for piece in incoming.content.iter_any():
        body += piece
        if len(body) > MAX_UPLOAD_BYTES:
            raise Blocked(f"A page may send {MAX_UPLOAD_BYTES} bytes at a time.")
    return bytes(body)
