"""Questions and answers in both directions between the gateway and the browser's process, as JSON lines."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from typing import Any

import orjson

from agent_core.tasks import Tasks

MAX_LINE_BYTES = 16 * 1024 * 1024


class Link:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._numbers = count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}

    @classmethod
    async def over(cls, end: socket.socket) -> "Link":
        return cls(*await asyncio.open_unix_connection(sock=end, limit=MAX_LINE_BYTES))

    @property
    def is_open(self) -> bool:
        return not self._writer.is_closing()

    async def ask(self, question: object) -> Any:
        """Raises ConnectionError if the link ends first."""
        number = next(self._numbers)
        answer = self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            if not self.is_open:
                raise ConnectionResetError
            self._writer.write(orjson.dumps(["question", number, question]) + b"\n")
            return await answer
        finally:
            del self._waiting[number]

    async def serve(self, answer: Callable[[Any], Awaitable[object]]) -> None:
        """Until the other side ends, or this is cancelled."""

        async def reply(number: int, question: object) -> None:
            line = orjson.dumps(["answer", number, await answer(question)]) + b"\n"
            if self.is_open:
                self._writer.write(line)

        tasks = Tasks()
        try:
            with suppress(ConnectionError, ValueError):
                while line := await self._reader.readline():
                    kind, number, content = orjson.loads(line)
                    if kind == "question":
                        tasks.spawn(reply(number, content))
                    elif (waiting := self._waiting.get(number)) and not waiting.done():
                        waiting.set_result(content)
        finally:
            self._writer.close()
            for waiting in self._waiting.values():
                if not waiting.done():
                    waiting.set_exception(ConnectionResetError())
            await tasks.cancel()
