"""The floor for MCP: the SDK's low-level server, with no token, store, checks or log.

With `trimmed` it also drops the SDK's default tracing and event streams, which makes it as cheap as it gets.
"""

import sys

import orjson
import uvicorn
from mcp import types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.routing import Route

SCHEMA = {"type": "object", "properties": {"what": {"type": "string"}}, "required": ["what"]}


async def list_tools(context, params):
    return types.ListToolsResult(tools=[types.Tool(name="look_up", input_schema=SCHEMA)])


async def call_tool(context, params):
    found = {"found": params.arguments["what"]}
    content = types.TextContent(type="text", text=orjson.dumps(found).decode())
    return types.CallToolResult(content=[content], structured_content=found)


server = Server(
    "bare", on_list_tools=list_tools, on_call_tool=call_tool, get_tool_input_schema={"look_up": SCHEMA}.get
)
if trimmed := "trimmed" in sys.argv:
    server.middleware.clear()
manager = StreamableHTTPSessionManager(server, stateless=True, json_response=trimmed)
app = Starlette(routes=[Route("/mcp", StreamableHTTPASGIApp(manager))], lifespan=lambda _: manager.run())
uvicorn.run(app, port=int(sys.argv[1]), loop="uvloop", http="httptools", log_level="error", access_log=False)
