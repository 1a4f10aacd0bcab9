"""Walks the store's keys, for the operator's commands. Never for a request's path."""

from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial
from typing import Any

from redis.asyncio import RedisCluster

from agent_core.store.client import Client
from agent_core.store.store import Store

KEYS_IN_A_STEP = 1000
KEYS_IN_A_PIPELINE = 200


async def scan(store: Store, match: str) -> AsyncIterator[str]:
    """Every key that stays on its server throughout, at least once. Each step has its own deadline."""
    for node in store.client.get_primaries() if isinstance(store.client, RedisCluster) else [None]:
        cursor = None
        while cursor != 0:
            cursor, keys = await store.call(partial(_step, node, cursor or 0, match))
            for key in keys:
                yield key


async def ask_each(
    store: Store, keys: Sequence[str], command: Callable[[Any, str], object]
) -> AsyncIterator[tuple[str, Any]]:
    """Each key with its reply. `command` puts one quick command for a key on a pipeline."""
    for start in range(0, len(keys), KEYS_IN_A_PIPELINE):
        some = keys[start : start + KEYS_IN_A_PIPELINE]
        for answered in zip(some, await store.call(partial(_pipelined, some, command)), strict=True):
            yield answered


async def _pipelined(keys: Sequence[str], command: Callable[[Any, str], object], client: Client) -> Any:
    async with client.pipeline(transaction=False) as pipeline:
        for key in keys:
            command(pipeline, key)
        return await pipeline.execute()


async def _step(node: Any, cursor: int, match: str, client: Client) -> tuple[int, list[str]]:
    on_node = {"target_nodes": node} if node else {}
    found: Any = await client.scan(cursor, match, KEYS_IN_A_STEP, **on_node)
    return (found[0][node.name] if node else found[0]), found[1]


async def count_keys(store: Store) -> int:
    on_all = {"target_nodes": RedisCluster.PRIMARIES} if isinstance(store.client, RedisCluster) else {}
    return int(await store.call(lambda client: client.dbsize(**on_all)))
