"""Copies a run's course into its record: each step as it goes, and the end by a job that follows the run."""

import asyncio
from typing import Any

import orjson

from agent_core.automation.workflows.course import Course, Visit
from agent_core.automation.workflows.definition import SKIPPED
from agent_core.automation.workflows.model_steps import account_of
from agent_core.automation.workflows.outline import outline_of
from agent_core.automation.workflows.runs import Runs
from agent_core.errors import LanewayError
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import NewJob, Outcome, Status, last_frame_for
from agent_core.lanes.lanes import Lanes
from agent_core.lanes.lease import Lease
from agent_core.lanes.shards import beside
from agent_core.models.ledger import Ledger
from agent_core.models.spent import Spent
from agent_core.safety.redaction import Redactor
from agent_core.store.keys import address
from agent_core.store.store import outlast_outage
from agent_core.text import Json, shorten, to_json, well_formed

KIND = "workflow_filing"
MAX_KEPT_CHARS = 16_000
# Above the most attempts that a step can have.
ENDED = 99


class Filing:
    def __init__(self, runs: Runs, lanes: Lanes, ledger: Ledger, redact: Redactor) -> None:
        self._runs = runs
        self._lanes = lanes
        self._ledger = ledger
        self._redact = redact

    async def scrubbed(self, value: object, limit: int | None = MAX_KEPT_CHARS) -> Any:
        return await asyncio.to_thread(self._scrub, value, limit)

    async def begin(self, course: Course) -> None:
        fields = {"input": await self.scrubbed(course.input), "outline": outline_of(course.workflow)}
        await outlast_outage(lambda: self._runs.file(course.lease.job, fields))

    async def step(self, course: Course, visit: Visit) -> None:
        end, last = visit.end, visit.end or (visit.attempts[-1] if visit.attempts else None)
        status = end and (SKIPPED if end.branch == SKIPPED else Status.FAILED if end.error else Status.DONE)
        step = {
            "step": visit.step.name,
            "kind": visit.step.kind,
            "status": status,
            "input": await self.scrubbed(visit.input),
            "result": await self.scrubbed(visit.result),
            "error": await self.scrubbed(last and last.error),
            "branch": end and end.branch,
            "attempts": len(visit.attempts) + (end is None),
            "began_ms": visit.began_ms,
            "ended_ms": end and end.at_ms,
        }
        fields = {f"step:{visit.number}": step} | _costs(
            visit.number, visit.step.name, visit.spent, course.spent
        )
        ranks = dict.fromkeys(fields, _rank(visit))
        await outlast_outage(lambda: self._runs.file(course.lease.job, fields, ranks))

    def closing(self, course: Course) -> NewJob:
        """A run that is cut short can write nothing itself, and its record must outlast its job."""
        job = course.lease.job
        payload: Json = {"run": job.id}
        if course.visits and not (visit := course.visits[-1]).end:
            payload["unfinished"] = {
                "step": [visit.number, visit.step.name],
                "rank": _rank(visit),
                "account": account_of(course.lease, visit),
                "spent": [tuple(visit.spent), tuple(course.spent)],
            }
        return NewJob(
            beside(job.lane, address("filing", job.id)), KIND, Principal(job.owner, Role.MEMBER), payload
        )

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        await outlast_outage(lambda: self._close(lease.job.payload))
        return Outcome({"type": "done", "full_response": ""})

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        return Outcome(last_frame_for(reason))

    async def _close(self, payload: Json) -> None:
        if not ((job := await self._lanes.find(payload["run"])) and job.result):
            return
        fields, rank = {}, 0
        if unfinished := payload.get("unfinished"):
            await self._ledger.flush()
            since = await self._ledger.total(unfinished["account"])
            of_step, of_run = (Spent.total([Spent(*before), since]) for before in unfinished["spent"])
            number, name = unfinished["step"]
            fields, rank = _costs(number, name, of_step, of_run), unfinished["rank"]
        await self._runs.file(job, fields, dict.fromkeys(fields, rank))

    def _scrub(self, value: object, limit: int | None) -> Any:
        """Data stays data, unless it is cut."""
        text = well_formed(self._redact(value if isinstance(value, str) else to_json(value)))
        if limit and len(text) > limit:
            return shorten(text, limit)
        try:
            return text if isinstance(value, str) else orjson.loads(text)
        except orjson.JSONDecodeError:
            return text


def _rank(visit: Visit) -> int:
    return visit.number * (ENDED + 1) + (ENDED if visit.end else len(visit.attempts))


def _costs(number: int, name: str, of_step: Spent, of_run: Spent) -> Json:
    spent = {field: getattr(of_step, field) for field in ("cost_usd", "input_tokens", "output_tokens")}
    return {f"spent:{number}": spent, "progress": {"step": name, "cost_usd": of_run.cost_usd}}
