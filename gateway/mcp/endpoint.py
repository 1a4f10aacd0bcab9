"""/mcp: Laneway's guards in front of the SDK's stateless server."""

import asyncio
import codecs
from importlib import import_module

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent_core.errors import InvalidInput, TooLarge
from agent_core.identity import principals
from gateway.api.edge import Edge
from gateway.errors import json_response
from gateway.guards.bodies import LARGE_BODY_BYTES, parse_object, read_body
from gateway.guards.tokens import bearer_token, token_digest

PARSE_ERROR, INVALID_REQUEST = -32700, -32600


class McpEndpoint:
    def __init__(self, edge: Edge, wait_secs: float) -> None:
        self._edge = edge
        self._wait_secs = wait_secs
        self._wanted = asyncio.Event()
        self._sdk_app: asyncio.Future[ASGIApp] = asyncio.get_running_loop().create_future()

    async def run(self) -> None:
        """The SDK takes a second and 40 MB to import, so that waits for the first authorised request."""
        await self._wanted.wait()
        await asyncio.to_thread(import_module, "gateway.mcp.server")
        from gateway.mcp.server import build_manager

        manager = build_manager(self._edge, self._wait_secs)
        async with manager.run():
            self._sdk_app.set_result(manager.handle_request)
            await asyncio.Event().wait()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        request.state.caller = await self._edge.gate.authorize(
            token_digest(bearer_token(request)), principals.Scope.MCP
        )
        with self._edge.call_caps.place(request.state.caller):
            await self._serve(request, send)

    async def _serve(self, request: Request, send: Send) -> None:
        scope, receive = request.scope, request.receive
        body = await read_body(request, LARGE_BODY_BYTES)
        if request.method == "POST":
            try:
                parse_object(body)
            except (InvalidInput, TooLarge) as error:
                self._edge.runtime.metrics.refusals.labels(error.code).inc()
                fault = {
                    "code": PARSE_ERROR if error.code == "invalid_json" else INVALID_REQUEST,
                    "message": error.message,
                }
                return await json_response({"jsonrpc": "2.0", "id": None, "error": fault}, 400)(
                    scope, receive, send
                )

        unread: list[Message] = [{"type": "http.request", "body": body.removeprefix(codecs.BOM_UTF8)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        self._wanted.set()
        async with asyncio.timeout(30):
            sdk_app = await asyncio.shield(self._sdk_app)
        return await sdk_app(scope, replay, send)
