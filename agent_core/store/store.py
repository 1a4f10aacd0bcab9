"""The one door to Redis: every call has a deadline, and every outage is a StoreUnavailable."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import orjson
from redis import exceptions as redis_errors
from redis.asyncio import RedisCluster

from agent_core.errors import StoreFull, StoreUnavailable
from agent_core.store.batches import Batches
from agent_core.store.client import Client, borrow_connection, close_client, database_of, make_client, node_of
from agent_core.store.keys import IDENTITY, Channel, Slot, channel_prefix
from agent_core.store.scripts import Script
from agent_core.tasks import Tasks

T = TypeVar("T")
PROBE = Script(__package__, "probe")
DEADLINE_SECS = 2.5
RETRY_SECS = 0.2
MAX_CONNECTIONS = 32
REDIS_ERRORS = (redis_errors.RedisError, redis_errors.RedisClusterException, OSError)
DETOURS = (
    OSError,
    redis_errors.ConnectionError,
    redis_errors.TimeoutError,
    redis_errors.NoScriptError,
    redis_errors.AskError,
    redis_errors.TryAgainError,
    redis_errors.ClusterError,
    redis_errors.RedisClusterException,
)


class Store:
    def __init__(self, url: str, wait_for_replicas: int = 0) -> None:
        self.client = make_client(url)
        self.wait_for_replicas = wait_for_replicas
        self._batches: dict[tuple[str, int], Batches] = {}
        self._senders = Tasks()
        self._channel_prefix = channel_prefix(database_of(self.client))
        # redis-py's pools raise when they are full; this makes callers wait their turn.
        self._connections = asyncio.Semaphore(MAX_CONNECTIONS)

    def channel(self, kind: Channel, name: str = "") -> str:
        return f"{self._channel_prefix}{kind}:{name}"

    async def call(self, command: Callable[[Client], Awaitable[T]]) -> T:
        with self._naming_outages():
            return await self._alone(command, _deadline())

    async def run(self, script: Script, slot: Slot, *, replicated: bool = False, **args: object) -> Any:
        """The script sees `args` as a table, less those that are None.

        If `replicated`, it returns only once `wait_for_replicas` replicas hold all that it wrote or read.
        """
        replicas = self.wait_for_replicas if replicated else 0
        args["replicated"] = replicas or None
        table = orjson.dumps({name: value for name, value in args.items() if value is not None})
        # Neither declared key exists: the prefix routes the call and names the real keys. With two
        # missing keys, Cluster refuses the whole script while the slot's keys are split over two nodes.
        arguments = (2, slot.prefix, slot.prefix + "-", table, self._channel_prefix)
        deadline = _deadline()
        with self._naming_outages():
            while True:
                with suppress(*DETOURS):
                    return await self._batches_for(slot, replicas).ask(
                        (b"EVALSHA", script.sha, *arguments), deadline
                    )
                # Alone, the client reconnects, follows a moved slot or loads the script.
                result = await self._alone(partial(_load_and_evaluate, script, arguments), deadline)
                if not replicas:
                    return result

    def _batches_for(self, slot: Slot, replicas: int) -> Batches:
        """Apart for each node, and for calls that wait for replicas, so that neither holds up the rest."""
        node = node_of(self.client, slot.prefix)
        if (node, replicas) not in self._batches:
            borrow = partial(borrow_connection, self.client, node)
            self._batches[node, replicas] = Batches(borrow, replicas, self._senders)
        return self._batches[node, replicas]

    async def _alone(self, command: Callable[[Client], Awaitable[T]], deadline: float) -> T:
        async with asyncio.timeout_at(deadline), self._connections:
            return await command(self.client)

    @contextmanager
    def _naming_outages(self) -> Iterator[None]:
        try:
            yield
        except redis_errors.OutOfMemoryError as error:
            raise StoreFull("Redis is out of memory.", retry_after=30) from error
        except (*REDIS_ERRORS, AttributeError) as error:
            if self._is_our_fault(error):
                raise
            raise StoreUnavailable("Redis is not answering. Try again shortly.", retry_after=2) from error

    async def ping(self) -> None:
        await self.call(lambda client: client.ping())

    async def probe(self) -> None:
        """Raises unless Redis would take a write."""
        await self.run(PROBE, IDENTITY)

    async def close(self) -> None:
        await self._senders.cancel()
        await close_client(self.client)

    def _is_our_fault(self, error: Exception) -> bool:
        """A bug must show as one, and not be retried as an outage."""
        if isinstance(error, AttributeError):
            # redis-py 8.2 raises it when a moving slot redirects to a node that it has not met.
            return not isinstance(self.client, RedisCluster)
        return isinstance(error, redis_errors.DataError) or "user_script" in str(error)


def _deadline() -> float:
    return asyncio.get_running_loop().time() + DEADLINE_SECS


async def _load_and_evaluate(script: Script, arguments: tuple[Any, ...], client: Client) -> Any:
    try:
        return await client.evalsha(script.sha, *arguments)
    except redis_errors.NoScriptError:
        return await client.eval(script.source, *arguments)


async def outlast_outage(attempt: Callable[[], Awaitable[T]]) -> T:
    """Repeat a call that is safe to repeat until Redis answers. The caller's cancellation bounds it."""
    while True:
        try:
            return await attempt()
        except StoreUnavailable:
            await asyncio.sleep(RETRY_SECS)
