"""A schedule: what was asked for, and how it stands. Its timer's journal holds both."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any, Literal

from agent_core.automation.mandate import Mandate
from agent_core.automation.schedules.timing import Timing
from agent_core.chats.addresses import ChatAddress
from agent_core.chats.notifications import lane_of
from agent_core.lanes.shards import beside
from agent_core.store.keys import address
from agent_core.text import Json

Missed = Literal["once", "skip", "all"]
Overlap = Literal["skip", "queue", "replace"]
RunStatus = Literal["done", "failed", "skipped", "missed", "cancelled"]
RUNS_SHOWN = 3


@dataclass(frozen=True)
class Work:
    """`action` names one of those that are offered, and `arguments` are its own."""

    action: str
    arguments: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    """It delivers `to` a destination that somebody named, or to `chat`, or else to its principal's chats."""

    id: str
    name: str
    mandate: Mandate
    timing: Timing
    action: str
    arguments: Json
    missed: Missed
    overlap: Overlap
    created_ms: int
    chat: ChatAddress | None = None
    to: str | None = None
    aimed_by_operator: bool = False

    @classmethod
    def parse(cls, stored: Json) -> "Plan":
        parts: Json = {
            "mandate": Mandate(**stored["mandate"]),
            "timing": Timing(**stored["timing"]),
            "chat": stored["chat"] and ChatAddress(**stored["chat"]),
        }
        # A later release may have added fields.
        return cls(**{name: stored[name] for name in cls.__dataclass_fields__ if name in stored} | parts)

    def stored(self) -> Json:
        return {"v": 1, **asdict(self)}

    @property
    def principal(self) -> str:
        return self.mandate.acts_as

    @property
    def lane(self) -> str:
        return timer_lane(self.principal, self.id)


@dataclass(frozen=True)
class PastRun:
    due_ms: int
    ended_ms: int
    status: RunStatus
    note: str = ""
    started_ms: int | None = None
    by_hand: bool = False
    id: str | None = None

    def shown(self, timing: Timing) -> Json:
        return {
            "id": self.id,
            "due_at": timing.local(self.due_ms),
            "status": self.status,
            "by_hand": self.by_hand,
            "late_secs": self.started_ms and (self.started_ms - self.due_ms) / 1000,
            "took_secs": self.started_ms and (self.ended_ms - self.started_ms) / 1000,
            "note": self.note,
        }


@dataclass(frozen=True)
class Schedule:
    """`paused` says why. `revision` changes with `plan`, `next_ms` or `paused`, and `edit` names who did it.

    `unfinished` counts the runs that have yet to end, and `history` the others, newest first.
    """

    plan: Plan
    next_ms: int | None
    paused: str | None
    failures: int
    revision: int
    edit: str | None
    history: list[PastRun]
    unfinished: int
    read_at_ms: int

    @classmethod
    def parse(cls, journal: Mapping[str, Any], now_ms: int, unfinished: int = 0) -> "Schedule":
        names = (f"run:{number}" for number in range(journal.get("runs", 0), 0, -1))
        kept = islice(names, sum(name.startswith("run:") for name in journal))
        return cls(
            Plan.parse(journal["plan"]),
            journal.get("next"),
            journal.get("paused"),
            journal.get("failures", 0),
            journal.get("revision", 0),
            journal.get("edit"),
            [PastRun(**journal[name]) for name in kept],
            unfinished,
            now_ms,
        )

    @property
    def state(self) -> str:
        return "paused" if self.paused else "active" if self.next_ms or self.unfinished else "finished"

    def shown(self, *, history: bool = False) -> Json:
        plan, timing = self.plan, self.plan.timing
        shown = {
            "id": plan.id,
            "name": plan.name,
            "principal": plan.principal,
            "made_by": plan.mandate.owner,
            "when": str(timing),
            "timezone": timing.zone,
            "active_hours": timing.active_hours,
            "next_runs": timing.preview(self.next_ms - 1, RUNS_SHOWN) if self.next_ms else [],
            "state": self.state,
            "paused_because": self.paused,
            "action": plan.action,
            "arguments": plan.arguments,
            "to": plan.to or (plan.chat and plan.chat.name),
            "missed": plan.missed,
            "overlap": plan.overlap,
            "running": self.unfinished,
            "failures": self.failures,
            "last_run": self.history[0].shown(timing) if self.history else None,
            "created_at": timing.local(plan.created_ms),
        }
        # A run that was skipped has ended before the one that it met.
        runs = sorted(self.history, key=lambda run: -run.due_ms)
        return shown | {"history": [run.shown(timing) for run in runs]} if history else shown


def timer_lane(principal: str, schedule_id: str) -> str:
    """In the shard of the principal's notifications, so that a run's commit needs no relay to send one."""
    return beside(lane_of(principal), address("schedule", schedule_id))
