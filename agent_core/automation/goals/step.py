"""One step of a plan: rounds of the model and skills, journalled as a turn's are, and then a report."""

from collections.abc import Iterator
from dataclasses import replace

from agent_core.automation.goals import prompts
from agent_core.automation.goals.desk import Desk
from agent_core.automation.goals.notes import Notes, squeezed
from agent_core.automation.goals.progress import Phase, Progress
from agent_core.lanes.lease import Lease
from agent_core.providers.protocol import ModelRequest
from agent_core.providers.sizes import BYTES_A_TOKEN, size_of_request
from agent_core.safety.redaction import Redactor
from agent_core.sessions.transcript import Entry, ModelStep, SkillCall
from agent_core.skills.journalled import OUTCOME_UNKNOWN, journalled_output
from agent_core.skills.toolbox import Output
from agent_core.text import shorten
from agent_core.turn.entries import for_the_prompt, journalled_step
from agent_core.turn.skill_calls import SkillCalls

MAX_ROUNDS = 6
MAX_CALLS_A_ROUND = 16
MAX_TRACED_CHARS = 200
MAX_REPORTED_CHARS = 1000
LEAST_RESULT_BYTES = 200
Round = tuple[int, ModelStep, list[Output | None]]


def rounds_of(lease: Lease, progress: Progress, since: int | None = None) -> Iterator[Round]:
    """Those of the step at hand, unless `since` names an earlier one."""
    for number in range(progress.state.first_round if since is None else since, progress.state.rounds):
        step = journalled_step(lease, number)
        assert step
        yield number, step, [journalled_output(lease, f"{number}-{at}") for at in range(len(step["calls"]))]


def calls_in_doubt(lease: Lease, progress: Progress) -> list[SkillCall]:
    """Nobody watches a goal, so only a message from a person who could know of these lets it repeat one."""
    return [
        call
        for number, step, outputs in rounds_of(lease, progress, progress.state.rounds_seen)
        for at, call in enumerate(step["calls"])
        if _is_in_doubt(lease, f"{number}-{at}", outputs[at])
    ]


def _is_in_doubt(lease: Lease, place: str, output: Output | None) -> bool:
    return output.get("in_doubt", False) if output else f"began:{place}" in lease.journal


def close_rounds(lease: Lease, progress: Progress, redact: Redactor) -> list[str]:
    """Traces the calls of the step at hand, and says in brief how each ended."""
    made = []
    for number, step, outputs in rounds_of(lease, progress):
        for at, (call, output) in enumerate(zip(step["calls"], outputs, strict=True)):
            fate, result = "not completed", ""
            if output and output["text"] != OUTCOME_UNKNOWN:
                fate = "failed" if output["failed"] else "ok"
                result = f": {shorten(output['text'], MAX_TRACED_CHARS)}"
            if _is_in_doubt(lease, f"{number}-{at}", output):
                fate = "interrupted, and may have taken effect"
            asked = shorten(redact(f"{call['name']} {call['arguments']}"), MAX_TRACED_CHARS)
            progress.trace("skill", f"{asked} → {fate}{result}")
            made.append(f"{asked} → {fate}")
    progress.state.first_round = progress.state.rounds
    return made


class Step:
    def __init__(self, desk: Desk, calls: SkillCalls, notes: Notes) -> None:
        self._desk = desk
        self._calls = calls
        self._notes = notes

    async def move(self) -> None:
        """Makes the calls that are due, or else asks the model. Raises Parked for an approval."""
        desk, guardrails = self._desk, self._calls.guardrails
        rounds = list(rounds_of(desk.lease, desk.progress))
        for number, step, outputs in rounds:
            if not all(outputs):
                return await self._calls.make(number, step["calls"])
            guardrails.count(step["calls"], list(filter(None, outputs)))

        may_call = len(rounds) < MAX_ROUNDS
        step = await desk.ask(self._request(rounds, may_call))
        if not (may_call and step["calls"]):
            return self.close(desk.clean(step["text"]) or "(No report.)")
        if reason := guardrails.reason_to_halt(step["calls"]):
            return self.close(reason)
        number = desk.state.rounds
        step["calls"] = step["calls"][:MAX_CALLS_A_ROUND]
        _give_unique_ids(
            step["calls"], number, {call["id"] for _, each, _ in rounds for call in each["calls"]}
        )
        desk.state.rounds += 1
        return await desk.progress.save({f"step:{number}": dict(step)})

    def close(self, report: str) -> None:
        """The calls are noted as they went, whatever the model says of them."""
        desk, state = self._desk, self._desk.state
        made = close_rounds(desk.lease, desk.progress, desk.redact)
        desk.progress.trace("report", shorten(report, MAX_REPORTED_CHARS))
        self._notes.add(
            f"Step {state.steps}: {state.step}\nCalls: {'; '.join(made) or 'none'}\nReport: {report}"
        )
        state.phase = Phase.JUDGE

    def _request(self, rounds: list[Round], may_call: bool) -> ModelRequest:
        """Results share what the window has left."""
        desk, catalogue = self._desk, self._calls.catalogue
        whole = self._entries(rounds, None)
        tools = catalogue.offer(desk.acting, whole) if may_call else []
        system = desk.system(prompts.WORKER, *catalogue.briefings(desk.acting))
        bare = ModelRequest(system, self._entries(rounds, LEAST_RESULT_BYTES), tools)
        left = desk.room_bytes - size_of_request(bare) * BYTES_A_TOKEN
        entries = self._entries(rounds, _fair_share(whole, left))
        if not may_call:
            # Inside the last result, because some servers refuse a user's message straight after one.
            entries[-1]["text"] += prompts.REPORT_NOW
        return replace(bare, entries=entries)

    def _entries(self, rounds: list[Round], result_bytes: int | None) -> list[Entry]:
        entries = [self._desk.opening(prompts.ACT.format(step=self._desk.state.step))]
        for _, step, outputs in rounds:
            entries.append(step)
            for call, output in zip(step["calls"], filter(None, outputs), strict=True):
                shown = output.copy()
                shown["text"] = squeezed(output["text"], result_bytes) if result_bytes else output["text"]
                text = for_the_prompt(shown)
                entries.append(
                    {"role": "skill", "call_id": call["id"], "text": text, "failed": output["failed"]}
                )
        return entries


def _fair_share(entries: list[Entry], room: int) -> int | None:
    """The size to cut the longest results to, if all do not fit."""
    sizes = sorted(len(entry["text"].encode()) for entry in entries if entry["role"] == "skill")
    for done, size in enumerate(sizes):
        if size > (share := room // (len(sizes) - done)):
            return max(share, LEAST_RESULT_BYTES)
        room -= size
    return None


def _give_unique_ids(calls: list[SkillCall], number: int, taken: set[str]) -> None:
    for at, call in enumerate(calls):
        if not call["id"] or call["id"] in taken:
            # Nine letters and digits, the only form that Mistral takes.
            call["id"] = f"r{number:05}c{at:02}"
        taken.add(call["id"])
