"""Writes a backup's records into a store, in pipelines of bounded size."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from agent_core.backup.file import Record, to_bytes
from agent_core.backup.servers import Servers
from agent_core.store.batches import Command
from agent_core.store.client import Client, node_of

RECORDS_IN_A_BATCH = 1000
CHARS_IN_A_BATCH = 2_000_000
ADDING = {"string": b"SET", "list": b"RPUSH", "set": b"SADD", "hash": b"HSET", "zset": b"ZADD"}


def batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch: list[Record] = []
    chars = 0
    for record in records:
        batch.append(record)
        chars += sum(map(len, record["values"]))
        if len(batch) >= RECORDS_IN_A_BATCH or chars >= CHARS_IN_A_BATCH:
            yield batch
            batch, chars = [], 0
    yield batch


async def load(client: Client, servers: Servers, batch: list[Record]) -> None:
    by_node: dict[str, list[Command]] = defaultdict(list)
    for record in batch:
        by_node[node_of(client, record["key"])].extend(_commands(record))
    for node, commands in by_node.items():
        await servers.by_name[node].ask(*commands)


def _commands(record: Record) -> Iterator[Command]:
    key, values = to_bytes(record["key"]), list(map(to_bytes, record["values"]))
    if record["type"] == "zset":
        # ZADD takes the score before its member.
        values.reverse()
    yield (ADDING[record["type"]], key, *values)
    if "expires_at" in record:
        # A time in the past deletes the key, by the clock of the server that would have expired it.
        yield (b"PEXPIREAT", key, record["expires_at"])
