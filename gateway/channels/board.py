"""What one channel's replicas must tell each other, such as a rate limit or where a listener had got to."""

import math
from contextlib import suppress

import orjson

from agent_core.errors import StoreUnavailable
from agent_core.lanes.shards import Shards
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
        key, ms = self._key(name), max(1, math.ceil(secs * 1000))
        with suppress(StoreUnavailable):
            await self._shards.store.call(lambda client: client.set(key, to_json(value or {}), px=ms))

    async def read(self, name: str) -> Json | None:
        key = self._key(name)
        try:
            stored = await self._shards.store.call(lambda client: client.get(key))
        except StoreUnavailable as error:
            raise NotSent(error.message) from None
        return orjson.loads(stored) if stored else None

    async def secs_left(self, name: str) -> float:
        """Zero if there is no such entry."""
        key = self._key(name)
        try:
            ms: int = await self._shards.store.call(lambda client: client.pttl(key))
        except StoreUnavailable as error:
            raise NotSent(error.message) from None
        return max(ms, 0) / 1000

    def _key(self, name: str) -> str:
        entry = address(*self._whose, name)
        return self._shards.of_lane(entry).key(Key.BOARD, entry)
