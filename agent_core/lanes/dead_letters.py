"""Failed jobs, kept for the operator to list, retry or drop."""

import asyncio
import secrets

from agent_core.errors import NotFound
from agent_core.lanes.jobs import Job, pair_up
from agent_core.lanes.shards import Shards
from agent_core.store.keys import Key
from agent_core.store.scripts import Script

NEWEST = Script(__package__, "dead_letters")
REQUEUE = Script(__package__, "requeue", "queue")
UNKNOWN = "No dead letter has that id. `laneway dead-letters list` shows the ids."


class DeadLetters:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def newest(self, limit: int) -> list[Job]:
        shards = await asyncio.gather(
            *(self._shards.run(NEWEST, slot, limit=limit) for slot in self._shards.slots)
        )
        jobs = [Job.parse(job_id, pair_up(fields)) for shard in shards for job_id, fields in shard if fields]
        return sorted(jobs, key=lambda job: job.ended_at_ms, reverse=True)[:limit]

    async def retry(self, job_id: str) -> None:
        slot = self._shards.of_job(job_id)
        if not (slot and await self._shards.run(REQUEUE, slot, job=job_id, request=secrets.token_hex(8))):
            raise NotFound(UNKNOWN)

    async def drop(self, job_id: str) -> None:
        """The sender can still read the failure until the turn expires."""
        if (slot := self._shards.of_job(job_id)) is None:
            raise NotFound(UNKNOWN)
        if await self._shards.store.call(lambda client: client.zrem(slot.key(Key.DEAD), job_id)) == 0:
            raise NotFound(UNKNOWN)
