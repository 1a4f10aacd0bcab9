"""The workers' side of the lanes: claim, renew, write under the fence, and hand back."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import orjson

from agent_core.lanes.jobs import Claim, Job, Outcome, Parked, QueueMode, pair_up, stored_pool
from agent_core.lanes.room import Places
from agent_core.lanes.shards import Shards
from agent_core.lanes.specs import sequels
from agent_core.store.keys import Slot
from agent_core.store.scripts import Script
from agent_core.text import Json, to_json

CLAIM = Script(__package__, "claim", "queue")
RENEW = Script(__package__, "renew", "queue")
RECORD = Script(__package__, "record", "frames", "queue")
FINISH = Script(__package__, "finish", "frames", "queue", "ending", "starting", "logs")
MERGE = Script(__package__, "merge", "frames", "queue", "ending")
PARK = Script(__package__, "park", "frames", "queue")
RELEASE = Script(__package__, "release", "queue")

# A job with this many deaths runs as its replica's only suspect. One more makes it a dead letter.
SUSPECT_DEATHS = 2
LAST_CHANCE_MS = 800
MAX_MERGED = 20
# While a new config is rolled out, two replicas may each take a job for the other's.
MOVE_AGAIN_SECS = 1
MAX_DUE_AT_ONCE = 64
Standing = Literal["held", "stop", "lost"]


@dataclass(frozen=True)
class Haul:
    claims: list[Claim]
    lapsed_leases: int
    suspects_waiting: int
    held_back: list[str]
    next_due_secs: float | None


def new_fence() -> str:
    return secrets.token_hex(12)


def parse_claim(briefing: Sequence[Any], fence: str) -> Claim:
    job_id, fields, journal, spans, now_ms, behind, session, model = briefing
    job = Job.parse(job_id, pair_up(fields))
    entries = {name: orjson.loads(entry) for name, entry in pair_up(journal).items()}
    log = {index: record for first, records in spans for index, record in enumerate(records, first)}
    return Claim(job, fence, entries, log, now_ms, behind, session is not None, session or None, model)


class Claims:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards
        self._worker = secrets.token_hex(8)

    async def claim(
        self, slot: Slot, fence: str, places: Places, pools: Sequence[str], *, suspect: bool
    ) -> Haul:
        briefings, lapsed, suspects, held_back, next_due_ms = await self._shards.run(
            CLAIM,
            slot,
            worker=self._worker,
            fence=fence,
            pools=[stored_pool(pool) or False for pool in pools],
            limit=places.count,
            allowance=places.for_each,
            allowances=places.for_some,
            named=len(places.for_some),
            most_due=MAX_DUE_AT_ONCE,
            suspect=suspect,
            suspect_deaths=SUSPECT_DEATHS,
            last_chance_ms=LAST_CHANCE_MS,
        )
        claims = [parse_claim(briefing, fence) for briefing in briefings]
        return Haul(claims, lapsed, suspects, held_back, None if next_due_ms is None else next_due_ms / 1000)

    async def renew(self, slot: Slot, claims: Sequence[Claim]) -> list[Standing]:
        standings: list[Standing] = await self._shards.run(RENEW, slot, leases=list(map(_held, claims)))
        return standings

    async def record(
        self,
        claim: Claim,
        number: int,
        live: Json | None,
        entries: Mapping[str, Json],
        frames: Sequence[Json],
        replicated: bool,
        spans: str | None = None,
    ) -> Standing:
        standing: Standing = await self._shards.run(
            RECORD,
            self._shards.of_lane(claim.job.lane),
            **_held(claim),
            replicated=replicated,
            number=number,
            spans=spans,
            live=live and to_json(live),
            entries={name: to_json(entry) for name, entry in entries.items()},
            frames=list(map(to_json, frames)),
        )
        return standing

    async def merge(self, claim: Claim, step: int, modes: Sequence[QueueMode]) -> list[Json] | None:
        taken = await self._shards.run(
            MERGE,
            self._shards.of_lane(claim.job.lane),
            **_held(claim),
            replicated=True,
            step=step,
            modes={mode.value: True for mode in modes},
            most=MAX_MERGED,
        )
        return None if taken is None else list(map(orjson.loads, taken))

    async def finish(
        self, claim: Claim, live: Json | None, outcome: Outcome, spans: str | None = None
    ) -> bool:
        return bool(
            await self._shards.run(
                FINISH,
                self._shards.of_lane(claim.job.lane),
                **_held(claim),
                replicated=True,
                live=live and to_json(live),
                spans=spans,
                status=outcome.status,
                result=to_json(outcome.result),
                cause=outcome.cause,
                append=outcome.append,
                window=outcome.append and stored_window(outcome.append.window),
                new_log=outcome.new_log,
                resume=outcome.resume,
                sequels=sequels(claim.job.lane, outcome.then, self._shards),
            )
        )

    async def park(self, claim: Claim, live: Json | None, wait: Parked, spans: str | None = None) -> None:
        await self._shards.run(
            PARK,
            self._shards.of_lane(claim.job.lane),
            **_held(claim),
            replicated=True,
            live=live and to_json(live),
            signals=wait.signals,
            until_ms=wait.until_ms,
            spans=spans,
        )

    async def release(
        self, lane: str, fence: str, delay_secs: float, *, untried: bool, spans: str | None = None
    ) -> None:
        """If the lane was taken over meanwhile, this takes back the death that was counted."""
        slot, delay_ms = self._shards.of_lane(lane), round(delay_secs * 1000)
        await self._shards.run(
            RELEASE, slot, lane=lane, fence=fence, delay_ms=delay_ms, untried=untried, spans=spans
        )

    async def move(self, claim: Claim, pool: str) -> None:
        slot = self._shards.of_lane(claim.job.lane)
        delay_ms = MOVE_AGAIN_SECS * 1000 if claim.job.has_paused else 0
        await self._shards.run(
            RELEASE, slot, **_held(claim), delay_ms=delay_ms, moves=True, pool=stored_pool(pool)
        )


def _held(claim: Claim) -> dict[str, str]:
    return {"lane": claim.job.lane, "job": claim.job.id, "fence": claim.fence}


def stored_window(indexes: Sequence[int]) -> str:
    """Runs of neighbours as [first, last], so that a window is mostly one read."""
    spans: list[list[int]] = []
    for index in indexes:
        if spans and spans[-1][1] == index - 1:
            spans[-1][1] = index
        else:
            spans.append([index, index])
    return to_json(spans)
