"""The lane in which a reader's notifications wait. Only the first has a timer, and none holds a worker."""

from agent_core.chats.notifications import lane_of
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Dedupe, NewJob
from agent_core.lanes.lease import Lease
from agent_core.lanes.settings import DAY_SECS
from agent_core.lanes.shards import Shards, beside
from agent_core.lanes.specs import spec_of
from agent_core.store.keys import Key
from agent_core.store.scripts import Script
from agent_core.text import Json

KIND = "held_notification"
NAME = "held"
CHANGED = "changed"
_FILES = [f"agent_core.lanes:{name}" for name in ("frames", "queue", "ending", "starting")]
HOLD = Script(__package__, "hold", *_FILES)
RECONSIDER = Script(__package__, "reconsider", "agent_core.lanes:queue")


def held_lane(reader: str) -> str:
    return beside(lane_of(reader), NAME)


class Held:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def count(self, reader: str) -> int:
        return int(await self._shards.store.call(lambda client: client.llen(self._queue(reader))))

    async def ids(self, reader: str) -> list[str]:
        jobs = await self._shards.store.call(lambda client: client.lrange(self._queue(reader), 0, -1))
        return list(map(str, jobs))

    async def add(self, lease: Lease, owner: Principal, payload: Json, most: int) -> bool:
        """False if there are `most` already."""
        lane, once = held_lane(payload["reader"]), Dedupe(lease.job.id, None, DAY_SECS)
        verdict: str = await self._shards.run(
            HOLD,
            self._shards.of_lane(lane),
            lane=lease.job.lane,
            job=lease.job.id,
            fence=lease.claim.fence,
            new=spec_of(NewJob(lane, KIND, owner, payload, once, max_queued=most), self._shards),
        )
        if verdict == "lost":
            lease.heed("lost")
            raise lease.interruption.result()
        return verdict == "held"

    async def reconsider(self, reader: str) -> None:
        lane = held_lane(reader)
        await self._shards.run(RECONSIDER, self._shards.of_lane(lane), lane=lane, signal=CHANGED)

    async def take_signal(self, lease: Lease) -> None:
        """Before the preferences are read, so that a later change leaves a new one."""
        if lease.signal(CHANGED):
            journal = self._shards.of_lane(lease.job.lane).key(Key.JOURNAL, lease.job.id)
            await self._shards.store.call(lambda client: client.hdel(journal, f"signal:{CHANGED}"))

    def _queue(self, reader: str) -> str:
        lane = held_lane(reader)
        return self._shards.of_lane(lane).key(Key.QUEUE, lane)
