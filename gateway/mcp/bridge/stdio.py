"""The client's side: lines in and lines out."""

import asyncio
import os
import select
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from gateway.mcp.bridge.messages import END_BYTES, encode

T = TypeVar("T")
MAX_LINE_BYTES = 4 * 1024 * 1024
READ_BYTES = 256 * 1024
STDIN, STDOUT, STDERR = 0, 1, 2


class ClientGone(Exception):
    pass


@dataclass(frozen=True)
class Line:
    """Of a line that is too long, only the two ends are kept."""

    data: bytes
    too_long: bool


class Stdio:
    def __init__(self) -> None:
        self._reader = _Blocking()
        self._writer = _Blocking()

    async def lines(self) -> AsyncIterator[Line]:
        """Blank ones are skipped."""
        line, too_long = bytearray(), False
        while read := await self._reader.call(_read):
            for number, part in enumerate(read.split(b"\n")):
                if number:
                    if line.strip():
                        yield Line(bytes(line), too_long)
                    line, too_long = bytearray(), False
                line += part
                if len(line) > MAX_LINE_BYTES:
                    del line[END_BYTES:-END_BYTES]
                    too_long = True
        if line.strip():
            yield Line(bytes(line), too_long)

    async def send(self, message: object) -> None:
        """Waits until the client has taken it, so a slow client slows the gateway's stream."""
        try:
            await self._writer.call(partial(_write, STDOUT, encode(message) + b"\n"))
        except OSError:
            raise ClientGone from None

    def log(self, text: str) -> None:
        """A client may never read this stream, so a line that it has no room for is dropped."""
        printable = "".join(character if character.isprintable() else " " for character in text)
        with suppress(OSError):
            if select.select([], [STDERR], [], 0)[1]:
                os.write(STDERR, printable.encode()[: select.PIPE_BUF - 1] + b"\n")


class _Blocking:
    """Runs calls in order on a thread that, unlike an executor's, cannot hold up the exit.

    The event loop cannot watch these streams itself, since they may be plain files.
    """

    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        Thread(target=self._work, daemon=True).start()

    async def call(self, function: Callable[[], T]) -> T:
        outcome: Future[T] = Future()
        self._calls.put((function, outcome))
        return await asyncio.wrap_future(outcome)

    def _work(self) -> None:
        while True:
            function, outcome = self._calls.get()
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(function())
                except OSError as error:
                    outcome.set_exception(error)


def _read() -> bytes:
    # A socket whose client has died is reset, where a pipe just ends.
    with suppress(OSError):
        while True:
            try:
                return os.read(STDIN, READ_BYTES)
            except BlockingIOError:
                # The mode is shared with whoever else holds the stream, so it is not ours to change.
                select.select([STDIN], [], [])
    return b""


def _write(descriptor: int, data: bytes) -> None:
    unwritten = memoryview(data)
    while unwritten:
        try:
            unwritten = unwritten[os.write(descriptor, unwritten) :]
        except BlockingIOError:
            select.select([], [descriptor], [])
