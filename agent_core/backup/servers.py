"""One connection to each master, for pipelines of raw bytes.

Unlike Store, it never reconnects, resends or follows a moved slot. A scan that went on after a
restart or a failover could miss keys, and a resent write would double a list.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import hiredis
import orjson
from redis.asyncio import RedisCluster
from redis.asyncio.connection import AbstractConnection

from agent_core.backup.errors import ServerFailed
from agent_core.backup.file import to_text
from agent_core.backup.kinds import KEY_NAME, TRACES, kind_of, pattern
from agent_core.store.batches import Command
from agent_core.store.client import borrow_connection
from agent_core.store.keys import Slot
from agent_core.store.scripts import Script
from agent_core.store.store import REDIS_ERRORS, Store
from agent_core.text import Json

DEADLINE_SECS = 30
KEYS_IN_A_SCAN = 500
CLUSTER_SLOTS = 16_384


class Server:
    def __init__(self, connection: AbstractConnection) -> None:
        self._connection = connection
        self._loaded: set[Script] = set()

    async def ask(self, *commands: Command) -> list[Any]:
        connection = self._connection
        # redis-py's asyncio client packs in Python, which would be a large part of the work.
        packed = b"".join(hiredis.pack_command(tuple(command)) for command in commands)  # type: ignore[arg-type]
        try:
            async with asyncio.timeout(DEADLINE_SECS):
                await connection.send_packed_command(packed)
                return [await connection.read_response(disable_decoding=True) for _ in commands]
        except REDIS_ERRORS as error:
            cause = str(error).rstrip(".") or "it did not answer in time"
            raise ServerFailed(f"Redis failed: {cause}.") from error

    async def run(self, script: Script, calls: Sequence[tuple[Slot, Json]]) -> list[Any]:
        """As `Store.run`, for scripts that publish nothing."""
        if script not in self._loaded:
            await self.ask(("SCRIPT", "LOAD", script.source))
            self._loaded.add(script)
        head = (b"EVALSHA", script.sha, b"2")
        return await self.ask(
            *((*head, slot.prefix, slot.prefix + "-", orjson.dumps(args)) for slot, args in calls)
        )

    async def scan(self, match: str) -> AsyncIterator[list[str]]:
        """Every key that exists throughout, at least once."""
        cursor = None
        while cursor != b"0":
            [(cursor, found)] = await self.ask(("SCAN", cursor or 0, "MATCH", match, "COUNT", KEYS_IN_A_SCAN))
            if keys := list(filter(KEY_NAME.fullmatch, map(to_text, found))):
                yield keys

    async def now_ms(self) -> int:
        [(secs, micros)] = await self.ask(("TIME",))
        return int(secs) * 1000 + int(micros) // 1000

    async def cluster_share(self) -> tuple[str, list[str]]:
        """Its epoch, which rises when it gains a slot, and its ranges of slots."""
        [nodes] = await self.ask(("CLUSTER", "NODES"))
        fields = next(line for line in to_text(nodes).splitlines() if "myself" in line).split()
        return fields[6], fields[8:]


class Servers:
    def __init__(self, by_name: dict[str, Server]) -> None:
        self.by_name = by_name
        self._layout: object = None

    async def scan(self, match: str) -> AsyncIterator[tuple[Server, list[str]]]:
        for server in self.by_name.values():
            async for keys in server.scan(match):
                yield server, keys

    async def hold_data(self) -> bool:
        async for _, keys in self.scan(pattern()):
            if any(kind_of(key) not in TRACES for key in keys):
                return True
        return False

    async def check_unmoved(self) -> None:
        """Raises if a Cluster has moved keys since the first check, for a scan may have missed them."""
        shares = [await server.cluster_share() for name, server in self.by_name.items() if name]
        spans = [span.split("-") for _, ranges in shares for span in ranges]
        # A slot on the move is listed in brackets.
        if shares and (
            self._layout not in (None, shares)
            or any(span[0].startswith("[") for span in spans)
            or sum(int(span[-1]) - int(span[0]) + 1 for span in spans) != CLUSTER_SLOTS
        ):
            raise ServerFailed("The Cluster is moving slots between its masters.")
        self._layout = shares


@asynccontextmanager
async def open_servers(store: Store) -> AsyncIterator[Servers]:
    client = store.client
    names = [node.name for node in client.get_primaries()] if isinstance(client, RedisCluster) else [""]
    async with AsyncExitStack() as stack:
        servers = Servers({})
        for name in names:
            borrowing = borrow_connection(client, name)
            connection = await store.call(lambda _: stack.enter_async_context(borrowing))  # noqa: B023
            # A failure leaves replies unread, which the next borrower must not get.
            stack.push_async_callback(connection.disconnect, nowait=True)
            servers.by_name[name] = Server(connection)
        await servers.check_unmoved()
        yield servers
