"""The names of the store's keys, from one scan, and pipelined commands on them."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from itertools import chain
from typing import Any

from agent_core.backup.kinds import kind_of, pattern
from agent_core.store.keys import Key
from agent_core.store.scanning import ask_each, scan
from agent_core.store.store import Store


class Keyspace:
    def __init__(self, store: Store, by_kind: dict[str, set[str]]) -> None:
        self.store = store
        self._by_kind = by_kind

    @classmethod
    async def of(cls, store: Store, without: frozenset[Key] = frozenset()) -> "Keyspace":
        by_kind = defaultdict[str, set[str]](set)
        async for key in scan(store, pattern()):
            if (kind := kind_of(key)) not in without:
                by_kind[kind].add(key)
        return cls(store, by_kind)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self._by_kind.values())

    def named(self, *kinds: Key) -> list[str]:
        return [key for kind in kinds for key in self._by_kind.get(kind, ())]

    async def read(self, kind: Key, command: Callable[[Any, str], object]) -> AsyncIterator[tuple[str, Any]]:
        """Without the keys that have gone since the scan."""
        async for key, reply in ask_each(self.store, self.named(kind), command):
            if reply:
                yield key, reply


async def sum_over(store: Store, keys: Sequence[str], command: Callable[[Any, str], object]) -> int:
    return sum([int(reply or 0) async for _, reply in ask_each(store, keys, command)])


async def unlink(store: Store, keys: Sequence[str]) -> None:
    # On Cluster, a pipeline's own `unlink` is a coroutine, and would queue nothing.
    await sum_over(store, keys, lambda pipeline, key: pipeline.execute_command("UNLINK", key))
