"""How far a run has come, as its journal has it. A takeover reads the same, and so goes on at that step."""

from dataclasses import dataclass, field, replace
from itertools import count, takewhile
from typing import Any

from agent_core.automation.workflows.definition import ERROR, OK, Step, Workflow
from agent_core.automation.workflows.service import BRIEF
from agent_core.lanes.lease import Lease
from agent_core.models.spent import Spent
from agent_core.text import Json, iso_time

STEP_FIELDS = ("result", "branch", "error", "visits")
RUN_FIELDS = ("id", "workflow", "trigger", "started_at")


@dataclass(frozen=True)
class Attempt:
    """One that failed is `repeatable` if that would do nothing twice, and `passing` if it may well help."""

    branch: str = OK
    result: Any = None
    error: str | None = None
    code: str | None = None
    repeatable: bool = True
    passing: bool = False
    spent: tuple[int, ...] = tuple(Spent())
    at_ms: int = 0


def failed(error: str, code: str, branch: str = ERROR, **rest: Any) -> Attempt:
    return Attempt(branch, error=error, code=code.lower(), **rest)


@dataclass
class Visit:
    """One pass through a step. `input` is rendered once, so that what was approved is what runs."""

    number: int
    step: Step
    began_ms: int
    input: Any = None
    question: str | None = None
    attempts: list[Attempt] = field(default_factory=list)
    end: Attempt | None = None
    # When its run was accepted. A failed run can be accepted again.
    life: int = 0

    @property
    def place(self) -> str:
        """Names the next attempt within the job."""
        return f"{self.number}-{len(self.attempts)}"

    @property
    def spent(self) -> Spent:
        return Spent.total(Spent(*attempt.spent) for attempt in self.attempts)

    @property
    def result(self) -> Any:
        return self.attempts[-1].result if self.attempts else None


class Course:
    def __init__(self, lease: Lease) -> None:
        self.lease = lease
        self.workflow = Workflow(**lease.journal[BRIEF]["definition"])
        self.input: Json = lease.journal[BRIEF]["input"]
        self.visits = [self._read(number, entry) for number, entry in enumerate(self._entries("visit:"))]

    @property
    def spent(self) -> Spent:
        return Spent.total(visit.spent for visit in self.visits)

    def variables(self) -> Json:
        steps: Json = {step.name: {"visits": 0} for step in self.workflow.steps}
        previous = None
        for visit in self.visits:
            if end := visit.end:
                told = (visit.result, end.branch, end.error, steps[visit.step.name]["visits"] + 1)
                previous = steps[visit.step.name] = dict(zip(STEP_FIELDS, told, strict=True))
        job = self.lease.job
        began_ms = self.lease.journal["start"]["at_ms"] if self.visits else job.accepted_at_ms
        run = (job.id, self.workflow.name, job.payload["trigger"], iso_time(began_ms))
        about = dict(zip(RUN_FIELDS, run, strict=True))
        return {"input": self.input, "steps": steps, "previous": previous, "run": about}

    async def enter(self, visit: Visit) -> None:
        entry = {name: getattr(visit, name) for name in ("began_ms", "input", "question")}
        entries = {f"visit:{visit.number}": entry | {"step": visit.step.name}}
        if not self.visits:
            entries["start"] = {"at_ms": self.lease.job.accepted_at_ms}
        self.visits.append(visit)
        await self.lease.record(entries | (self._ending(visit, visit.end) if visit.end else {}))

    async def note(self, visit: Visit, attempt: Attempt) -> None:
        place = visit.place
        visit.attempts.append(replace(attempt, at_ms=self.lease.now_ms))
        await self.lease.record({f"attempt:{place}": vars(visit.attempts[-1])})

    async def leave(self, visit: Visit, end: Attempt) -> None:
        await self.lease.record(self._ending(visit, end))

    def _ending(self, visit: Visit, end: Attempt) -> dict[str, Json]:
        visit.end, visit.life = (
            replace(end, result=None, at_ms=self.lease.now_ms),
            self.lease.job.accepted_at_ms,
        )
        return {f"left:{visit.number}": {"end": vars(visit.end), "life": visit.life}}

    def _read(self, number: int, entry: Json) -> Visit:
        step = self.workflow.step(entry["step"])
        visit = Visit(number, step, entry["began_ms"], entry["input"], entry["question"])
        visit.attempts = [Attempt(**each) for each in self._entries(f"attempt:{number}-")]
        if left := self.lease.journal.get(f"left:{number}"):
            visit.end, visit.life = Attempt(**left["end"]), left["life"]
        return visit

    def _entries(self, prefix: str) -> list[Json]:
        journal = self.lease.journal
        return [journal[name] for name in takewhile(journal.__contains__, (f"{prefix}{n}" for n in count()))]
