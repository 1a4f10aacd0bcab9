"""Passes each message from the client to the gateway, and sees that each request gets one answer."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial

from yarl import URL

from agent_core.text import Json, shorten
from gateway.mcp.bridge.headers import request_headers
from gateway.mcp.bridge.messages import (
    INVALID_REQUEST,
    MAX_DEPTH,
    PARSE_ERROR,
    Failure,
    Message,
    decode,
    id_at_an_end,
    id_under,
    member,
)
from gateway.mcp.bridge.refusals import MAY_HAVE_RUN, NOT_SENT
from gateway.mcp.bridge.stdio import MAX_LINE_BYTES, ClientGone, Line, Stdio
from gateway.mcp.bridge.tool_headers import ToolHeaders
from gateway.mcp.bridge.upstream import Upstream

MAX_OPEN = 128
MAX_UNREAD_ANSWERS = 128
LAST_ANSWERS_SECS = 5
Answer = asyncio.Future[Json | None]


async def run_bridge(endpoint: URL, token: str, silence_secs: float) -> None:
    async with (
        aclosing(Upstream(endpoint, token, silence_secs)) as upstream,
        aclosing(ToolHeaders(upstream)) as tool_headers,
    ):
        try:
            async with asyncio.TaskGroup() as tasks:
                await _Relay(Stdio(), upstream, tool_headers, tasks).run()
        except* ClientGone:
            pass


@dataclass(frozen=True)
class _Exchange:
    message: Message
    task: asyncio.Task[None]
    answer: Answer


class _Relay:
    def __init__(
        self, client: Stdio, upstream: Upstream, tool_headers: ToolHeaders, tasks: asyncio.TaskGroup
    ) -> None:
        self._client = client
        self._upstream = upstream
        self._tool_headers = tool_headers
        self._tasks = tasks
        self._open: dict[object, _Exchange] = {}
        self._deliveries: set[asyncio.Task[None]] = set()
        self._handshake = _ready(None)
        self._agreed_version: str | None = None

    async def run(self) -> None:
        async for line in self._client.lines():
            self._take(line)
            if len(self._deliveries) >= MAX_OPEN + MAX_UNREAD_ANSWERS:
                await asyncio.wait(self._deliveries, return_when=asyncio.FIRST_COMPLETED)
        await self._finish()

    def _take(self, line: Line) -> None:
        value = None if line.too_long else decode(line.data)
        # Revision 2025-03-26 allows batches. The gateway takes their messages one by one.
        as_batch = isinstance(value, list) and 0 < len(value) <= MAX_OPEN
        if value is None:
            answers = [_ready(_unreadable(line).answer(id_at_an_end(line.data)))]
        else:
            answers = [self._start(each) for each in value] if as_batch else [self._start(value, line.data)]
        delivery = self._tasks.create_task(self._deliver(answers, as_batch))
        self._deliveries.add(delivery)
        delivery.add_done_callback(self._deliveries.discard)

    def _start(self, value: object, body: bytes | None = None) -> Answer:
        try:
            message = Message.of(value, body)
        except Failure as failure:
            return _ready(failure.answer(id_under(value, "id")))
        if message.method == "notifications/cancelled" and message.id is None:
            # Only the replica that has the request can stop it, and hanging up is the way to reach that one.
            self._abandon(id_under(message.params, "requestId"), None)
            return _ready(None)
        if no_room := self._no_room_for(message):
            return _ready(None if message.id is None else no_room.answer(message.id))
        task = self._tasks.create_task(self._relay(message, self._handshake))
        self._open[message.key] = exchange = _Exchange(message, task, asyncio.Future())
        if message.method == "initialize":
            self._handshake, self._agreed_version = exchange.answer, None
        return exchange.answer

    def _no_room_for(self, message: Message) -> Failure | None:
        if message.key in self._open:
            return Failure("A request with this id is still open.", "invalid_request", INVALID_REQUEST)
        if len(self._open) >= MAX_OPEN:
            return Failure(f"{MAX_OPEN} requests are open already. {NOT_SENT}", "too_many_open_calls")
        return None

    async def _relay(self, message: Message, handshake: Answer) -> None:
        await asyncio.shield(handshake)
        headers = request_headers(message, self._agreed_version)
        answer = None
        try:
            if message.id is None:
                await self._upstream.tell(message, headers)
            else:
                headers |= await self._tool_headers.of(message)
                answer = await self._upstream.ask(message, headers, partial(self._pass_notice, message))
                self._learn(message, answer)
        except Failure as failure:
            self._client.log(f"{shorten(message.method, 64)}: {failure}")
            answer = None if message.id is None else failure.answer(message.id)
        self._open.pop(message.key).answer.set_result(answer)

    async def _pass_notice(self, request: Message, notice: Json) -> None:
        self._learn(request, notice)
        await self._client.send(notice)

    def _learn(self, request: Message, reply: Json) -> None:
        self._tool_headers.learn(request, reply)
        version = member(reply, "result").get("protocolVersion")
        if request.method == "initialize" and isinstance(version, str):
            self._agreed_version = version

    async def _deliver(self, answers: list[Answer], as_batch: bool) -> None:
        if given := [answer for answer in await asyncio.gather(*answers) if answer]:
            await self._client.send(given if as_batch else given[0])

    def _abandon(self, key: object, failure: Failure | None) -> None:
        if exchange := self._open.pop(key, None):
            exchange.task.cancel()
            request_id = exchange.message.id
            exchange.answer.set_result(
                failure.answer(request_id) if failure and request_id is not None else None
            )

    async def _finish(self) -> None:
        """Requests that were piped in still get their answers, but nothing holds the exit for long."""
        for key, exchange in list(self._open.items()):
            if exchange.message.method == "subscriptions/listen":
                self._abandon(key, None)
        await self._wait_for_deliveries()
        for key in list(self._open):
            self._abandon(key, Failure(f"The input ended before the answer. {MAY_HAVE_RUN}", "input_ended"))
        await self._wait_for_deliveries()
        for delivery in self._deliveries:
            delivery.cancel()

    async def _wait_for_deliveries(self) -> None:
        if self._deliveries:
            await asyncio.wait(self._deliveries, timeout=LAST_ANSWERS_SECS)


def _unreadable(line: Line) -> Failure:
    if line.too_long:
        cause = f"The message is larger than the limit of {MAX_LINE_BYTES} bytes."
        return Failure(f"{cause} {NOT_SENT}", "too_large", INVALID_REQUEST)
    return Failure(
        f"This line is not a JSON message, or is nested over {MAX_DEPTH} deep.", "invalid_json", PARSE_ERROR
    )


def _ready(value: Json | None) -> Answer:
    answer = Answer()
    answer.set_result(value)
    return answer
