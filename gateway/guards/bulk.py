"""Keeps large requests within the bounds that were set for messages of 64 KiB."""

import asyncio
import math
from contextlib import AbstractAsyncContextManager, nullcontext
from weakref import WeakValueDictionary

from starlette.requests import Request

from agent_core.errors import Overloaded, QueueFull, TryLater
from agent_core.lanes.backlog import RETRY_AFTER_SECS, Backlog
from agent_core.turn.inbound import MAX_MESSAGE_BYTES
from gateway.guards.bodies import SMALL_BODY_BYTES, stated_size

READ_AT_ONCE = 4


def weight_of(size: int) -> int:
    """How many messages that many bytes count as."""
    return max(1, math.ceil(size / MAX_MESSAGE_BYTES))


class Bulk:
    def __init__(self, backlog: Backlog) -> None:
        self._backlog = backlog
        self._readers: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    def turn_to_read(self, principal: str, request: Request) -> AbstractAsyncContextManager[None]:
        """A principal's other large bodies stay in their sockets meanwhile."""
        if 0 < stated_size(request) <= SMALL_BODY_BYTES:
            return nullcontext()
        return self._readers.setdefault(principal, asyncio.Semaphore(READ_AT_ONCE))

    async def refusal(self, principal: str, weight: int) -> TryLater | None:
        """A heavy job finds the queues full as soon as they would be if all that wait were as heavy."""
        if weight == 1:
            return None
        tally = await self._backlog.count(principal)
        if tally.own * weight >= self._backlog.settings.max_queued_per_principal:
            return QueueFull(
                f"You have {tally.own} messages waiting, which leaves no room for one this large.",
                code="principal_queue_full",
                retry_after=RETRY_AFTER_SECS,
            )
        if tally.waiting * weight >= self._backlog.settings.max_queued_total:
            return Overloaded(
                "Too many messages are waiting for one this large.", retry_after=RETRY_AFTER_SECS
            )
        return None
