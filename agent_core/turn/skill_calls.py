"""The skill calls of one turn's steps: made together, each journalled as it ends."""

import asyncio

from pydantic_core import from_json

from agent_core.approvals.asking import Asker
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Parked
from agent_core.lanes.lease import Lease
from agent_core.safety.redaction import Redactor
from agent_core.sessions.transcript import ModelStep, SkillCall
from agent_core.skills.journalled import JournalledCall, journalled_output
from agent_core.skills.toolbox import Call, Output, Toolbox
from agent_core.text import Json, to_json
from agent_core.turn.guardrails import Guardrails

MAX_PARALLEL_CALLS = 16
# The model writes the name, so it may be anything.
MAX_NOTED_NAME_CHARS = 64


class SkillCalls:
    def __init__(
        self,
        lease: Lease,
        principal: Principal,
        toolbox: Toolbox,
        asker: Asker,
        guardrails: Guardrails,
        redact: Redactor,
    ) -> None:
        self.guardrails = guardrails
        self.catalogue = toolbox.catalogue
        self._lease = lease
        self._principal = principal
        self._toolbox = toolbox
        self._asker = asker
        self._redact = redact

    async def announce(self, number: int, step: ModelStep) -> None:
        # A call that never ends, since its replica dies, is on the timeline all the same.
        for index, call in enumerate(step["calls"][:MAX_PARALLEL_CALLS]):
            self._lease.spans.add("skill", self._lease.now_ms, None, self._facts(f"{number}-{index}", call))
        await self._lease.record({f"step:{number}": dict(step)}, *map(self._call_frame, step["calls"]))

    async def make(self, number: int, calls: list[SkillCall]) -> None:
        """Raises Parked once all have ended but those that wait for an owner or a sub-agent."""
        pending = enumerate(calls)
        outputs: dict[int, Output] = {}
        waits: list[Parked] = []

        async def take_calls() -> None:
            for index, call in pending:
                place = f"{number}-{index}"
                try:
                    outputs[index] = journalled_output(self._lease, place) or await self._make(place, call)
                except Parked as wait:
                    waits.append(wait)

        async with asyncio.TaskGroup() as group:
            for _ in calls[:MAX_PARALLEL_CALLS]:
                group.create_task(take_calls())
        if waits:
            raise Parked.for_any(waits)
        self.guardrails.count(calls, [outputs[index] for index in range(len(calls))])

    async def _make(self, place: str, asked: SkillCall) -> Output:
        job, name, objection = self._lease.job, asked["name"], self.guardrails.objection(asked)
        call = Call(
            self._principal, job.owner, name, asked["arguments"], job.lane, f"{job.id}-{place}", objection
        )
        journal = JournalledCall(self._lease, place, self._asker)
        began_ms, had_begun = self._lease.now_ms, journal.has_begun
        output = await journal.make(self._toolbox, call)
        outcome = "unknown" if had_begun or output.get("in_doubt") else "failed" if output["failed"] else "ok"
        self._lease.note("skill", began_ms, self._facts(place, asked) | {"outcome": outcome})
        if not objection and (warning := self.guardrails.warning(asked, output)):
            output["warning"] = warning
        told = {"id": asked["id"], "name": name, "output": output["text"], "failed": output["failed"]}
        await journal.record(output, {"type": "tool_result", **told})
        return output

    def _facts(self, place: str, call: SkillCall) -> Json:
        return {"place": place, "name": self._redact(call["name"])[:MAX_NOTED_NAME_CHARS]}

    def _call_frame(self, call: SkillCall) -> Json:
        text = self._redact(call["arguments"])
        try:
            arguments = from_json(text, allow_inf_nan=False)
            to_json(arguments)  # an integer may be too large to write again
        except (ValueError, TypeError):
            arguments = text
        return {"type": "tool_call", "id": call["id"], "name": call["name"], "args": arguments}
