"""Reads a server's whole list of tools, as it was written."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from mcp import Client, MCPError
from mcp.client.subscriptions import SubscriptionLost
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic_core import to_json

from agent_core.remotes.errors import Trouble
from agent_core.remotes.tools import BAD_HEADER
from agent_core.text import Json

MAX_TOOLS = 1000
MAX_PAGES = 200
MAX_NAME_CHARS = 512
WRITTEN = "laneway/written"
LISTEN_AGAIN_SECS = 5


async def past_the_sdks_checks(message: Any, call_next: Callable[[Any], Awaitable[Json]]) -> Json:
    """Middleware. The SDK would refuse a whole page for one tool with a faulty schema."""
    result = await call_next(message)
    if message.method == "tools/list" and isinstance(tools := result.get("tools"), list):
        if len(tools) > MAX_TOOLS:
            raise Trouble(f"It has more tools than the limit of {MAX_TOOLS}.")
        written = list(filter(_has_name, tools))
        return result | {"tools": list(map(_outline, written)), "_meta": {WRITTEN: written}}
    return result


def _has_name(tool: object) -> bool:
    return (
        isinstance(tool, dict)
        and isinstance(name := tool.get("name"), str)
        and 0 < len(name) <= MAX_NAME_CHARS
    )


def _outline(tool: Json) -> Json:
    """The SDK needs the properties, to copy into headers the arguments that ask for it."""
    match tool:
        case {"inputSchema": {"properties": dict(written)}}:
            properties = {name: schema for name, schema in written.items() if isinstance(schema, dict)}
        case _:
            properties = {}
    schema = {"type": "object", "properties": properties}
    return {"name": tool["name"], "inputSchema": schema}


async def list_tools(client: Client, max_bytes: int) -> list[Json]:
    tools: list[Json] = []
    cursor = None
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        written, kept = (page.meta or {}).get(WRITTEN, []), {tool.name for tool in page.tools}
        tools += [tool | {BAD_HEADER: tool["name"] not in kept} for tool in written]
        max_bytes -= len(to_json(written))
        if len(tools) > MAX_TOOLS:
            raise Trouble(f"It has more tools than the limit of {MAX_TOOLS}.")
        if max_bytes < 0:
            raise Trouble("Its list of tools is larger than max_reply_bytes.")
        if not (cursor := page.next_cursor):
            return tools
    raise Trouble(f"Its list of tools has more pages than the limit of {MAX_PAGES}.")


async def follow_changes(client: Client, on_change: Callable[[], None]) -> None:
    """For servers of 2026 and later. Older ones send their notices unasked."""
    offered = client.server_capabilities.tools
    while client.protocol_version in MODERN_PROTOCOL_VERSIONS and offered and offered.list_changed:
        try:
            async with client.listen(tools_list_changed=True) as notices:
                # For what changed while nobody listened.
                on_change()
                async for _ in notices:
                    on_change()
        except SubscriptionLost:
            on_change()
        except MCPError:
            pass
        await asyncio.sleep(LISTEN_AGAIN_SECS)
