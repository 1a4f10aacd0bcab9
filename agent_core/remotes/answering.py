"""Answers a server's own requests, in bounded room. The SDK would keep a task for each until it is read."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Any

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import types
from mcp.shared.message import SessionMessage

MAX_UNANSWERED = 32
CLOSED = (anyio.BrokenResourceError, anyio.ClosedResourceError)
Incoming = SessionMessage | Exception


@asynccontextmanager
async def answering(transport: AbstractAsyncContextManager[Any]) -> AsyncIterator[Any]:
    """The same transport, from which no request comes."""
    inlet, incoming = anyio.create_memory_object_stream[Incoming]()
    queue, queued = anyio.create_memory_object_stream[SessionMessage](MAX_UNANSWERED)
    with inlet, incoming, queue, queued:
        async with transport as (from_server, to_server), anyio.create_task_group() as group:
            group.start_soon(_sort, from_server, inlet, queue)
            group.start_soon(_send, queued, to_server)
            yield incoming, to_server
            group.cancel_scope.cancel()


async def _sort(
    from_server: Any, inlet: MemoryObjectSendStream[Incoming], queue: MemoryObjectSendStream[SessionMessage]
) -> None:
    with inlet, suppress(*CLOSED):
        async with from_server:
            async for each in from_server:
                if isinstance(each, SessionMessage) and isinstance(each.message, types.JSONRPCRequest):
                    # To wait for room would hold up the replies behind it.
                    with suppress(anyio.WouldBlock):
                        queue.send_nowait(SessionMessage(_answer_to(each.message)))
                else:
                    await inlet.send(each)


async def _send(queued: MemoryObjectReceiveStream[SessionMessage], to_server: Any) -> None:
    with suppress(*CLOSED):
        async for answer in queued:
            await to_server.send(answer)


def _answer_to(request: types.JSONRPCRequest) -> types.JSONRPCResponse | types.JSONRPCError:
    if request.method == "ping":
        return types.JSONRPCResponse(jsonrpc="2.0", id=request.id, result={})
    error = types.ErrorData(code=types.METHOD_NOT_FOUND, message="Method not found")
    return types.JSONRPCError(jsonrpc="2.0", id=request.id, error=error)
