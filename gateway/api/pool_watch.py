"""Shows which pools have no worker: to the senders who wait for one, in the log and in the metrics."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace

import structlog

from agent_core.errors import StoreUnavailable
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import DEFAULT_POOL, Dedupe, Job, NewJob
from agent_core.runtime import Runtime
from agent_core.turn.replying import notice

WATCH_SECS = 1
# Where the config names no pool, turns may still wait for one that it used to name.
IDLE_WATCH_SECS = 30
# Several sub-agents of one turn may wait, and a pool may come and go.
TELL_ONCE_SECS = 600
log = structlog.get_logger()


class PoolWatch:
    def __init__(self, runtime: Runtime) -> None:
        self._services = runtime.services
        self._metrics = runtime.metrics
        self._runtime = runtime
        self._pools = {DEFAULT_POOL, *runtime.worker.pools}
        self._missed: set[str] = set()

    async def keep_watching(self) -> None:
        due = 0.0
        while True:
            self._pools.update(each.profile.pool for each in self._runtime.chat.agents)
            if len(self._pools) > 1 or time.monotonic() >= due:
                with suppress(StoreUnavailable):
                    await self._watch()
                due = time.monotonic() + IDLE_WATCH_SECS
            await asyncio.sleep(WATCH_SECS)

    async def _watch(self) -> None:
        workers = await self._services.nodes.workers()
        waiting = await self._services.lanes.pools.look_after(workers, _notices)
        self._pools.update(waiting)
        for pool in self._pools:
            self._metrics.pool_workers.labels(pool).set(workers[pool])
            self._metrics.pool_queue_depth.labels(pool).set(waiting[pool])
        missed = waiting.keys() - workers.keys()
        for pool in missed - self._missed:
            log.warning("pool_has_no_worker", pool=pool, fix=f"Start `laneway serve --pool {pool}`.")
        self._missed = missed


def _notices(job: Job, message: str) -> list[NewJob]:
    """A hook's chat is sent only the answer."""
    if "hook" in job.payload:
        return []
    notices = notice(job.payload, Principal(job.owner, Role.MEMBER), f"{message} /stop gives up.")
    return [replace(each, dedupe=Dedupe(f"{job.top} {message}", None, TELL_ONCE_SECS)) for each in notices]
