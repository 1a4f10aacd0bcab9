"""The senders' side of the lanes: accept a job, look at it, stop it."""

from dataclasses import dataclass
from functools import partial
from typing import cast

import orjson

from agent_core.errors import KeyReused, LanewayError, NotFound, QueueFull
from agent_core.lanes.backlog import Backlog
from agent_core.lanes.claims import parse_claim
from agent_core.lanes.jobs import STATUS_OF_LAST_FRAME, Claim, Job, NewJob, QueueMode, Status, pair_up
from agent_core.lanes.pools import Pools
from agent_core.lanes.settings import LaneSettings
from agent_core.lanes.shards import Shards
from agent_core.lanes.specs import seen_name, sequels, spec_of
from agent_core.store.keys import Key
from agent_core.store.scripts import Script
from agent_core.store.store import outlast_outage
from agent_core.text import Json, to_json

_ACCEPT_FILES = ("accept", "frames", "queue", "ending", "starting")
ACCEPT = Script(__package__, *_ACCEPT_FILES)
ACCEPT_WHEN_FULL = Script(__package__, *_ACCEPT_FILES, flags="allow-oom")
STOP = Script(__package__, "stop", "frames", "queue", "ending")
PEEK = Script(__package__, "peek")
CONFIRM = Script(__package__, "confirm")
FORGET = Script(__package__, "forget")
LATEST = Script(__package__, "latest")


@dataclass(frozen=True)
class Receipt:
    """`repeat`: its key was known. `joined`: so it made no new work. Its frames come after `position`."""

    job_id: str
    lane: str
    status: Status
    result: Json | None
    repeat: bool
    joined: bool
    position: int


@dataclass(frozen=True)
class LaneState:
    """`mode` is the one that the asking speaker has chosen.

    The first job `asks` for an approval, or waits for its `descendants`, or for a worker of `pool`.
    It or one of those descendants may wait for the `absent_pool` to have a worker.
    """

    first_job: str | None
    first_speaker: str | None
    mode: QueueMode | None
    running: bool
    parked: bool
    waiting: int
    messages: int
    position: int
    asks: bool
    descendants: list[str]
    pool: str | None
    absent_pool: str | None

    @property
    def awaited(self) -> str | None:
        """What holds the first job up, in words."""
        if self.running:
            return None
        if self.asks:
            return "an approval"
        if self.absent_pool:
            return f"the pool {self.absent_pool}, which has no worker up"
        if self.parked and self.descendants:
            return "a sub-agent" if len(self.descendants) == 1 else f"{len(self.descendants)} sub-agents"
        return self.pool and f"a worker of the pool {self.pool}"


class Lanes:
    def __init__(self, shards: Shards, settings: LaneSettings) -> None:
        self._shards = shards
        self.backlog = Backlog(shards)
        self.pools = Pools(shards, settings)

    async def accept(
        self,
        job: NewJob,
        fence: str | None = None,
        refusal: LanewayError | None = None,
        *,
        capped: bool = False,
        script: Script = ACCEPT,
    ) -> tuple[Receipt, Claim | None]:
        """With `fence`, a free lane is claimed too. `refusal` is raised unless the job joins its twin.

        New work from outside is `capped` by the backlog.
        """
        if refusal and not job.dedupe:
            raise refusal
        offer = partial(
            self._shards.run,
            script,
            self._shards.of_lane(job.lane),
            replicated=True,
            new=spec_of(job, self._shards),
            accepted=to_json({"type": "accepted", "id": job.dedupe and job.dedupe.key}),
            result=job.result and to_json(job.result),
            status=job.result and STATUS_OF_LAST_FRAME[job.result["type"]],
            stops=job.stops,
            chooses=job.chooses,
            sequels=sequels(job.lane, job.then, self._shards),
            join_only=refusal is not None,
            fence=fence,
        )
        verdict, *details = await offer(shares=self.backlog.shares if capped else None)
        if verdict == "crowded":
            await self.backlog.make_room(job.owner.name, *details)
            verdict, *details = await offer()
        if refusal and verdict == "refused":
            raise refusal
        if verdict == "conflict":
            raise KeyReused("This idempotency key was first used with a different message.")
        if verdict == "stray":
            raise NotFound("The rest of this job's bundle is not in the lane.")
        if verdict == "full":
            most = job.max_queued or self._shards.settings.max_queued
            raise QueueFull(f"This session already has {most} messages waiting.", retry_after=5)
        job_id, status, result, position, briefing = details
        receipt = Receipt(
            job_id=job_id,
            lane=job.lane,
            status=Status(status),
            result=result and orjson.loads(result),
            repeat=verdict != "new",
            joined=verdict == "joined",
            position=position,
        )
        return receipt, parse_claim(briefing, fence) if fence and briefing else None

    async def accept_sequel(self, job: NewJob) -> None:
        """For what follows from accepted work, which no outage and no full Redis may turn away."""
        await outlast_outage(lambda: self.accept(job, script=ACCEPT_WHEN_FULL))

    async def find(self, job_id: str) -> Job | None:
        if (slot := self._shards.of_job(job_id)) is None:
            return None
        fields = await self._shards.store.call(lambda client: client.hgetall(slot.key(Key.JOB, job_id)))
        job = Job.parse(job_id, cast(dict[str, str], fields)) if fields else None
        if job and job.result and self._shards.store.wait_for_replicas:
            confirmed = pair_up(await self._shards.run(CONFIRM, slot, replicated=True, job=job_id))
            return Job.parse(job_id, confirmed) if confirmed else None
        return job

    async def rejoin(self, lane: str, job_id: str) -> Receipt:
        """For following a job from now on. Whatever is read of it after this call is not missed."""
        position = (await self.peek(lane)).position
        if (job := await self.find(job_id)) is None:
            raise NotFound("That turn has expired.")
        return Receipt(job.id, lane, job.status, job.result, repeat=True, joined=True, position=position)

    async def queued(self, lane: str) -> list[str]:
        """The ids of the jobs that have not ended, in order."""
        queue = self._shards.of_lane(lane).key(Key.QUEUE, lane)
        return list(map(str, await self._shards.store.call(lambda client: client.lrange(queue, 0, -1))))

    async def latest(self, lane: str) -> str | None:
        """The id of the last job in the queue, or else of the last to have ended."""
        job_id: str | None = await self._shards.run(LATEST, self._shards.of_lane(lane), lane=lane)
        return job_id

    async def forget(self, lane: str, key: str, job_id: str) -> None:
        """Frees that job's dedupe key, so that the next job with it is a new one."""
        await self._shards.run(FORGET, self._shards.of_lane(lane), seen=seen_name(lane, key), job=job_id)

    async def stop(self, lane: str, job_id: str) -> None:
        await self._shards.run(STOP, self._shards.of_lane(lane), job=job_id)

    async def peek(self, lane: str, speaker: str = "", *, replicated: bool = False) -> LaneState:
        (
            first,
            first_speaker,
            mode,
            queued,
            held,
            parked,
            messages,
            position,
            asks,
            *awaited,
        ) = await self._shards.run(
            PEEK, self._shards.of_lane(lane), replicated=replicated, lane=lane, speaker=speaker
        )
        chosen = QueueMode(mode) if mode else None
        waiting, asks = queued - held - parked, bool(parked and asks)
        return LaneState(
            first,
            first_speaker,
            chosen,
            bool(held),
            bool(parked),
            waiting,
            messages,
            position,
            asks,
            *awaited,
        )
