"""A person's jobs, and what those leave in the lanes."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote

import orjson

from agent_core.automation.goals import goals
from agent_core.automation.notifications import held
from agent_core.automation.schedules import timers
from agent_core.backup.kinds import id_of, slot_of
from agent_core.chats.addresses import ChatAddress
from agent_core.lanes.shards import Shards
from agent_core.lanes.specs import RELAY
from agent_core.services import Services
from agent_core.store.keys import Key
from agent_core.store.scanning import ask_each
from agent_core.store.scripts import Script
from agent_core.text import Json
from agent_core.upkeep.access import Person
from agent_core.upkeep.keyspace import Keyspace, sum_over, unlink
from agent_core.upkeep.names import is_background

QUEUE = "agent_core.lanes:queue"
DROP_JOBS = Script(__package__, "drop_jobs", QUEUE)
FORGET_CLAIM = Script(__package__, "forget_claim", QUEUE)
LEAVE_LANE = Script(__package__, "leave_lane")
JOBS_A_STEP = 100
STOP_SECS = 5
POLL_SECS = 0.05


@dataclass(frozen=True)
class FoundJob:
    id: str
    lane: str
    kind: str
    owner: str
    begun: bool
    ended: bool


@dataclass
class Work:
    """`lanes` and `claims` hold the arguments of the scripts that clear them."""

    jobs: list[FoundJob] = field(default_factory=list)
    lanes: dict[str, Json] = field(default_factory=dict)
    claims: dict[str, Json] = field(default_factory=dict)
    requests: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    deliveries: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)

    @classmethod
    async def find(cls, person: Person, keys: Keyspace) -> "Work":
        def asks(about: str) -> bool:
            request = orjson.loads(about)
            return person.acts_in(request["principal"], request["conversation"])

        requests = keys.read(Key.APPROVAL, lambda ask, key: ask.hget(key, "about"))
        answers = keys.read(Key.ANSWERED, lambda ask, key: ask.get(key))
        lists = keys.read(Key.CONVERSATIONS, lambda ask, key: ask.zrange(key, 0, -1))
        work = cls(
            listed=[lane async for _, lanes in lists for lane in lanes if person.has_lane(lane)],
            jobs=await _jobs_of(person, keys),
            requests=[key async for key, about in requests if asks(about)],
            answers=[key async for key, about in answers if asks(about)],
            deliveries=[key for key in keys.named(Key.PACE) if person.has_lane(id_of(key))],
        )
        async for key, sent in keys.read(Key.SENT, lambda ask, key: ask.get(key)):
            if person.has_lane(ChatAddress(**orjson.loads(sent)["to"]).outbox):
                work.deliveries.append(key)
        async for key, claimed in keys.read(Key.CLAIMED, lambda ask, key: ask.hget(key, "lanes")):
            if lanes := dict.fromkeys(filter(person.has_lane, orjson.loads(claimed)), True):
                work.claims[key] = lanes
        async for key, fields in keys.read(Key.LANE, lambda ask, key: ask.hgetall(key)):
            if any((traces := _traces_in(id_of(key), fields, person)).values()):
                work.lanes[id_of(key)] = traces
        for lane in filter(person.has_lane, map(id_of, keys.named(Key.FRAMES))):
            work.lanes.setdefault(lane, _traces_in(lane, {}, person))
        # What they set up in a group has lanes to itself, whose frames outlast its earlier jobs.
        for lane in filter(is_background, {job.lane for job in work.jobs}):
            work.lanes.setdefault(lane, _traces_in(lane, {}, person))["own"] = True
        return work

    def counts(self) -> dict[str, int]:
        kinds = Counter(job.kind for job in self.jobs if not job.ended or job.kind == goals.KIND)
        return {
            "schedules": kinds[timers.KIND],
            "goals": kinds[goals.KIND],
            "held_notifications": kinds[held.KIND],
            "jobs": len(self.jobs),
            "approvals": len(self.requests) + len(self.answers),
            "conversations": sum(not is_background(lane) for lane in self.lanes),
            "delivery_records": len(self.deliveries),
        }

    async def stop(self, services: Services) -> bool:
        """Whether any job had not ended. One that is slow to stop is left for `drop_jobs` to fence out."""
        # Those that wait go first, or each would start as the one before it ends.
        unfinished = sorted((job for job in self.jobs if not job.ended), key=lambda job: job.begun)
        for job in unfinished:
            await services.lanes.stop(job.lane, job.id)
        with suppress(TimeoutError):
            async with asyncio.timeout(STOP_SECS):
                for job in unfinished:
                    while (lane := await services.lanes.peek(job.lane)).running and lane.first_job == job.id:  # noqa: ASYNC110
                        await asyncio.sleep(POLL_SECS)
        return bool(unfinished)

    async def drop_jobs(self, shards: Shards) -> None:
        by_lane = defaultdict[str, list[str]](list)
        for job in self.jobs:
            by_lane[job.lane].append(job.id)
        for lane, jobs in by_lane.items():
            await drop_jobs(shards, lane, jobs)

    async def drop_traces(self, shards: Shards) -> None:
        """After their sessions, since a lane stays while it has a log."""
        store = shards.store
        for lane, traces in self.lanes.items():
            await shards.run(LEAVE_LANE, shards.of_lane(lane), lane=lane, **traces)
        await sum_over(
            store, self.listed, lambda ask, lane: ask.zrem(shards.of_lane(lane).key(Key.CONVERSATIONS), lane)
        )
        for key, lanes in self.claims.items():
            await shards.run(FORGET_CLAIM, slot_of(key), worker=id_of(key), lanes=lanes)
        await sum_over(
            store, self.requests, lambda ask, key: ask.zrem(slot_of(key).key(Key.APPROVALS), id_of(key))
        )
        # Emptied, since an answer that came again could otherwise settle another request.
        await sum_over(store, self.answers, lambda ask, key: ask.set(key, "", xx=True, keepttl=True))
        await unlink(store, self.requests + self.deliveries)


async def _jobs_of(person: Person, keys: Keyspace) -> list[FoundJob]:
    """Another's relay is among them if the job that it carries would be."""
    found, relays = [], {}
    async for key, (owner, lane, kind, attempts, ended_at) in keys.read(
        Key.JOB, lambda ask, key: ask.hmget(key, "owner", "lane", "kind", "attempts", "ended_at")
    ):
        job = FoundJob(id_of(key), lane, kind, owner, bool(attempts), bool(ended_at))
        if lane and person.acts_in(owner, lane):
            found.append(job)
        elif kind == RELAY:
            relays[key] = job
    async for key, cargo in ask_each(keys.store, list(relays), lambda ask, key: ask.hget(key, "payload")):
        if cargo and person.acts_in(relays[key].owner, orjson.loads(cargo)["lane"]):
            found.append(relays[key])
    return found


async def drop_jobs(shards: Shards, lane: str, jobs: Sequence[str]) -> None:
    """It also empties the frames of jobs that have expired."""
    for start in range(0, len(jobs), JOBS_A_STEP):
        some = jobs[start : start + JOBS_A_STEP]
        await shards.run(DROP_JOBS, shards.of_lane(lane), replicated=True, lane=lane, jobs=some)


def _traces_in(lane: str, fields: dict[str, str], person: Person) -> Json:
    grants = orjson.loads(fields.get("always", "{}"))
    return {
        "own": person.has_lane(lane),
        "modes": [mode for name in person.names if (mode := f"mode:{name}") in fields],
        "grants": [grant for grant in grants if unquote(grant.partition(":")[0]) in person.names],
    }
