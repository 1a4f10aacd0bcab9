"""Failed jobs, kept for the operator to list, retry or drop."""

import asyncio
import secrets
from datetime import UTC, datetime
from heapq import nlargest

from agent_core.errors import NotFound
from agent_core.lanes.jobs import Job, pair_up
from agent_core.lanes.shards import Shards
from agent_core.store.keys import Key
from agent_core.store.scanning import ask_each
from agent_core.store.scripts import Script
from agent_core.text import Json

NEWEST = Script(__package__, "dead_letters")
REQUEUE = Script(__package__, "requeue", "queue")
UNKNOWN = "No dead letter has that id. `laneway dead-letters list` shows the ids."


def row_of(job: Job) -> Json:
    assert job.result
    return {
        "id": job.id,
        "kind": job.kind,
        "principal": job.owner,
        "lane": job.lane,
        "failed_at": datetime.fromtimestamp(job.ended_at_ms // 1000, UTC).isoformat(),
        "code": job.result["code"].lower(),
        "cause": job.cause or job.result["message"],
    }


class DeadLetters:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def newest(self, limit: int) -> list[Job]:
        shards = await asyncio.gather(
            *(self._shards.run(NEWEST, slot, limit=limit) for slot in self._shards.slots)
        )
        expiries = {
            slot.key(Key.JOB, job_id): float(expires_at)
            for slot, shard in zip(self._shards.slots, shards, strict=True)
            for job_id, expires_at in pair_up(shard).items()
        }
        # Only those that are shown are read, since each holds a whole message.
        keys = nlargest(limit, expiries, key=expiries.__getitem__)
        stored = ask_each(self._shards.store, keys, lambda ask, key: ask.hgetall(key))
        jobs = [Job.parse(key.rpartition(":")[2], fields) async for key, fields in stored if fields]
        failed = (job for job in jobs if job.result)
        return sorted(failed, key=lambda job: job.ended_at_ms, reverse=True)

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
