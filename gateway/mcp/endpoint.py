"""/mcp: Laneway's guards in front of the SDK's stateless server."""

import asyncio
import codecs
from contextlib import AsyncExitStack
from functools import partial
from typing import NamedTuple

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from agent_core.errors import InvalidInput, TooLarge
from agent_core.identity import principals
from agent_core.tasks import import_apart
from agent_core.text import Json
from gateway.api.edge import Edge
from gateway.errors import json_response
from gateway.guards.bodies import LARGE_BODY_BYTES, as_object, parse_json, read_body
from gateway.guards.tokens import bearer_token, token_digest
from gateway.mcp import batches

PARSE_ERROR = -32700


class _SdkApps(NamedTuple):
    """A stream costs more CPU, so it serves only the requests that ask for progress."""

    plain: ASGIApp
    streaming: ASGIApp


class McpEndpoint:
    def __init__(self, edge: Edge) -> None:
        self._edge = edge
        self._wanted = asyncio.Event()
        self._sdk: asyncio.Future[_SdkApps] = asyncio.get_running_loop().create_future()

    async def run(self) -> None:
        """The SDK takes a second and 40 MB to import, so that waits for the first authorised request."""
        await self._wanted.wait()
        await import_apart("gateway.mcp.server")
        from gateway.mcp.server import build_managers

        managers = build_managers(self._edge)
        async with AsyncExitStack() as stack:
            for manager in managers:
                await stack.enter_async_context(manager.run())
            self._sdk.set_result(_SdkApps(*(manager.handle_request for manager in managers)))
            await asyncio.Event().wait()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        await self._authorize(request)
        with self._edge.call_caps.place(request.state.caller):
            await self._serve(request, send)

    async def _authorize(self, request: Request) -> None:
        digest = token_digest(bearer_token(request))
        request.state.caller = await self._edge.gate.authorize(digest, principals.Scope.MCP)

    async def _serve(self, request: Request, send: Send) -> None:
        scope, receive = request.scope, request.receive
        body = (await read_body(request, LARGE_BODY_BYTES)).removeprefix(codecs.BOM_UTF8)
        try:
            value = parse_json(body) if request.method == "POST" else {}
            batch = batches.split(request, value, body) if isinstance(value, list) else []
            message = {} if batch else as_object(value)
        except (InvalidInput, TooLarge) as error:
            self._edge.runtime.metrics.refusals.labels(error.code).inc()
            code = PARSE_ERROR if error.code == "invalid_json" else batches.INVALID_REQUEST
            refusal = {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": error.message}}
            return await json_response(refusal, 400)(scope, receive, send)

        sdk = self._sdk.result() if self._sdk.done() else await self._load_sdk()
        if batch:
            answers = await batches.answer_each(sdk.plain, request, batch, partial(self._authorize, request))
            return await answers(scope, receive, send)
        replay = batches.replaying(body, receive)
        streams = _asks_for_progress(message) and "text/event-stream" in request.headers.get("accept", "")
        return await (sdk.streaming if streams else sdk.plain)(scope, replay, send)

    async def _load_sdk(self) -> _SdkApps:
        self._wanted.set()
        async with asyncio.timeout(30):
            return await asyncio.shield(self._sdk)


def _asks_for_progress(message: Json) -> bool:
    match message:
        case {"method": "tools/call", "params": {"_meta": {"progressToken": str() | int()}}}:
            return True
    return False
