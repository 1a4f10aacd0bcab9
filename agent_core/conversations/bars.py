"""A job's course as the bars of a waterfall."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from agent_core.automation.notifications import held
from agent_core.chats import replies
from agent_core.conversations.traces import Trace
from agent_core.lanes.jobs import Status
from agent_core.lanes.spans import Span

Kind = Literal["wait", "work", "model", "skill", "approval", "agent", "takeover", "retry", "delivery"]
Result = Literal["ok", "failed", "unknown", "open"]
# What a job does from each change of its state until the next.
AFTER: dict[str, tuple[Kind, str]] = {
    "accepted": ("wait", "In the queue"),
    "held": ("work", "On a worker"),
    "died": ("takeover", "Takeover"),
    "parked": ("wait", "Parked"),
    "postponed": ("wait", "Waiting to try again"),
    "released": ("takeover", "Handed to another worker"),
    "moved": ("wait", "Moved to another pool"),
    "failed": ("retry", "Dead letter"),
    "retried": ("retry", "Retried, in the queue"),
}
ENDINGS = {"died": "Its replica died or stalled, and the lease ran out.", "failed": "It failed."}
OF_A_SKILL: dict[str, tuple[Result, str]] = {
    "ok": ("ok", ""),
    "failed": ("failed", "It failed, or was refused."),
    "unknown": ("unknown", "It may have taken effect, so it was not run again."),
}
OF_A_SEND: dict[str, Result] = {"ok": "ok", "outcome_unknown": "unknown"}
OF_A_JOB: dict[Status, Result] = {Status.DONE: "ok", Status.FAILED: "failed", Status.CANCELLED: "unknown"}
ANSWERS = {"approved": "Approved by {by}.", "always": "Always allowed by {by}.", "denied": "Denied by {by}."}


@dataclass(frozen=True)
class Bar:
    """An `open` one goes on. An `inner` one is part of the bar above it. `job` has its own timeline."""

    kind: Kind
    label: str
    at_ms: int
    ms: int
    result: Result = "ok"
    detail: str = ""
    inner: bool = True
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    job: str | None = None


def bars_of(trace: Trace, children: list[Trace]) -> list[Bar]:
    stretches = list(_stretches(trace))
    inner = [*_spans(trace, stretches), *_approvals(trace), *map(_child, children)]
    bars = sorted([*stretches, *inner], key=lambda bar: (bar.at_ms, bar.inner))
    for carrier in trace.carriers:
        bars += _carried(carrier, is_reply=carrier in trace.reply)
    return bars


def _stretches(trace: Trace) -> Iterator[Bar]:
    job, changes = trace.job, trace.changes
    for place, (at_ms, change) in enumerate(changes):
        what, _, code = change.partition(" ")
        kind, label = AFTER.get(what, ("wait", what))
        is_last = place == len(changes) - 1
        ended_ms, following = (trace.ended_ms, "") if is_last else changes[place + 1]
        result: Result = OF_A_JOB.get(job.status, "open") if is_last else "ok"
        detail = code and f"It had failed with {code.lower()}."
        if what == "held" and (ending := ENDINGS.get(following.partition(" ")[0])):
            result, detail = "failed", ending
        yield Bar(kind, label, at_ms, max(ended_ms - at_ms, 0), result, detail, inner=False)


def _spans(trace: Trace, stretches: list[Bar]) -> Iterator[Bar]:
    for span in trace.spans:
        if span.kind in ("model", "chore"):
            yield _model(span)
        elif span.kind == "send":
            yield _send(span)
        elif span.kind == "skill" and span.ms is not None:
            result, detail = OF_A_SKILL[span.facts["outcome"]]
            yield Bar("skill", span.facts["name"], span.at_ms, span.ms, result, detail)
        elif span.kind == "skill":
            yield from _unfinished(span, trace, stretches)


def _model(span: Span) -> Bar:
    facts = span.facts
    label = f"{facts['model']} ({facts['provider']})"
    notes = ["Failover." * ("stand_in" in facts), "Routing or summarising." * (span.kind == "chore")]
    result: Result = "ok" if "tokens" in facts else "failed" if "error" in facts else "unknown"
    if result != "ok":
        status = facts.get("status")
        notes += [facts.get("error", "Cut short."), f"(HTTP {status})" if status else ""]
    sent, made = facts.get("tokens") or (None, None)
    bar = Bar("model", label, span.at_ms, span.ms or 0, result, " ".join(filter(None, notes)))
    return replace(bar, input_tokens=sent, output_tokens=made, cost_usd=facts.get("usd"))


def _send(span: Span) -> Bar:
    facts = span.facts
    label = "Send" if facts["parts"] == 1 else f"Send part {facts['part']} of {facts['parts']}"
    result = OF_A_SEND.get(facts["outcome"], "failed")
    return Bar("delivery", label, span.at_ms, span.ms or 0, result, facts.get("error", ""))


def _unfinished(begun: Span, trace: Trace, stretches: list[Bar]) -> Iterator[Bar]:
    """A call that was asked for, unless it ended under the same holder, or was parked to wait."""
    holds = [bar for bar in stretches if bar.kind == "work" and bar.at_ms <= begun.at_ms]
    if not holds:
        return
    hold = holds[-1]
    ended_ms = hold.at_ms + hold.ms
    is_last = hold is stretches[-1]
    has_ended = any(
        span.ms is not None
        and span.facts.get("place") == begun.facts["place"]
        and (is_last or span.at_ms < ended_ms)
        for span in trace.spans
    )
    if not has_ended and (ended_ms, "parked") not in trace.changes:
        bar = Bar("skill", begun.facts["name"], begun.at_ms, max(ended_ms - begun.at_ms, 0), "open")
        yield bar if hold.result == "open" else replace(bar, result="unknown", detail="Cut short.")


def _approvals(trace: Trace) -> Iterator[Bar]:
    """A request is noted whenever its turn looks at it."""
    looks: dict[str, list[Span]] = {}
    for span in trace.spans:
        if span.kind == "approval":
            looks.setdefault(span.facts["id"], []).append(span)
    for asked, *later in looks.values():
        bar = Bar("approval", f"Approval of {asked.facts['name']}", asked.at_ms, 0)
        if answer := next((span for span in (asked, *later) if "decision" in span.facts), None):
            decision = answer.facts["decision"]
            detail = ANSWERS.get(decision, "Nobody answered in time.").format(by=answer.facts["by"])
            result: Result = "ok" if decision in ("approved", "always") else "failed"
            yield replace(bar, ms=answer.at_ms - asked.at_ms, result=result, detail=detail)
        else:
            result = "unknown" if trace.job.result else "open"
            yield replace(bar, ms=max(trace.ended_ms - asked.at_ms, 0), result=result, detail="Not answered.")


def _whole(trace: Trace, kind: Kind, label: str) -> Bar:
    job = trace.job
    detail = (job.result or {}).get("message", "")
    ms = max(trace.ended_ms - trace.began_ms, 0)
    return Bar(kind, label, trace.began_ms, ms, OF_A_JOB.get(job.status, "open"), detail, job=job.id)


def _child(child: Trace) -> Bar:
    return _whole(child, "agent", f"Sub-agent {child.job.payload.get('agent', '')}".strip())


def _carried(carrier: Trace, *, is_reply: bool) -> list[Bar]:
    """Relays and notifications only pass a reply on, and are shown if they have not."""
    job = carrier.job
    if job.kind not in (replies.KIND, held.KIND) and job.status is Status.DONE:
        return []
    labels = {replies.KIND: f"Delivery of {'the reply' if is_reply else 'a notice'}", held.KIND: "Held back"}
    whole = replace(_whole(carrier, "delivery", labels.get(job.kind, "Passing the reply on")), inner=False)
    troubles = (replace(bar, inner=True) for bar in _stretches(carrier) if bar.kind in ("takeover", "retry"))
    return [whole, *sorted([*_spans(carrier, []), *troubles], key=lambda bar: bar.at_ms)]
