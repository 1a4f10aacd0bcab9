"""New jobs in the form that the scripts take."""

import hashlib
from collections.abc import Sequence

from agent_core.lanes.jobs import NewJob, stored_pool
from agent_core.lanes.shards import Shards, beside
from agent_core.store.keys import address
from agent_core.telemetry.traces import traceparent
from agent_core.text import Json, to_json

RELAY = "relay"


def spec_of(job: NewJob, shards: Shards) -> Json:
    spec: Json = {
        "job": shards.new_job_id(job.lane),
        "lane": job.lane,
        "kind": job.kind,
        "owner": job.owner.name,
        "speaker": job.speaker,
        "payload": to_json(job.payload),
        "max_queued": job.max_queued,
        "unless_waiting": job.unless_waiting or None,
        "pool": stored_pool(job.pool),
        "journal": {name: to_json(entry) for name, entry in job.journal.items()} or None,
        "not_before": job.not_before_ms,
        "listed": job.listed or None,
        "trace": traceparent(),
    }
    if dedupe := job.dedupe:
        spec["seen"] = seen_name(job.lane, dedupe.key)
        spec["seen_secs"] = dedupe.secs
        spec["digest"] = None if dedupe.content is None else _digest(dedupe.content)
        if dedupe.revision:
            subject, version = dedupe.revision
            spec |= {"subject": _digest(address(job.lane, "subject", subject)), "version": _digest(version)}
    if merging := job.merging:
        spec |= vars(merging)
    return {name: value for name, value in spec.items() if value is not None}


def seen_name(lane: str, key: str) -> str:
    return _digest(address(lane, key))


def sequels(lane: str, jobs: Sequence[NewJob], shards: Shards) -> list[Json]:
    """Jobs that a script on `lane` starts. One for another shard is stored here, for a relay to carry."""
    here = shards.of_lane(lane)
    return [spec_of(job if shards.of_lane(job.lane) == here else _relayed(lane, job), shards) for job in jobs]


def _relayed(lane: str, job: NewJob) -> NewJob:
    cargo = {"lane": job.lane, "kind": job.kind, "payload": job.payload, "max_queued": job.max_queued}
    if job.unless_waiting:
        cargo["unless_waiting"] = True
    if stored_pool(job.pool):
        cargo["pool"] = job.pool
    if job.journal:
        cargo["journal"] = dict(job.journal)
    if job.not_before_ms:
        cargo["not_before_ms"] = job.not_before_ms
    return NewJob(beside(lane, RELAY), RELAY, job.owner, cargo, job.dedupe, max_queued=job.max_queued)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
