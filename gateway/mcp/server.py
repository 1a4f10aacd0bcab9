"""The SDK's low-level server, with Laneway's handlers."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import TypeVar

from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from agent_core.errors import LanewayError
from gateway.api.edge import Edge
from gateway.mcp.context import Context, protocol_error
from gateway.mcp.prompts import Prompts
from gateway.mcp.resources import ResourceHandlers
from gateway.mcp.subscriptions import Subscriptions
from gateway.mcp.tools import Tools

P = TypeVar("P")
R = TypeVar("R")
INSTRUCTIONS = (
    "Laneway runs an agent that has its own memory, sessions and skills. Call a skill's tool to do one "
    "thing yourself, or agent_chat to hand a task to the agent. Where a result names an id that is still "
    "going or awaits an approval, call turn_wait with it rather than starting again."
)


def build_managers(edge: Edge) -> list[StreamableHTTPSessionManager]:
    """One that answers in JSON, and one that streams."""
    tools, prompts, resources = Tools(edge), Prompts(edge), ResourceHandlers(edge.runtime.resources)

    def told(handler: Callable[[Context, P], Awaitable[R]]) -> Callable[[Context, P], Awaitable[R]]:
        async def handle(context: Context, params: P) -> R:
            try:
                return await handler(context, params)
            except LanewayError as error:
                edge.runtime.metrics.refusals.labels(error.code).inc()
                raise protocol_error(error) from None

        return handle

    server = Server(
        "laneway",
        title="Laneway",
        version=version("laneway"),
        instructions=INSTRUCTIONS,
        get_tool_input_schema=tools.input_schema,
        on_list_tools=told(tools.list),
        on_call_tool=tools.call,
        on_list_prompts=told(prompts.list),
        on_get_prompt=told(prompts.get),
        on_list_resources=told(resources.list),
        on_list_resource_templates=resources.templates,
        on_read_resource=told(resources.read),
        on_completion=told(resources.complete),
        on_subscriptions_listen=told(Subscriptions(edge).listen),
    )
    # The SDK's tracing costs CPU even while it is off, and a skill's call has a span of Laneway's own.
    server.middleware.clear()
    # The SDK's own Host and Origin checks stay off: OriginGuard has made them for every route.
    return [
        StreamableHTTPSessionManager(server, stateless=True, json_response=plain) for plain in (True, False)
    ]
