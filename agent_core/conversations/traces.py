"""A job with all that is stored of its course, and the jobs that carry its reply."""

import asyncio
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from agent_core.automation.notifications import held
from agent_core.chats import notifications, replies
from agent_core.lanes.jobs import Job, pair_up
from agent_core.lanes.shards import Shards
from agent_core.lanes.spans import Span, spans_in
from agent_core.lanes.specs import RELAY, seen_name
from agent_core.store.keys import Key
from agent_core.store.scripts import Script

TRACE = Script(__package__, "trace", "agent_core.lanes:queue")
CARRIERS = (replies.KIND, notifications.KIND, held.KIND, RELAY)
MAX_FOLLOWED = 40
# A relay, a notification, its wait for quiet hours, and the delivery, with room for a change of reader.
MAX_HOPS = 6


@dataclass(frozen=True)
class Trace:
    """`changes` are the times at which the job was held, parked and so on. With `is_cut` the first are gone.

    `first_ahead` is the job that its lane works on, if that is another.
    """

    job: Job
    began_ms: int
    changes: list[tuple[int, str]]
    spans: list[Span]
    is_cut: bool
    related: list[str]
    children: list[str]
    ahead: int
    first_ahead: str | None
    due_ms: int | None
    is_dead_letter: bool
    now_ms: int
    carriers: list["Trace"] = field(default_factory=list)

    @classmethod
    def parse(cls, job_id: str, stored: list[Any]) -> "Trace":
        flat, ahead, first, due, is_dead_letter, now_ms = stored
        fields = pair_up(flat)
        changes, spans = fields.get("changes", ""), fields.get("spans", "")
        lines = (line.partition(" ") for line in changes.splitlines() if line[0].isdigit())
        began_ms = int(fields.get("first_accepted_at", fields["accepted_at"]))
        # An earlier release did not note when it took a job up.
        first_change = (began_ms, "held" if "attempts" in fields and not changes else "accepted")
        noted = [(int(at), what) for at, _, what in lines]
        return cls(
            job=Job.parse(job_id, fields),
            began_ms=began_ms,
            changes=noted if changes.startswith("cut") else [first_change, *noted],
            spans=list(spans_in(spans)),
            is_cut=changes.startswith("cut") or spans.startswith("cut"),
            related=fields.get("related", "").split(),
            children=fields.get("children", "").split(),
            ahead=ahead,
            first_ahead=first if ahead else None,
            due_ms=int(float(due)) if due else None,
            is_dead_letter=bool(is_dead_letter),
            now_ms=now_ms,
        )

    @property
    def ended_ms(self) -> int:
        return self.job.ended_at_ms or self.now_ms

    @property
    def reply(self) -> list["Trace"]:
        """The carriers that its end started, unlike those of a question or an earlier failure."""
        ended_ms = self.job.ended_at_ms
        return [each for each in self.carriers if ended_ms and each.began_ms >= ended_ms]


class Traces:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def alone(self, job_id: str) -> Trace | None:
        slot = self._shards.of_job(job_id)
        stored = slot and await self._shards.run(TRACE, slot, job=job_id)
        return Trace.parse(job_id, stored) if stored else None

    async def of_all(self, ids: list[str]) -> list[Trace]:
        return [trace for trace in await asyncio.gather(*map(self.alone, ids)) if trace]

    async def with_carriers(self, job_id: str) -> Trace | None:
        if (trace := await self.alone(job_id)) is None:
            return None
        last = [trace]
        for _ in range(MAX_HOPS):
            ids = [each for earlier in last for each in await self._after(earlier)]
            last = [each for each in await self.of_all(ids[-MAX_FOLLOWED:]) if _carries(each.job)]
            trace.carriers.extend(last)
        return trace

    async def _after(self, trace: Trace) -> list[str]:
        """A job that was handed to another shard is found by its dedupe key, as is a report of failure."""
        job, payload = trace.job, trace.job.payload
        if job.kind == RELAY and payload:
            return await self._by_key(payload["lane"], job.id)
        if job.kind in (notifications.KIND, held.KIND) and payload.get("reply") and not trace.related:
            lane = replies.Reply.parse(payload["reply"]).to.outbox
            return await self._by_key(lane, f"notification:{payload.get('id', job.id)}")
        sent = [span.facts["message_id"] for span in trace.spans if "message_id" in span.facts]
        reports = await asyncio.gather(*(self._by_key(job.lane, each) for each in sent[-MAX_FOLLOWED:]))
        return [*trace.related, *chain(*reports)]

    async def _by_key(self, lane: str, key: str) -> list[str]:
        seen = self._shards.of_lane(lane).key(Key.SEEN, seen_name(lane, key))
        found = await self._shards.store.call(lambda client: client.get(seen))
        return [str(found)] if found else []


def _carries(job: Job) -> bool:
    return job.kind in CARRIERS and (job.kind != RELAY or job.payload.get("kind") in CARRIERS)
