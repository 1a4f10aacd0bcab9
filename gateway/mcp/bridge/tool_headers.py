"""Which arguments each tool wants repeated as Mcp-Param-* headers. A client on stdio need not know."""

import asyncio

from agent_core.text import Json
from gateway.mcp.bridge.headers import (
    VERSION_KEY,
    Mirrored,
    argument_headers,
    mirrored_arguments,
    request_headers,
    stated_version,
)
from gateway.mcp.bridge.messages import HEADER_MISMATCH, Failure, Message, member
from gateway.mcp.bridge.refusals import MAY_HAVE_RUN, NOT_SENT
from gateway.mcp.bridge.upstream import Upstream

CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
MAX_PAGES = 100


class ToolHeaders:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._by_tool: dict[str, Mirrored] = {}
        self._listing: asyncio.Task[Failure | None] | None = None

    async def of(self, request: Message) -> dict[str, str]:
        """An unknown tool is looked up first, so that its call need not be refused and sent again."""
        name, arguments = request.params.get("name"), member(request.params, "arguments")
        version = stated_version(request)
        if not (request.method == "tools/call" and version and isinstance(name, str) and arguments):
            return {}
        if name not in self._by_tool:
            if self._listing is None or self._listing.done():
                self._listing = asyncio.create_task(self._list(version))
            # Other calls may be waiting for it too.
            if failure := await asyncio.shield(self._listing):
                raise Failure(
                    str(failure).replace(MAY_HAVE_RUN, NOT_SENT), failure.code, details=failure.details
                )
        return argument_headers(self._by_tool.get(name, {}), arguments)

    def learn(self, request: Message, reply: Json) -> None:
        """`reply` is the answer to `request`, or a notification that came before it."""
        changed = reply.get("method") == "notifications/tools/list_changed"
        if changed or member(reply, "error").get("code") == HEADER_MISMATCH:
            self._by_tool.clear()
        tools = member(reply, "result").get("tools")
        if request.method == "tools/list" and isinstance(tools, list):
            for tool in tools:
                if isinstance(tool, dict) and isinstance(name := tool.get("name"), str):
                    self._by_tool[name] = dict(mirrored_arguments(member(tool, "inputSchema")))

    async def aclose(self) -> None:
        if self._listing:
            self._listing.cancel()
            await asyncio.wait([self._listing])

    async def _list(self, version: str) -> Failure | None:
        """The failure is returned, since every call that waited for it may have been cancelled."""
        params: Json = {"_meta": {VERSION_KEY: version, CAPABILITIES_KEY: {}}}
        for page in range(MAX_PAGES):
            request = Message.of({"jsonrpc": "2.0", "id": page, "method": "tools/list", "params": params})
            try:
                answer = await self._upstream.ask(request, request_headers(request), _ignore)
            except Failure as failure:
                return failure
            self.learn(request, answer)
            if (cursor := member(answer, "result").get("nextCursor")) is None:
                break
            params = params | {"cursor": cursor}
        return None


async def _ignore(notice: Json) -> None:
    """The client did not make this request."""
