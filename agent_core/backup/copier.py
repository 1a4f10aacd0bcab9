"""Runs the reading scripts, and writes the keys that they return, whatever their type or size."""

import json
from collections.abc import AsyncIterator, Callable, Sequence

from agent_core.backup.errors import BackupFailed
from agent_core.backup.file import VALUES_IN_AN_ITEM, Record, Writer, to_text
from agent_core.backup.kinds import slot_of
from agent_core.backup.ledger import Ledger
from agent_core.backup.servers import Server
from agent_core.store.scripts import Script
from agent_core.text import Json

READ_KEYS = Script(__package__, "read_keys", "pages")
# Together these bound a pipeline's replies, and the time for which it holds Redis.
CALLS_IN_A_PIPELINE = 100
MAX_PIPELINED_BYTES = 65_536
Sieve = Callable[[str, list[str]], list[str]]


def _everything(key: str, values: list[str]) -> list[str]:
    return values


class Copier:
    def __init__(self, writer: Writer, ledger: Ledger) -> None:
        self.ledger = ledger
        self._writer = writer

    async def read(
        self, server: Server, script: Script, keys: Sequence[str], args_for: Callable[[str], Json]
    ) -> AsyncIterator[tuple[str, Json]]:
        """The script's reading for each key that has not been read yet."""
        unread = self.ledger.unread(keys)
        for start in range(0, len(unread), CALLS_IN_A_PIPELINE):
            some = unread[start : start + CALLS_IN_A_PIPELINE]
            calls = [(slot_of(key), args_for(key) | {"most_bytes": MAX_PIPELINED_BYTES}) for key in some]
            for key, reply in zip(some, await server.run(script, calls), strict=True):
                yield key, _parsed(reply) if reply else await _alone(server, script, key, args_for(key))

    async def copy(self, server: Server, keys: Sequence[str]) -> None:
        async for key, reading in self.read(server, READ_KEYS, keys, lambda key: {"keys": [key]}):
            await self.keep(server, key, reading)

    async def keep(self, server: Server, key: str, reading: Json, sieve: Sieve = _everything) -> None:
        """Writes the reading's pages, and the rest of each key that one page did not hold."""
        self.ledger.note(key, reading["at"])
        for first in reading["pages"]:
            if first["type"] not in VALUES_IN_AN_ITEM:
                raise BackupFailed(f"{first['key']} is a Redis {first['type']}, which a backup cannot carry.")
            if first.pop("whole_key", False) and first["key"] != key:
                self.ledger.note(first["key"], reading["at"])
            async for values in _all_values(server, first):
                if kept := sieve(first["key"], values):
                    record: Record = {"key": first["key"], "type": first["type"], "values": kept}
                    if "expires_at" in first:
                        record["expires_at"] = first["expires_at"]
                    self._writer.write(record)


async def _all_values(server: Server, first: Json) -> AsyncIterator[list[str]]:
    page = first
    yield page["values"]
    while "rest" in page:
        reading = await _alone(server, READ_KEYS, first["key"], {"keys": [first["key"]], **page["rest"]})
        if not reading["pages"] or (page := reading["pages"][0])["type"] != first["type"]:
            raise BackupFailed(f"{first['key']} was removed while it was being read. Run the backup again.")
        yield page["values"]


async def _alone(server: Server, script: Script, key: str, args: Json) -> Json:
    [reply] = await server.run(script, [(slot_of(key), args)])
    return _parsed(reply)


def _parsed(reply: bytes) -> Json:
    reading: Json = json.loads(to_text(reply))
    return reading
