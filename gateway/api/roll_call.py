"""Keeps this replica in `laneway nodes` and the charts, and watches pools and the lists of holders."""

import asyncio
import time
from contextlib import suppress
from importlib.metadata import version

from agent_core.errors import StoreUnavailable
from agent_core.overview.recorder import Recorder
from agent_core.store.nodes import Node, this_replica
from agent_core.upkeep.census import keep_holders_true
from gateway.api.edge import Edge
from gateway.api.pool_watch import PoolWatch

REPORT_SECS = 1


class RollCall:
    def __init__(self, edge: Edge, role: str, url: str) -> None:
        self._edge = edge
        self._role = role
        self._url = None if role == "worker" else url
        self._version = version("laneway")
        self._nodes = edge.runtime.services.nodes
        self._recorder = Recorder(edge.runtime.services.store, edge.runtime.metrics.tally)

    async def report(self) -> None:
        edge = self._edge
        node = Node(
            replica=this_replica(),
            role=self._role,
            version=self._version,
            state="draining" if edge.vitals.draining else "serving",
            turns=edge.runtime.runner.running,
            capacity=edge.runtime.worker.capacity,
            open_calls=edge.call_caps.open,
            uptime_secs=int(time.monotonic() - edge.vitals.started),
            pools=[] if self._role == "edge" else edge.runtime.worker.pools,
            model=edge.runtime.model.name if edge.runtime.model else "",
            tunnel_url=edge.address.url if edge.address.by_tunnel else None,
            url=self._url,
            settings_version=edge.in_force.version or None,
            settings_fault=edge.in_force.fault,
        )
        with suppress(StoreUnavailable):
            await self._nodes.report(node)

    async def keep_reporting(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(PoolWatch(self._edge.runtime).keep_watching())
            group.create_task(self._recorder.keep_flushing())
            group.create_task(keep_holders_true(self._edge.runtime.services.store))
            while True:
                await asyncio.sleep(REPORT_SECS)
                await self.report()

    async def leave(self) -> None:
        if self._edge.vitals.redis_up:
            await self._recorder.aclose()
            with suppress(StoreUnavailable):
                await self._nodes.leave(this_replica())
