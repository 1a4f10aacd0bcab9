"""Commands that are asked for at about the same time go to their server in one write.

That spares both sides most of a round trip's CPU, and Redis syncs its disk once for all of them.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, NamedTuple, cast

import hiredis
import structlog
from redis.asyncio.connection import AbstractConnection
from redis.exceptions import ResponseError

from agent_core.errors import NotReplicated
from agent_core.tasks import Tasks

Command = tuple[str | bytes | int, ...]
MAX_COMMANDS = 500
# A call may wait out the batch before it, and be sent twice, within its deadline.
REPLICATION_MS = 500
# Its own annotation allows only one argument.
_pack = cast(Callable[[Command], bytes], hiredis.pack_command)
log = structlog.get_logger()


class _Call(NamedTuple):
    command: Command
    deadline: float
    reply: asyncio.Future[Any]


class Batches:
    """One batch is on its way at a time. With `replicas`, it is answered once that many hold its writes."""

    def __init__(
        self,
        borrow: Callable[[], AbstractAsyncContextManager[AbstractConnection]],
        replicas: int,
        tasks: Tasks,
    ) -> None:
        self._borrow = borrow
        self._replicas = replicas
        self._tasks = tasks
        self._asked: deque[_Call] = deque()
        self._short = False
        self._sending = False

    def ask(self, command: Command, deadline: float) -> asyncio.Future[Any]:
        """A batch is given up at the first of its deadlines, which are by the event loop's clock."""
        reply = asyncio.get_running_loop().create_future()
        self._asked.append(_Call(command, deadline, reply))
        if not self._sending:
            self._sending = True
            self._tasks.spawn(self._send_all())
        return reply

    async def _send_all(self) -> None:
        try:
            while self._asked:
                taken = (self._asked.popleft() for _ in range(min(len(self._asked), MAX_COMMANDS)))
                if batch := [call for call in taken if not call.reply.cancelled()]:
                    await self._send(batch)
        finally:
            self._sending = False

    async def _send(self, batch: Sequence[_Call]) -> None:
        try:
            async with asyncio.timeout_at(min(call.deadline for call in batch)), self._borrow() as connection:
                answers = await self._exchange(connection, [call.command for call in batch])
        except Exception as error:  # noqa: BLE001 - each caller raises it
            answers = [error] * len(batch)
        for (_, _, reply), answer in zip(batch, answers, strict=True):
            if not reply.cancelled():
                (reply.set_exception if isinstance(answer, Exception) else reply.set_result)(answer)

    async def _exchange(self, connection: AbstractConnection, commands: list[Command]) -> list[Any]:
        # WAIT counts only the writes of its own connection.
        wait: list[Command] = [("WAIT", self._replicas, REPLICATION_MS)] if self._replicas else []
        await connection.send_packed_command(b"".join(map(_pack, [*commands, *wait])))
        answers: list[Any] = []
        for _ in commands:
            try:
                answers.append(await connection.read_response())
            except ResponseError as error:
                answers.append(error)
        holders = await connection.read_response() if wait else 0
        was_short, self._short = self._short, holders < self._replicas
        if self._short:
            if not was_short:
                log.error("redis_replicas_missing", confirmed=holders, wanted=self._replicas)
            return [
                answer if isinstance(answer, Exception) else NotReplicated(holders, self._replicas)
                for answer in answers
            ]
        return answers
