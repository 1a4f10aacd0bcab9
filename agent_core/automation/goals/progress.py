"""Where a goal stands, and its trace. Both are in its job's journal, and then in its result."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum, auto
from typing import Literal

from agent_core.lanes.lease import Lease
from agent_core.text import Json

STATE, TRACE, NUMBER = "state", "trace:", "number"
EventKind = Literal[
    "plan", "step", "skill", "report", "decision", "question", "answer", "steer", "notes", "fault", "end"
]


class Phase(StrEnum):
    PLAN = auto()
    ACT = auto()
    JUDGE = auto()
    ASK = auto()
    END = auto()


class GoalStatus(StrEnum):
    QUEUED = auto()
    RUNNING = auto()
    ASKING = auto()
    AWAITING_APPROVAL = auto()
    STOPPING = auto()
    DONE = auto()
    STUCK = auto()
    LIMITED = auto()
    UNANSWERED = auto()
    STOPPED = auto()
    FAILED = auto()


@dataclass
class State:
    """Times are by Redis's clock. A round is one answer of the model's with its skill calls."""

    deadline_ms: int = 0
    saved_at_ms: int = 0
    parked: bool = False
    phase: str = Phase.PLAN
    # The steps that have not begun.
    plan: list[str] = field(default_factory=list)
    steps: int = 0
    step: str = ""
    # Those of the step at hand go from `first_round` up to `rounds`.
    first_round: int = 0
    rounds: int = 0
    notes: list[str] = field(default_factory=list)
    evaluation: str = ""
    # The person's messages: how many were read, their words, and the last one's time and chat.
    heard: int = 0
    guidance: list[str] = field(default_factory=list)
    spoke_at_ms: int = 0
    spoke_in: Json | None = None
    # How many rounds the trace showed when the person last spoke.
    rounds_seen: int = 0
    # The question while it asks, and the outcome once it has an `ending`.
    message: str = ""
    answer_by_ms: int = 0
    ending: str = ""
    # A reply that could not be read, and what was wrong with it.
    malformed: list[str] = field(default_factory=list)
    # How often a prompt was too long after all.
    overflows: int = 0
    events: int = 0


def trace_in(journal: Mapping[str, Json]) -> list[Json]:
    events = {int(name.removeprefix(TRACE)): each for name, each in journal.items() if name.startswith(TRACE)}
    return [events[number] for number in sorted(events)]


class Progress:
    def __init__(self, lease: Lease) -> None:
        self.state = State(**lease.journal.get(STATE, {}))
        self._lease = lease
        self._unsaved: dict[str, Json] = {}

    @property
    def now_ms(self) -> int:
        return self._lease.now_ms

    async def start_clock(self, max_secs: float) -> None:
        """It stands still while the goal waits for a person, or lies among the dead letters."""
        state, accepted_at_ms = self.state, self._lease.job.accepted_at_ms
        if not state.deadline_ms:
            state.deadline_ms = self.now_ms + round(max_secs * 1000)
        elif state.parked or accepted_at_ms > state.saved_at_ms:
            state.deadline_ms += self.now_ms - state.saved_at_ms
        state.parked = False
        await self.save()

    def trace(self, kind: EventKind, text: str) -> None:
        self._unsaved[f"{TRACE}{self.state.events}"] = {"at_ms": self.now_ms, "kind": kind, "text": text}
        self.state.events += 1

    async def save(self, more: Mapping[str, Json] | None = None) -> None:
        """In one write, so that a successor finds all of a move or none of it."""
        self.state.saved_at_ms = self.now_ms
        entries, self._unsaved = {**self._unsaved, **(more or {}), STATE: asdict(self.state)}, {}
        await self._lease.record(entries)

    def account(self, ending: GoalStatus, outcome: str) -> Json:
        """For the job's result, which outlasts its journal."""
        self.trace("end", f"{ending}: {outcome}")
        trace = trace_in(self._lease.journal | self._unsaved)
        return {"status": ending, "outcome": outcome, "steps": self.state.steps, "trace": trace}
