"""Plan, act, evaluate, decide. Each move has at most one model call, and is saved before the next."""

from agent_core.automation.goals import prompts
from agent_core.automation.goals.desk import Desk
from agent_core.automation.goals.notes import Notes
from agent_core.automation.goals.progress import GoalStatus, Phase
from agent_core.automation.goals.reading import Decision, Malformed, read_plan, read_verdict
from agent_core.automation.goals.settings import GoalSettings
from agent_core.automation.goals.step import Step
from agent_core.automation.goals.terms import Limits
from agent_core.errors import LanewayError
from agent_core.providers.protocol import Failure, ProviderError
from agent_core.text import shorten
from agent_core.turn.skill_calls import SkillCalls

MAX_PLANNED = 12
MAX_OVERFLOWS = 2
MAX_EVALUATION_CHARS = 500
MAX_QUESTION_CHARS = 1000


class LimitReached(LanewayError):
    def __init__(self, limit: str, *, nearly: bool = False) -> None:
        what = "Its next model call might have passed" if nearly else "It reached"
        super().__init__(f"{what} its limit of {limit}.")


class Loop:
    def __init__(self, desk: Desk, calls: SkillCalls, limits: Limits, settings: GoalSettings) -> None:
        self._desk = desk
        self._state = desk.state
        self._trace = desk.progress.trace
        self._catalogue = calls.catalogue
        self._limits = limits
        self._settings = settings
        self._notes = Notes(desk, settings.max_notes_bytes)
        self._step = Step(desk, calls, self._notes)

    async def move(self) -> None:
        await self._catalogue.settled()
        if self._state.phase == Phase.PLAN:
            self._need_a_step()
        try:
            if self._notes.are_too_long:
                await self._notes.compress()
            elif self._state.phase == Phase.ACT:
                await self._step.move()
            else:
                await (self._plan() if self._state.phase == Phase.PLAN else self._judge())
        except ProviderError as error:
            if error.failure is not Failure.OVERFLOW or self._state.overflows >= MAX_OVERFLOWS:
                raise
            self._state.overflows += 1
            self._trace("fault", "A prompt was too long for the model, so they now get half the room.")
        except Malformed as error:
            what = "plan" if self._state.phase == Phase.PLAN else "decision"
            sentence = f"The model gave no usable {what}, even when asked again. {error}"
            # Should the operator retry it, it starts with a clean slate.
            self._state.malformed = []
            await self._desk.progress.save()
            raise LanewayError(sentence, code=f"malformed_{what}") from None

    def take_in(self, words: str) -> None:
        """Whatever the goal was about to do, it plans anew."""
        state, is_answer = self._state, self._state.phase == Phase.ASK
        if state.phase == Phase.ACT:
            self._step.close("The person broke in, so the step was left unfinished.")
        if is_answer:
            # The question is the model's own, and must not pass for the person's words.
            self._notes.add(f"Asked the person: {state.message}\nThey answered: {words}")
        self._trace("answer" if is_answer else "steer", words)
        state.guidance.append(f"(answering a question) {words}" if is_answer else words)
        state.phase, state.malformed, state.ending = Phase.PLAN, [], ""

    async def _plan(self) -> None:
        desk, state = self._desk, self._state
        most = min(self._limits.max_steps - state.steps, MAX_PLANNED)
        tools = prompts.tools_in_brief(self._catalogue.usable_by(desk.acting), desk.room_bytes // 4)
        plan = await desk.consult(prompts.PLANNER, prompts.PLAN.format(tools=tools, most=most), read_plan)
        if plan and plan.steps:
            state.plan = [desk.clean(step) for step in plan.steps[:MAX_PLANNED]]
            self._trace(
                "plan", "\n".join(f"{n}. {step}" for n, step in enumerate(state.plan, state.steps + 1))
            )
            self._begin_step()
        elif plan:
            self._ask(desk.clean(plan.question))

    async def _judge(self) -> None:
        desk, state = self._desk, self._state
        task = prompts.DECIDE.format(plan=prompts.bulleted(state.plan))
        if (verdict := await desk.consult(prompts.JUDGE, task, read_verdict)) is None:
            return
        decision, message = verdict.decision, desk.clean(verdict.message)
        state.evaluation = shorten(desk.clean(verdict.evaluation) or message, MAX_EVALUATION_CHARS)
        self._trace("decision", f"{decision}: {state.evaluation}".removesuffix(": "))
        if decision in (Decision.DONE, Decision.STUCK):
            state.phase, state.ending = Phase.END, GoalStatus(decision)
            state.message = message or state.notes[-1]
        elif decision is Decision.ASK:
            self._ask(message)
        elif decision is Decision.CONTINUE and state.plan:
            self._begin_step()
        else:
            self._notes.add(f"Evaluation: {state.evaluation}")
            state.phase = Phase.PLAN

    def _begin_step(self) -> None:
        self._need_a_step()
        state = self._state
        state.phase, state.step, state.steps = Phase.ACT, state.plan.pop(0), state.steps + 1
        self._trace("step", f"{state.steps}. {state.step}")

    def _ask(self, question: str) -> None:
        # Nobody should be asked for an answer that cannot be used.
        self._need_a_step()
        state = self._state
        state.phase, state.message = Phase.ASK, shorten(question, MAX_QUESTION_CHARS)
        state.answer_by_ms = self._desk.progress.now_ms + round(self._settings.answer_timeout_secs * 1000)
        self._trace("question", state.message)

    def _need_a_step(self) -> None:
        if self._state.steps >= (most := self._limits.max_steps):
            raise LimitReached(f"{most} step{'s' * (most != 1)}")
