"""The replicas that use this store, as each last reported itself."""

import os
import socket
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from operator import itemgetter

import orjson

from agent_core.store.keys import IDENTITY
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.text import Json, to_json

NODES = Script(__package__, "nodes")
# One that has not reported for this long is taken for dead.
SILENCE_MS = 10_000
LATE_MS = 3000


@dataclass(frozen=True)
class Node:
    replica: str
    role: str
    version: str
    state: str
    turns: int
    capacity: int
    open_calls: int
    uptime_secs: int
    pools: list[str]
    model: str
    tunnel_url: str | None = None
    # Where it listens, if it takes callers.
    url: str | None = None
    settings_version: int | None = None
    settings_fault: str | None = None


def this_replica() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def is_here(replica: str) -> bool:
    return replica.rpartition(":")[0] == socket.gethostname()


def _with_pools(row: Json) -> Json:
    """An earlier release names none."""
    return row | {"pools": row.get("pools", ["default"])}


def workers_by_pool(rows: Iterable[Json]) -> Counter[str]:
    """Those that take work."""
    working = (row for row in rows if row["state"] == "serving" and row["capacity"])
    return Counter(pool for row in working for pool in row["pools"])


class Nodes:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def report(self, node: Node) -> None:
        await self._run(node.replica, to_json({key: v for key, v in vars(node).items() if v is not None}))

    async def leave(self, replica: str) -> None:
        await self._run(replica)

    async def living(self) -> list[Json]:
        """Plain rows, since a newer release may report more."""
        rows = [
            _with_pools(orjson.loads(report)) | ({"state": "silent"} if silent_ms > LATE_MS else {})
            for report, silent_ms in await self._run()
        ]
        for row in rows:
            row.pop("url", None)
        return sorted(rows, key=lambda row: row["replica"])

    async def urls_here(self) -> list[str]:
        """Those of this machine, where alone they mean something. The longest-running comes first."""
        rows = sorted(
            (orjson.loads(report) for report, _ in await self._run()), key=itemgetter("uptime_secs")
        )
        serving = (row for row in reversed(rows) if row["state"] == "serving" and is_here(row["replica"]))
        return [row["url"] for row in serving if "url" in row]

    async def tunnel_url(self) -> str | None:
        """The address of a running replica's tunnel, which no config holds."""
        serving = (row for row in await self.living() if row["state"] == "serving")
        return next(filter(None, (row.get("tunnel_url") for row in serving)), None)

    async def workers(self) -> Counter[str]:
        """How many take work, in each pool that has any."""
        return workers_by_pool(await self.living())

    async def _run(self, replica: str | None = None, report: str | None = None) -> list[tuple[str, int]]:
        living: list[tuple[str, int]] = await self._store.run(
            NODES, IDENTITY, silence_ms=SILENCE_MS, replica=replica, report=report
        )
        return living
