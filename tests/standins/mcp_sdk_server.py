"""A server of the 2026 revision, made with the official SDK. It speaks stdio, or HTTP on a given port."""

import sys
from typing import Annotated

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import Tool
from pydantic import Field

MISROUTED = {"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "two words"}}}


class Server(MCPServer):
    async def list_tools(self):
        """With one that the SDK would not let a server register."""
        return [*await super().list_tools(), Tool(name="misrouted", input_schema=MISROUTED)]


server = Server("modern", log_level="ERROR")


@server.tool()
def revision(
    region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})], context: Context
) -> str:
    """Over HTTP the SDK refuses this call unless the region is also in a header."""
    return f"{context.protocol_version} in {region}"


@server.tool()
async def grow(context: Context) -> None:
    server.add_tool(lambda: "Here.", name="grown")
    await context.notify_tools_changed()


if __name__ == "__main__":
    if ports := sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(ports[0]))
    else:
        server.run()
