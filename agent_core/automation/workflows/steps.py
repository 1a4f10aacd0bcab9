"""One attempt at a step, after its approval. Raises Parked while it waits for an owner or an agent."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import orjson

from agent_core.approvals.asking import Asker, Occasion, Verdict
from agent_core.automation.workflows.course import Attempt, Course, Visit, failed
from agent_core.automation.workflows.definition import BREAKER_OPEN, DENIED, ERROR, SKIPPED, TIMEOUT
from agent_core.automation.workflows.model_steps import ModelSteps, id_of
from agent_core.identity.principals import Principal
from agent_core.lanes.lease import Lease
from agent_core.skills.execution import TimedOut
from agent_core.skills.journalled import JournalledCall
from agent_core.skills.policy import Refused
from agent_core.skills.toolbox import Call, Toolbox
from agent_core.store.store import outlast_outage
from agent_core.templates.depth import is_too_deep
from agent_core.templates.untrusted import as_text
from agent_core.text import Json, to_json

NOT_APPROVED = {
    "denied": failed("An owner denied it.", "approval_denied", DENIED, repeatable=False),
    "expired": failed("No owner approved it in time.", "approval_expired", DENIED),
}


@dataclass(frozen=True)
class StepCall(JournalledCall):
    """A step's own approval and the policy's are one question, which shows the call as it will be made."""

    occasion: Occasion
    asked_at: str
    must_ask: bool

    def has_asked(self, call: Call) -> bool:
        return self.must_ask or super().has_asked(call)

    async def approval(self, call: Call, stands_for: Sequence[str]) -> Verdict:
        role, stands_for = call.principal.role, () if self.must_ask else stands_for
        return await self.asker.verdict(
            self.lease, self.asked_at, role, call.name, call.arguments, stands_for, self.occasion
        )


@dataclass(frozen=True)
class Steps:
    toolbox: Toolbox
    asker: Asker
    models: ModelSteps

    async def attempt(self, course: Course, visit: Visit, acting: Principal) -> Attempt:
        lease, step = course.lease, visit.step
        about = {"workflow": f"{course.workflow.name}, step {step.name}"}
        secs = step.approval and step.approval.timeout
        occasion = Occasion(
            about | ({"question": visit.question} if visit.question else {}),
            math.ceil(secs) if secs else None,
        )
        if step.skill:
            return await self._skill(lease, visit, acting, occasion)
        if step.approval:
            what = (f"the agent {step.agent}", "task") if step.agent else ("a prompt", "prompt")
            shown = to_json({what[1]: visit.input})
            verdict = await outlast_outage(
                lambda: self.asker.verdict(
                    lease, str(visit.number), acting.role, what[0], shown, (), occasion
                )
            )
            if verdict.decision in NOT_APPROVED:
                return NOT_APPROVED[verdict.decision]
        return await (self.models.agent if step.agent else self.models.prompt)(lease, visit)

    async def _skill(self, lease: Lease, visit: Visit, acting: Principal, occasion: Occasion) -> Attempt:
        step, job, name = visit.step, lease.job, str(visit.step.skill)
        await self.toolbox.catalogue.settled(name)
        skill = self.toolbox.catalogue.find(acting, name)
        arguments = to_json(_fitted(visit.input, skill.input_schema if skill else {}))
        within_secs = step.timeout or math.inf
        call = Call(
            acting, job.owner, name, arguments, job.lane, id_of(lease, visit), within_secs=within_secs
        )
        # The step's approval holds for its retries. The policy's is for one call.
        asked_at = visit.place if self.toolbox.may_ask(name) or not step.approval else str(visit.number)
        journal = StepCall(lease, visit.place, self.asker, occasion, asked_at, bool(step.approval))
        output, error = await journal.report(self.toolbox, call)
        if error is None:
            with suppress(orjson.JSONDecodeError):
                if output["is_json"] and not is_too_deep(data := orjson.loads(output["text"])):
                    return Attempt(result=data)
            return Attempt(result=output["text"])
        if not isinstance(error, Refused):
            branch = TIMEOUT if isinstance(error, TimedOut) else ERROR
            if error.in_doubt and journal.has_begun:
                return failed(output["text"], "outcome_unknown", branch, repeatable=False)
            return failed(
                output["text"], f"step_{'failed' if branch == ERROR else 'timeout'}", branch, passing=True
            )
        if error.decision != BREAKER_OPEN:
            refused = failed(output["text"], "step_refused", repeatable=not journal.has_begun)
            return NOT_APPROVED.get(error.decision, refused)
        return failed(
            output["text"], BREAKER_OPEN, SKIPPED if step.on_open_breaker == "skip" else BREAKER_OPEN
        )


def _fitted(arguments: Json, schema: Json) -> Json:
    """A template keeps its value's type, and so may give a number or data where the skill takes text."""
    fields = schema.get("properties", {}).items()
    texts = {name for name, field in fields if isinstance(field, dict) and field.get("type") == "string"}
    return {name: as_text(value) if name in texts else value for name, value in arguments.items()}
