"""Builds the Starlette app from its parts."""

from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import Receive, Scope, Send

from agent_core.errors import NotFound
from gateway.api.channels import operations_for
from gateway.api.edge import Edge
from gateway.api.routes import OPERATIONS, PROBES, build_routes
from gateway.api.websocket import chat_socket
from gateway.channels.configured import BUILT_IN
from gateway.console.files import ConsoleFiles
from gateway.errors import MethodNotAllowed, error_response, speaks_openai
from gateway.guards.origin import OriginGuard
from gateway.guards.refusals import Refusals
from gateway.mcp.endpoint import McpEndpoint


def build_app(edge: Edge, mcp: McpEndpoint, *, probes_only: bool) -> Starlette:
    routes: list[BaseRoute] = [*build_routes(edge, PROBES if probes_only else OPERATIONS)]
    if not probes_only:
        for plugged_in in {type(line.channel) for line in edge.channels.lines.all} - {*BUILT_IN.values()}:
            routes += build_routes(edge, operations_for(plugged_in))
        routes += [WebSocketRoute("/ws/chat", partial(chat_socket, edge)), Route("/mcp", mcp)]
        routes += ConsoleFiles().routes
    app = Starlette(
        routes=routes,
        middleware=[
            Middleware(Refusals, edge.runtime.metrics, edge.strangers_flood, edge.issuers),
            Middleware(OriginGuard, edge.settings, edge.address),
        ],
        exception_handlers={405: _wrong_method},
    )
    app.router.redirect_slashes = False
    app.router.default = _only_probes if probes_only else _no_route
    return app


async def _only_probes(scope: Scope, receive: Receive, send: Send) -> None:
    raise NotFound("This replica is a worker, and serves only /health, /ready and /metrics.")


async def _no_route(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["path"] == "/ws/chat" and scope["type"] == "http":
        raise NotFound("/ws/chat takes WebSockets only. A proxy must pass the Upgrade header on.")
    if scope["path"] in ("/mcp/", "/sse"):
        raise NotFound("MCP is served at /mcp, by Streamable HTTP.")
    if speaks_openai(scope["path"]) or scope["path"] in ("/models", "/chat/completions"):
        raise NotFound("Of OpenAI's API, Laneway serves /v1/models and /v1/chat/completions.")
    raise NotFound("There is no such route.")


async def _wrong_method(connection: HTTPConnection, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    allowed = (error.headers or {})["Allow"]
    response = error_response(MethodNotAllowed(f"This route takes {allowed}."), connection.scope["path"])
    response.headers["Allow"] = allowed
    return response
