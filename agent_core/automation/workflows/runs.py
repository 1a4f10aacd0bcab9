"""The record of each run. It is kept in its owner's slot, and outlasts the run's job."""

import asyncio
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import orjson

from agent_core.automation.holders import Holders, Newest
from agent_core.automation.workflows.settings import WorkflowSettings
from agent_core.errors import Conflict, NotFound
from agent_core.lanes.jobs import Job, Status
from agent_core.lanes.lanes import Lanes
from agent_core.lanes.settings import DAY_SECS
from agent_core.lanes.shards import JOB_ID
from agent_core.store.keys import Key, memory_slot
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.text import Json, iso_time, to_json

KIND = "workflow_run"
FILE = Script(__package__, "file")
HEADS = Script(__package__, "heads")
OPEN = "open"
# Longer than any step can wait.
LONGEST_SILENCE_SECS = 8 * DAY_SECS
LOST = {"status": Status.FAILED, "error": "Its job is no longer in the store.", "code": "lost"}


class NoSuchRun(NotFound):
    code = "unknown_run"

    def __init__(self) -> None:
        super().__init__("There is no such run. Its record may have expired.")


class Runs:
    def __init__(self, store: Store, lanes: Lanes, settings: WorkflowSettings) -> None:
        self._store = store
        self._holders = Holders(store)
        self._lanes = lanes
        self._settings = settings

    async def file(self, job: Job, fields: Mapping[str, object], ranks: Mapping[str, int] = {}) -> None:
        """A field with a rank is not written over one of a higher rank."""
        head = {name: job.payload[name] for name in ("workflow", "version", "trigger")}
        head |= {"v": 1, "acts_as": job.payload["rights"]["name"], "started_ms": job.accepted_at_ms}
        fields = {**fields, **({"end": _end_of(job)} if job.result else {})}
        keep_secs = self._settings.retention_days * DAY_SECS
        if not ranks:
            await self._holders.note(Key.WORKFLOW_RUNS, job.owner)
        await self._store.run(
            FILE,
            memory_slot(job.owner),
            owner=job.owner,
            run=job.id,
            head=to_json(head),
            accepted_at=job.accepted_at_ms,
            fields={name: to_json(value) for name, value in fields.items()},
            ranks=ranks,
            most=self._settings.max_kept_runs,
            keep_secs=keep_secs,
            open_secs=keep_secs + LONGEST_SILENCE_SECS,
        )

    async def get(self, owner: str, run_id: str) -> Json:
        job = await self._job(owner, run_id)
        stored = await self._read(owner, run_id)
        if job and (not stored or (job.result is None) == ("end" in stored)):
            # It has yet to begin, has only just ended, or has been tried again.
            await self.file(job, {})
            stored = await self._read(owner, run_id)
        if not stored:
            raise NoSuchRun
        end = stored.get("end") or ({"status": job.status} if job else LOST)
        numbers = sorted(int(name[5:]) for name in stored if name.startswith("step:"))
        steps = [_step(stored[f"step:{number}"], end) | stored[f"spent:{number}"] for number in numbers]
        details = {"input": stored.get("input"), "output": end.get("output"), "steps": steps}
        return _summary(run_id, stored["head"], stored.get("progress", {}), end) | details

    async def latest(self, owner: str, workflow: str | None = None, limit: int | None = 20) -> list[Json]:
        """Newest first, and without their input, output and steps."""
        return await self._listed(owner, "", workflow, limit)

    async def newest(self, limit: int, owner: str | None, workflow: str | None) -> Newest[Json]:
        """Everyone's, unless an `owner` is named. Each says whose it is."""

        async def read(principal: str) -> list[Json]:
            return [
                run | {"principal": principal} for run in await self.latest(principal, workflow, limit + 1)
            ]

        def began_ms(run: Json) -> float:
            return datetime.fromisoformat(run["started_at"]).timestamp() * 1000

        return await self._holders.newest(Key.WORKFLOW_RUNS, read, began_ms, limit, owner)

    async def outline(self, owner: str, run_id: str) -> list[Json] | None:
        """A run has none until it begins, nor has one of an earlier release."""
        key = memory_slot(owner).key(Key.WORKFLOW_RUN, run_id)
        stored = await self._store.call(lambda client: client.hget(key, "outline"))
        return orjson.loads(stored) if stored else None

    async def cancel(self, owner: str, run_id: str) -> Json:
        """A step that is running is stopped a moment later. It is no error to cancel twice."""
        if job := await self._job(owner, run_id):
            await self._lanes.stop(job.lane, job.id)
        run = await self.get(owner, run_id)
        if run["status"] in (Status.DONE, Status.FAILED):
            raise Conflict(f"That run has ended already: its status is {run['status']}.", code="run_ended")
        return run

    async def has_room(self, owner: str) -> bool:
        key, most = memory_slot(owner).key(Key.WORKFLOW_RUNS, OPEN), self._settings.max_open_runs
        if await self._store.call(lambda client: client.zcard(key)) < most:
            return True
        runs = await self._listed(owner, OPEN, None, None)
        return sum(run["status"] in (Status.QUEUED, Status.RUNNING, Status.WAITING) for run in runs) < most

    async def _listed(self, owner: str, index: str, workflow: str | None, limit: int | None) -> list[Json]:
        async def summary(run_id: str, *stored: str | None) -> Json:
            head, progress, end = (orjson.loads(each or "{}") for each in stored)
            if not end:
                job = await self._job(owner, run_id)
                if job and job.result:
                    await self.file(job, {})
                end = _end_of(job) if job else LOST
            return _summary(run_id, head, progress, end)

        rows = await self._store.run(
            HEADS, memory_slot(owner), index=index, workflow=workflow or "", most=limit or 0
        )
        return list(await asyncio.gather(*(summary(*row) for row in rows)))

    async def _job(self, owner: str, run_id: str) -> Job | None:
        job = await self._lanes.find(run_id)
        return job if job and job.kind == KIND and job.owner == owner else None

    async def _read(self, owner: str, run_id: str) -> Json:
        if not JOB_ID.fullmatch(run_id):
            return {}
        key = memory_slot(owner).key(Key.WORKFLOW_RUN, run_id)
        stored: Any = await self._store.call(lambda client: client.hgetall(key))
        return {name: orjson.loads(value) for name, value in stored.items()}


def _end_of(job: Job) -> Json:
    if not (result := job.result):
        return {"status": job.status}
    failure = {"error": result["message"], "code": result["code"].lower()} if "code" in result else {}
    return {"status": job.status, "ended_ms": job.ended_at_ms, "output": result.get("output"), **failure}


def _step(stored: Json, end: Json) -> Json:
    """One that has not ended stands as its run does."""
    began_ms, ended_ms = stored.pop("began_ms"), stored.pop("ended_ms") or end.get("ended_ms")
    return stored | {
        "status": stored["status"] or end["status"],
        "started_at": iso_time(began_ms),
        "duration_ms": max(ended_ms - began_ms, 0) if ended_ms else None,
    }


def _summary(run_id: str, head: Json, progress: Json, end: Json) -> Json:
    ended_ms = end.get("ended_ms")
    return {
        "id": run_id,
        **{name: head[name] for name in ("workflow", "version", "trigger", "acts_as")},
        "status": end["status"],
        "step": progress.get("step"),
        "started_at": iso_time(head["started_ms"]),
        "ended_at": iso_time(ended_ms) if ended_ms else None,
        "duration_ms": ended_ms - head["started_ms"] if ended_ms else None,
        "cost_usd": progress.get("cost_usd", 0.0),
        "error": end.get("error"),
        "code": end.get("code"),
    }
