"""What a caller says that a schedule is to do, checked."""

from collections.abc import Callable

from agent_core.automation.schedules.actions import TASK, TEXT, WORKFLOW
from agent_core.automation.schedules.schedule import Work
from agent_core.automation.workflows.inputs import checked_input
from agent_core.automation.workflows.service import Workflows
from agent_core.errors import InvalidInput, TooLarge
from agent_core.identity.principals import Principal
from agent_core.text import Json, to_json, well_formed

# Each run's job holds a copy.
MAX_CHARS = 8000
ONE_OF = "Give just one of text, task and workflow."


class Orders:
    def __init__(self, workflows: Workflows, redact: Callable[[str], str]) -> None:
        self.workflows = workflows
        self._redact = redact

    async def work(
        self, acting: Principal, text: str | None, task: str | None, workflow: str | None, given: Json | None
    ) -> Work | None:
        """None if it asks for nothing. `given` is the workflow's input."""
        if sum(map(bool, (text, task, workflow))) > 1:
            raise InvalidInput(ONE_OF)
        if workflow:
            await checked_input(await self.workflows.find(acting, workflow), given or {})
            _check_size(to_json(given))
            return Work(WORKFLOW, {WORKFLOW: workflow, "input": given or {}})
        if given:
            raise InvalidInput("An input is for a workflow. Name that too.")
        if text:
            return Work(TEXT, {TEXT: self._words(text)})
        if task:
            # The same agent again, since another may have more skills or a looser sandbox.
            return Work(TASK, {TASK: self._words(task), **({"agent": acting.agent} if acting.agent else {})})
        return None

    def _words(self, text: str) -> str:
        _check_size(text)
        if not text.strip():
            raise InvalidInput("The text is blank.")
        return self._redact(well_formed(text))


def required(work: Work | None) -> Work:
    if work is None:
        raise InvalidInput(ONE_OF)
    return work


def _check_size(text: str) -> None:
    if len(text) > MAX_CHARS:
        raise TooLarge(f"A schedule's text, task or input has at most {MAX_CHARS} characters.")
