"""The one door to Redis: every call has a deadline, and every outage is a StoreUnavailable."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import orjson
from redis import exceptions as redis_errors
from redis.asyncio import RedisCluster

from agent_core.errors import StoreFull, StoreUnavailable
from agent_core.store.client import Client, close_client, database_of, make_client
from agent_core.store.keys import Channel, Slot, channel_prefix
from agent_core.store.scripts import Script

T = TypeVar("T")
DEADLINE_SECS = 2.5
RETRY_SECS = 0.2
MAX_CONNECTIONS = 32
REDIS_ERRORS = (redis_errors.RedisError, redis_errors.RedisClusterException, OSError)


class Store:
    def __init__(self, url: str) -> None:
        self.client = make_client(url)
        self._channel_prefix = channel_prefix(database_of(self.client))
        # redis-py's pools raise when they are full; this makes callers wait their turn.
        self._connections = asyncio.Semaphore(MAX_CONNECTIONS)

    def channel(self, kind: Channel, name: str = "") -> str:
        return f"{self._channel_prefix}{kind}:{name}"

    async def call(self, command: Callable[[Client], Awaitable[T]]) -> T:
        try:
            async with asyncio.timeout(DEADLINE_SECS), self._connections:
                return await command(self.client)
        except redis_errors.OutOfMemoryError as error:
            raise StoreFull("Redis is out of memory.", retry_after=30) from error
        except (*REDIS_ERRORS, AttributeError) as error:
            if self._is_our_fault(error):
                raise
            raise StoreUnavailable("Redis is not answering. Try again shortly.", retry_after=2) from error

    async def run(self, script: Script, slot: Slot, **args: object) -> Any:
        """The script sees `args` as a table, less those that are None."""
        table = orjson.dumps({name: value for name, value in args.items() if value is not None})
        # Neither declared key exists: the prefix routes the call and names the real keys. With two
        # missing keys, Cluster refuses the whole script while the slot's keys are split over two nodes.
        arguments = (2, slot.prefix, slot.prefix + "-", table, self._channel_prefix)

        async def evaluate(client: Client) -> Any:
            try:
                return await client.evalsha(script.sha, *arguments)
            except redis_errors.NoScriptError:
                return await client.eval(script.source, *arguments)

        return await self.call(evaluate)

    async def ping(self) -> None:
        await self.call(lambda client: client.ping())

    async def close(self) -> None:
        await close_client(self.client)

    def _is_our_fault(self, error: Exception) -> bool:
        """A bug must show as one, and not be retried as an outage."""
        if isinstance(error, AttributeError):
            # redis-py 8.2 raises it when a moving slot redirects to a node that it has not met.
            return not isinstance(self.client, RedisCluster)
        return isinstance(error, redis_errors.DataError) or "user_script" in str(error)


async def outlast_outage(attempt: Callable[[], Awaitable[T]]) -> T:
    """Repeat a call that is safe to repeat until Redis answers. The caller's cancellation bounds it."""
    while True:
        try:
            return await attempt()
        except StoreUnavailable:
            await asyncio.sleep(RETRY_SECS)
