"""A turn as an operator sees it: what was said, what became of it, and its timeline."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from agent_core.approvals.requests import Approvals
from agent_core.conversations.bars import Bar, bars_of
from agent_core.conversations.traces import Traces
from agent_core.conversations.verdicts import Judge, Verdict, verdict_on_record
from agent_core.errors import NotFound
from agent_core.kits.automation.notifications import notifications_of
from agent_core.lanes.jobs import Job
from agent_core.safety.redaction import Redactor
from agent_core.services import Services
from agent_core.sessions.transcript import TurnRecord
from agent_core.settings import CoreSettings
from agent_core.text import iso_time

MAX_SHOWN_CHARS = 8000
MAX_CHILDREN = 50
# The lanes of turns, as opposed to those of deliveries and background work.
OF_MESSAGES = re.compile(r"(api|hook):[^/]+|call:[^/:]+:turn:[^/]+|chat:[^/]+(/thread:[^/]+)?")
EXPIRED = (
    "No turn has that id. A timeline is kept for `lanes.retention_secs`, and a dead letter's for longer."
)


@dataclass(frozen=True)
class Turn:
    """Without a `timeline` only its record in the transcript is left.

    A sub-agent's turn or a delivery is `part_of` the job that began it.
    """

    id: str
    kind: str
    principal: str
    at: str
    message: str
    answer: str
    verdict: Verdict
    skills: list[str] = field(default_factory=list)
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    ms: int | None = None
    timeline: list[Bar] | None = None
    is_cut: bool = False
    can_stop: bool = False
    conversation: str | None = None
    part_of: str | None = None


def text_of(job: Job, redact: Redactor, most: int = MAX_SHOWN_CHARS) -> str:
    """A job holds its text as it came, secrets and all."""
    return excerpt(str(job.payload.get("text", "")), redact, most)


def excerpt(text: str, redact: Callable[[str], str], most: int) -> str:
    """Scrubbed with room to spare, since a cut could leave half a secret."""
    return redact(text[: most + 4096])[:most] + "…" * (len(text) > most)


class Turns:
    """For one request."""

    def __init__(self, services: Services, settings: CoreSettings) -> None:
        self.traces = Traces(services.shards)
        self._redact = services.redact
        told = notifications_of(services, settings)
        self._judge = Judge(self.traces, services.nodes, Approvals(services.shards), told)

    async def get(self, job_id: str) -> Turn:
        """It may be any job: a delivery, a sub-agent's turn or a workflow's run."""
        if turn := await self.find(job_id.strip().lower()):
            return turn
        raise NotFound(EXPIRED)

    async def find(self, job_id: str) -> Turn | None:
        if (trace := await self.traces.with_carriers(job_id)) is None:
            return None
        job, result = trace.job, trace.job.result or {}
        bars = bars_of(trace, await self.traces.of_all(trace.children[-MAX_CHILDREN:]))
        turn = Turn(
            id=job.id,
            kind=job.kind,
            principal=job.owner,
            at=iso_time(trace.began_ms),
            message=text_of(job, self._redact),
            answer=excerpt(result.get("full_response", ""), self._redact, MAX_SHOWN_CHARS),
            verdict=scrubbed(await self._judge.verdict(trace), self._redact),
            skills=list(dict.fromkeys(bar.label for bar in bars if bar.kind == "skill")),
            ms=max(trace.ended_ms - trace.began_ms, 0),
            timeline=[replace(bar, detail=self._redact(bar.detail)) for bar in bars],
            is_cut=trace.is_cut,
            can_stop=not (job.result or job.stop_requested),
            conversation=job.top_lane if OF_MESSAGES.fullmatch(job.top_lane) else None,
            part_of=job.top if job.top != job.id else job.follows,
        )
        # The result also counts sub-agents, and calls whose replica died.
        if result.get("model"):
            return _costing(turn, [(result["input_tokens"], result["output_tokens"], result["cost_usd"])])
        steps = [bar for bar in bars if bar.kind == "model" and bar.result == "ok"]
        return _costing(
            turn, [(bar.input_tokens or 0, bar.output_tokens or 0, bar.cost_usd) for bar in steps]
        )

    async def verdict(self, job_id: str) -> Verdict | None:
        trace = await self.traces.with_carriers(job_id)
        return scrubbed(await self._judge.verdict(trace), self._redact) if trace else None


def scrubbed(verdict: Verdict, redact: Redactor) -> Verdict:
    return replace(verdict, sentence=redact(verdict.sentence), cause=verdict.cause and redact(verdict.cause))


def turn_in(record: TurnRecord, redact: Redactor) -> Turn:
    """A record was scrubbed, but a value may have become a secret since."""
    said = [entry["text"] for entry in record["entries"] if entry["role"] == "user"]
    steps = [entry for entry in record["entries"] if entry["role"] == "assistant"]
    answer = steps[-1]["text"] if steps and record["status"] == "done" else ""
    turn = Turn(
        id=record["turn"],
        kind="turn",
        principal=record["principal"],
        at=iso_time(record["accepted_at"]),
        message=excerpt("\n\n".join(said), redact.known_only, MAX_SHOWN_CHARS),
        answer=excerpt(answer, redact.known_only, MAX_SHOWN_CHARS),
        verdict=verdict_on_record(record),
        skills=list(dict.fromkeys(call["name"] for step in steps for call in step["calls"])),
    )
    used = [(step["usage"], step.get("cost_usd")) for step in steps if "usage" in step]
    return _costing(turn, [(usage["input_tokens"], usage["output_tokens"], usd) for usage, usd in used])


def _costing(turn: Turn, steps: list[tuple[int, int, float | None]]) -> Turn:
    """One step with no price makes the sum unknown."""
    prices = [usd for _, _, usd in steps if usd is not None]
    return replace(
        turn,
        input_tokens=sum(sent for sent, _, _ in steps),
        output_tokens=sum(made for _, made, _ in steps),
        cost_usd=sum(prices) if len(prices) == len(steps) else None,
    )
