"""Why a turn has had no reply, or that it has, in one sentence and with the next step."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

from agent_core.approvals.requests import Approvals
from agent_core.automation.notifications import held
from agent_core.automation.notifications.quiet import FOR_GOOD
from agent_core.automation.notifications.service import Notifications
from agent_core.chats import replies
from agent_core.conversations.causes import readable_cause
from agent_core.conversations.traces import CARRIERS, Trace, Traces
from agent_core.lanes.jobs import Job, Status
from agent_core.sessions import removal
from agent_core.sessions.transcript import TurnRecord
from agent_core.store.nodes import Nodes
from agent_core.text import iso_time

State = Literal[
    "answered", "silent", "merged", "stopped", "deleted", "queued", "no_worker", "running", "approval",
    "sub_agent", "failed", "budget", "refused", "held", "sending", "retrying", "undelivered",
]  # fmt: skip
BUDGET = "Raise the cap under `budget` in the settings, or wait until it starts again."
TOO_MANY = "The sender was over a limit, which the settings can raise."
ADVICE: dict[str, tuple[State, str]] = {
    "provider_error": ("failed", "Check the provider with `laneway doctor`."),
    "no_provider": ("failed", "Set up a provider with `laneway onboard`."),
    "budget_exceeded": ("budget", BUDGET),
    "price_unknown": ("budget", "Set the provider's `price`."),
    "turn_timeout": ("failed", "See which step was slow, or raise `lanes.turn_timeout_secs`."),
    "poison_message": ("failed", "Look in the replicas' logs for what killed them: it may do so again."),
    "no_worker": ("no_worker", "Start a replica that serves that pool."),
    "not_admitted": ("refused", "Approve the sender again."),
    "rate_limited": ("refused", TOO_MANY),
    "session_queue_full": ("refused", TOO_MANY),
    "overloaded": ("refused", "Add workers, or raise the caps under `lanes`."),
}
UNDELIVERED = "Check the channel with `laneway doctor`, and that the chat still admits the bot."
MAY_HAVE_ARRIVED = "Look in the chat first: sending it again may show it twice."


@dataclass(frozen=True)
class Verdict:
    """`cause` has a provider's own words. `see` is the job that holds this one up or took it in.

    `dead_letter` is the one to retry.
    """

    state: State
    sentence: str
    next_step: str = ""
    cause: str | None = None
    see: str | None = None
    dead_letter: str | None = None


DELETED = Verdict("deleted", "Its session was deleted, and its text with it.")
STOPPED = Verdict(
    "stopped",
    "It was stopped before it had an answer: by /stop, through the API, or by a newer message.",
    "Send the message again if it still needs an answer.",
)


def verdict_on_record(record: TurnRecord) -> Verdict:
    """For a turn whose job has expired."""
    if record["status"] == Status.FAILED:
        return Verdict("failed", record["error"] or "It failed.", "It is too old to retry. Send it again.")
    return Verdict("answered", "It was answered.") if record["status"] == Status.DONE else STOPPED


def verdict_on_failure(job: Job, *, is_dead_letter: bool = True) -> Verdict:
    assert job.result
    code, sentence = job.result["code"].lower(), job.result["message"]
    state, advice = ADVICE.get(code, ("failed", f"Search the replicas' logs for {job.id}."))
    if job.kind in CARRIERS:
        state, advice = "undelivered", MAY_HAVE_ARRIVED if code == "outcome_unknown" else UNDELIVERED
        sentence = f"The message was not delivered. {sentence}"
    then = (
        "Then retry it." if is_dead_letter else "It is not among the dead letters, so it cannot be retried."
    )
    dead_letter = job.id if is_dead_letter else None
    return Verdict(state, sentence, f"{advice} {then}", readable_cause(job), dead_letter=dead_letter)


class Judge:
    """For one request: it reads the list of workers once."""

    def __init__(self, traces: Traces, nodes: Nodes, approvals: Approvals, told: Notifications) -> None:
        self._traces = traces
        self._nodes = nodes
        self._approvals = approvals
        self._notifications = told
        self._workers: Counter[str] | None = None

    async def verdict(self, trace: Trace) -> Verdict:
        job = trace.job
        if not job.result:
            return await self._unfinished(trace)
        if job.status is Status.FAILED:
            return verdict_on_failure(job, is_dead_letter=trace.is_dead_letter)
        if job.status is Status.CANCELLED:
            return STOPPED if job.payload else DELETED
        if not job.payload and job.result.get("full_response") == removal.DELETED:
            return DELETED
        if merged_into := job.result.get("merged_into"):
            sentence = "It was merged into an earlier turn, which answers both messages."
            return Verdict("merged", sentence, "The reply is that turn's.", see=merged_into)
        for carrier in trace.reply:
            if carrier.job.status is not Status.DONE and carrier.job.payload:
                return await self._on_its_way(carrier)
        return _finished(trace)

    async def _on_its_way(self, carrier: Trace) -> Verdict:
        verdict = await self.verdict(carrier)
        if verdict.state in ("queued", "running"):
            verdict = replace(verdict, state="sending")
        sentence = verdict.sentence.replace("The message was", "It was", 1)
        return replace(verdict, sentence=f"The reply is written. {sentence}")

    async def _unfinished(self, trace: Trace) -> Verdict:
        job = trace.job
        if job.kind == held.KIND:
            return await self._held(trace)
        if trace.first_ahead:
            return await self._behind(trace, trace.first_ahead)
        if job.status is Status.WAITING and (parked := await self._parked(trace)):
            return parked
        is_due = trace.due_ms is None or trace.due_ms <= trace.now_ms
        if job.status is Status.RUNNING and not is_due:
            doing = "It is being stopped." if job.stop_requested else "It is running now."
            return Verdict("running", doing)
        if not await self._has_workers(job.pool):
            fix = f"Start `laneway serve` with {job.pool} in `lanes.pools`. It then goes on by itself."
            return Verdict("no_worker", f"No worker is running for its pool, {job.pool}.", fix)
        if job.kind == replies.KIND and (troubled := _retrying(trace)):
            return troubled
        if job.status is Status.RUNNING or job.deaths:
            return Verdict("queued", "Its replica stopped answering, and another is about to take it over.")
        if not is_due:
            return Verdict("queued", f"It is put off, and goes on in {_until_due(trace)}.")
        return Verdict("queued", "It waits for a free worker.", "If that lasts, start another replica.")

    async def _behind(self, trace: Trace, first_id: str) -> Verdict:
        what = "turn" if trace.job.kind not in CARRIERS else "message"
        ahead = f"an earlier {what}" if trace.ahead == 1 else f"{trace.ahead} earlier {what}s"
        verdict = Verdict("queued", f"It is queued behind {ahead}.", see=first_id)
        first = await self._traces.alone(first_id)
        if not first or first.job.result or first.first_ahead:
            return verdict
        theirs = await self._unfinished(first)
        which = "That one" if trace.ahead == 1 else "The first"
        return replace(verdict, next_step=_told_of(which, theirs))

    async def _parked(self, trace: Trace) -> Verdict | None:
        job = trace.job
        requests = [
            each for each in await self._approvals.pending_in(job.top_lane) if each.turn_id == job.top
        ]
        if requests:
            skills = ", ".join(dict.fromkeys(request.tool for request in requests))
            left = _span(min(request.timeout_secs for request in requests))
            fix = f"Approve or deny it within {left}, or it counts as denied."
            return Verdict("approval", f"It waits for an owner to approve {skills}.", fix)
        if child := next(
            (each for each in await self._traces.of_all(trace.children) if not each.job.result), None
        ):
            then = _told_of("That one", await self._unfinished(child))
            return Verdict("sub_agent", "It waits for a sub-agent.", then, see=child.job.id)
        return None

    async def _held(self, trace: Trace) -> Verdict:
        reader = trace.job.payload["reader"]
        if until := await self._notifications.quiet_until(reader, trace.now_ms):
            end = (
                "with no end set"
                if until >= FOR_GOOD
                else f"until {iso_time(until)[:16].replace('T', ' ')} UTC"
            )
            fix = "It goes out when they end. /dnd in that chat changes them."
            return Verdict("held", f"It is held by the quiet hours of {reader}, {end}.", fix)
        return Verdict("held", f"It is held behind earlier messages for {reader}, and goes out after them.")

    async def _has_workers(self, pool: str) -> bool:
        if self._workers is None:
            self._workers = await self._nodes.workers()
        return self._workers[pool] > 0


def _told_of(which: str, verdict: Verdict) -> str:
    sentence = verdict.sentence
    sentence = which + sentence[2:] if sentence.startswith("It ") else f"{which}: {sentence}"
    return f"{sentence} {verdict.next_step}".strip()


def _finished(trace: Trace) -> Verdict:
    job = trace.job
    assert job.result
    if job.kind in CARRIERS:
        return Verdict("answered", "It was delivered." if job.kind == replies.KIND else "It was passed on.")
    if "text" not in job.payload:
        return Verdict("answered", "It is done.")
    if not job.result.get("full_response", "").strip():
        return Verdict("silent", "It ended with an empty answer, so there was nothing to send.")
    if any(each.job.kind == replies.KIND for each in trace.reply):
        return Verdict("answered", "It was answered, and the platform accepted the reply.")
    if "reply" in job.payload:
        return Verdict("answered", "It was answered.")
    if "hook" in job.payload:
        fix = "Set the hook's `deliver_to` to have its answers sent to a chat."
        return Verdict("answered", "It was answered, but this hook sends its answers nowhere.", fix)
    return Verdict(
        "answered", "It was answered.", f"A caller that hung up can read it at /v1/turns/{job.id}."
    )


def _retrying(trace: Trace) -> Verdict | None:
    sends = [span.facts for span in trace.spans if span.kind == "send"]
    if not sends or sends[-1]["outcome"] == "ok":
        return None
    last = sends[-1]
    what = "Sending it" if last["parts"] == 1 else f"Sending part {last['part']} of {last['parts']}"
    sentence = f"{what} failed, and is tried again in {_until_due(trace)}."
    return Verdict("retrying", sentence, "If it expires unsent, it becomes a dead letter.", last.get("error"))


def _until_due(trace: Trace) -> str:
    return _span(max(math.ceil(((trace.due_ms or 0) - trace.now_ms) / 1000), 1))


def _span(secs: int) -> str:
    return f"{secs} s" if secs < 120 else f"{secs // 60} min" if secs < 7200 else f"{secs // 3600} h"
