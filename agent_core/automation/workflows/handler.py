"""A run as a lane's job: from step to step along the routes, to one commit."""

import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from agent_core.approvals.asking import entry_for
from agent_core.automation.authority import Authority
from agent_core.automation.workflows.course import Attempt, Course, Visit, failed
from agent_core.automation.workflows.definition import END, FAIL, FAILURES, OK, OTHER, Step, as_word
from agent_core.automation.workflows.filing import Filing
from agent_core.automation.workflows.service import Trigger, Workflows
from agent_core.automation.workflows.steps import NOT_APPROVED, Steps
from agent_core.automation.workflows.telling import telling
from agent_core.errors import Forbidden, LanewayError
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Outcome, Parked, last_frame_for
from agent_core.lanes.lease import Lease
from agent_core.safety.redaction import Redactor
from agent_core.skills.journalled import has_acted
from agent_core.store.store import outlast_outage
from agent_core.templates.renderer import Renderer, TemplateFailed
from agent_core.templates.untrusted import as_text
from agent_core.text import Json, shorten, to_json
from agent_core.turn.commands import done_frame

MAX_BACKOFF_SECS = 3600
MAX_CAUSE_CHARS = 1000


@dataclass(frozen=True)
class RunHandler:
    workflows: Workflows
    steps: Steps
    renderer: Renderer
    filing: Filing
    authority: Authority
    find_principal: Callable[[str], Awaitable[Principal]]
    redact: Redactor

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        course = Course(lease)
        workflow = course.workflow
        if not course.visits:
            await self.filing.begin(course)
            await self._admit(course)
            await self._enter(course, workflow.steps[0])
        while True:
            visit = course.visits[-1]
            end = visit.end or await self._see_through(course, visit)
            await self.filing.step(course, visit)
            following = workflow.after(visit.step, end.branch)
            if following == END:
                return await self._finish(course)
            if following == FAIL:
                # A dead letter that is retried goes on at the step that failed.
                if not (end.error and end.repeatable) or visit.life == lease.job.accepted_at_ms:
                    raise _failure_of(visit.step, end)
                following = visit.step.name
            if len(course.visits) >= workflow.max_steps:
                message = (
                    f"It was about to take step {following}, and max_steps allows only {workflow.max_steps}."
                )
                raise LanewayError(message, code="too_many_steps")
            await self._enter(course, workflow.step(following))

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        result = last_frame_for(reason)
        if "message" in result:
            result["message"] = self.redact(result["message"])
        if has_acted(lease):
            result["acted"] = True
        return self._outcome(Course(lease), result)

    async def _admit(self, course: Course) -> None:
        lease, name = course.lease, course.workflow.skill_name
        # These called it as a skill, and were asked there.
        if lease.job.payload["trigger"] in (Trigger.MCP, Trigger.AGENT):
            return
        # As one value, since a stranger may have chosen the fields' names.
        given = to_json({"input": course.input})
        # A dead letter that is retried asks anew.
        place = f"start-{lease.job.accepted_at_ms}"
        if self.workflows.needs_approval(course.workflow) or entry_for(place, name, given) in lease.journal:
            role = (await outlast_outage(lambda: self._acting(course))).role
            verdict = await outlast_outage(
                lambda: self.steps.asker.verdict(lease, place, role, name, given, ())
            )
            if refusal := NOT_APPROVED.get(verdict.decision):
                raise LanewayError(f"It did not begin. {refusal.error}", code=refusal.code)

    async def _enter(self, course: Course, step: Step) -> None:
        visit, variables = Visit(len(course.visits), step, course.lease.now_ms), course.variables()
        try:
            if step.skill:
                arguments = await self.renderer.value(step.arguments, variables)
                # What is missing is left to the skill's default.
                visit.input = {name: value for name, value in arguments.items() if value is not None}
            else:
                visit.input = await self.renderer.prompt(str(step.prompt or step.task), variables)
                if not visit.input.strip():
                    raise TemplateFailed("It gives no text.")
            if step.approval and step.approval.question:
                visit.question = as_text(await self.renderer.value(step.approval.question, variables))
        except TemplateFailed as error:
            visit.end = failed(f"Its template failed. {error.message}", error.code)
        await course.enter(visit)

    async def _see_through(self, course: Course, visit: Visit) -> Attempt:
        step, attempts = visit.step, visit.attempts
        while not attempts or (
            attempts[-1].passing and attempts[-1].repeatable and len(attempts) <= step.retries
        ):
            await self.filing.step(course, visit)
            if attempts and course.lease.now_ms < (due_ms := _retry_time(course, visit)):
                raise Parked([], due_ms)
            acting = await outlast_outage(lambda: self._acting(course))
            await course.note(visit, await self.steps.attempt(course, visit, acting))
        end = attempts[-1]
        if step.branch and end.branch == OK:
            end = await self._branched(course, step, end)
        await course.leave(visit, end)
        return end

    async def _acting(self, course: Course) -> Principal:
        """Anew for each attempt, since a run may be long."""
        lease = course.lease
        acting = await self.authority.acting(lease, await self.find_principal(lease.job.owner))
        if not self.workflows.may_run(acting, course.workflow):
            raise Forbidden(f"{lease.job.owner} may not run {course.workflow.name}.")
        return acting

    async def _branched(self, course: Course, step: Step, done: Attempt) -> Attempt:
        try:
            value = await self.renderer.value(step.branch, course.variables() | {"result": done.result})
        except TemplateFailed as error:
            return failed(f"Its branch's template failed. {error.message}", error.code, repeatable=False)
        branch = str(as_word(as_text(value).strip()))
        if branch in FAILURES:
            return failed(f"It ended on the branch {branch}.", "step_failed", branch, repeatable=False)
        if branch in step.named_branches:
            return replace(done, branch=branch)
        if step.takes_other:
            return replace(done, branch=OTHER)
        message = f"It has no route for the branch `{shorten(branch, 48)}`, and no default."
        return failed(message, "no_branch", repeatable=False)

    async def _finish(self, course: Course) -> Outcome:
        output = course.visits[-1].result
        if course.workflow.output is not None:
            try:
                output = await self.renderer.value(course.workflow.output, course.variables())
            except TemplateFailed as error:
                raise TemplateFailed(f"The output's template failed. {error.message}") from None
        output = await self.filing.scrubbed(output, None)
        return self._outcome(course, done_frame(as_text(output), spent=course.spent) | {"output": output})

    def _outcome(self, course: Course, result: Json) -> Outcome:
        return Outcome(result, then=[*telling(course.lease.job, result), self.filing.closing(course)])


def _retry_time(course: Course, visit: Visit) -> int:
    step = visit.step
    secs = min(step.backoff * 2 ** (len(visit.attempts) - 1), max(MAX_BACKOFF_SECS, step.backoff))
    # Seeded, so that every holder finds the same time.
    spread = random.Random(f"{course.lease.job.id} {visit.place}").uniform(1, 1.2)
    return visit.attempts[-1].at_ms + round(secs * spread * 1000)


def _failure_of(step: Step, end: Attempt) -> LanewayError:
    if not end.error:
        return LanewayError(
            f"Step {step.name} ended on {end.branch}, which fails the run.", code="run_failed"
        )
    return LanewayError(f"Step {step.name} failed. {shorten(end.error, MAX_CAUSE_CHARS)}", code=end.code)
