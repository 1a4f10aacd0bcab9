"""What one channel's replicas must tell each other, such as a rate limit or where a listener had got to."""

import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import orjson

from agent_core.errors import StoreUnavailable
from agent_core.lanes.shards import Shards
from agent_core.store.client import Client
from agent_core.store.keys import Key, address
from agent_core.text import Json, to_json
from gateway.channels.errors import NotSent


class Board:
    """Entries expire, and are in no person's export or erasure, so they hold nobody's words."""

    def __init__(self, shards: Shards, channel: str, account: str) -> None:
        self._shards = shards
        self._whose = (channel, account)

    async def post(self, name: str, secs: float, value: Json | None = None) -> None:
        """Lost if Redis is away, since it may follow a send that must not look as if it had failed."""
        key = self._key(name)
        with suppress(NotSent):
            await self._call(lambda client: client.set(key, to_json(value or {}), px=_ms(secs)))

    async def claim(self, name: str, secs: float, value: Json) -> Json:
        """Posts `value` unless there is such an entry. Gives the one that stands."""
        key, text = self._key(name), to_json(value)
        earlier = await self._call(lambda client: client.set(key, text, px=_ms(secs), nx=True, get=True))
        return orjson.loads(earlier) if earlier else value

    async def count(self, name: str, secs: float) -> int:
        """Adds one to a count, which lasts `secs` from its first."""
        key = self._key(name)
        await self._call(lambda client: client.set(key, 0, px=_ms(secs), nx=True))
        count: int = await self._call(lambda client: client.incr(key))
        if count == 1:
            # It may have expired between those two calls.
            await self._call(lambda client: client.pexpire(key, _ms(secs), nx=True))
        return count

    async def read(self, name: str) -> Json | None:
        key = self._key(name)
        stored = await self._call(lambda client: client.get(key))
        return orjson.loads(stored) if stored else None

    async def secs_left(self, name: str) -> float:
        """Zero if there is no such entry."""
        key = self._key(name)
        ms: int = await self._call(lambda client: client.pttl(key))
        return max(ms, 0) / 1000

    async def _call(self, command: Callable[[Client], Awaitable[Any]]) -> Any:
        try:
            return await self._shards.store.call(command)
        except StoreUnavailable as error:
            raise NotSent(error.message) from None

    def _key(self, name: str) -> str:
        entry = address(*self._whose, name)
        return self._shards.of_lane(entry).key(Key.BOARD, entry)


def _ms(secs: float) -> int:
    return max(1, math.ceil(secs * 1000))
