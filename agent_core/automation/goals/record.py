"""A goal as people and programs see it."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel, Field

from agent_core.automation.goals.progress import STATE, GoalStatus, Phase, State, trace_in
from agent_core.automation.goals.terms import Limits
from agent_core.automation.mandate import Mandate
from agent_core.lanes.jobs import Job, Status
from agent_core.text import Json, iso_time

INBOX = "inbox"


class GoalEvent(BaseModel):
    at: str
    kind: str
    text: str


class GoalSummary(BaseModel):
    id: str
    turn_id: str = Field(description="Its job, as approvals and dead letters name it.")
    text: str
    status: GoalStatus
    steps: int = Field(description="How many have begun.")
    started_at: str
    ended_at: str | None = None
    question: str | None = Field(None, description="While it is asking.")
    answer_by: str | None = None
    outcome: str | None = Field(None, description="Once it has ended.")


class GoalDetail(GoalSummary):
    limits: Limits
    spent: Json
    trace: list[GoalEvent]


def id_of(number: int) -> str:
    """No word has this form, so a command can tell an id from a goal's text."""
    return f"g{number}"


@dataclass(frozen=True)
class Goal:
    number: int
    job: Job
    journal: Mapping[str, Json]

    @property
    def id(self) -> str:
        return id_of(self.number)

    @property
    def principal(self) -> str:
        return Mandate.in_job(self.job).acts_as

    @property
    def is_active(self) -> bool:
        return self.job.result is None

    @property
    def status(self) -> GoalStatus:
        job, state = self.job, self._state
        if job.result:
            bare = GoalStatus.STOPPED if job.status is Status.CANCELLED else GoalStatus.FAILED
            return GoalStatus(self._account.get("status", bare))
        if job.stop_requested:
            return GoalStatus.STOPPING
        if state.phase == Phase.ASK and state.heard == self.journal.get(INBOX, {}).get("count", 0):
            return GoalStatus.ASKING
        if job.status is Status.WAITING:
            return GoalStatus.AWAITING_APPROVAL
        return GoalStatus.RUNNING if STATE in self.journal else GoalStatus.QUEUED

    @property
    def trace(self) -> list[GoalEvent]:
        events = self._account.get("trace") or trace_in(self.journal)
        return [
            GoalEvent(at=iso_time(each["at_ms"]), kind=each["kind"], text=each["text"]) for each in events
        ]

    @property
    def rounds_traced(self) -> int:
        return self._state.first_round

    def summary(self) -> GoalSummary:
        job, state, is_asking = self.job, self._state, self.status is GoalStatus.ASKING
        return GoalSummary(
            id=self.id,
            turn_id=job.id,
            text=job.payload["goal"],
            status=self.status,
            steps=self._account.get("steps", state.steps),
            started_at=iso_time(job.accepted_at_ms),
            ended_at=iso_time(job.ended_at_ms) if job.result else None,
            question=state.message if is_asking else None,
            answer_by=iso_time(state.answer_by_ms) if is_asking else None,
            outcome=self._account.get("outcome", (job.result or {}).get("message")),
        )

    @property
    def _state(self) -> State:
        return State(**self.journal.get(STATE, {}))

    @property
    def _account(self) -> Json:
        """One that was stopped before it began has none."""
        account: Json = (self.job.result or {}).get("goal", {})
        return account
