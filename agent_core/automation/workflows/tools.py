"""Each workflow as the skill workflow_NAME, for the agent and for MCP clients."""

import json
from collections.abc import Callable, Container
from dataclasses import replace
from functools import partial

from agent_core.agents.agents import Agents
from agent_core.automation.mandate import Mandate
from agent_core.automation.workflows.definition import Workflow
from agent_core.automation.workflows.service import Trigger, Workflows
from agent_core.automation.workflows.typed_input import without_nulls
from agent_core.errors import InvalidInput, NotFound, Overloaded, RateLimited, TooLarge
from agent_core.identity.principals import Principal
from agent_core.lanes.children import Child, Children, TooManyChildren, child_at, lane_for_child
from agent_core.remotes.names import argument_names
from agent_core.remotes.schemas import Hopeless, input_schema, with_names
from agent_core.skills.protocol import BoundCall, Kit, SkillContext, SkillError
from agent_core.skills.turn_skill import TurnContext, TurnSkill
from agent_core.spawning.rights import Confinement
from agent_core.spawning.settings import SpawnSettings
from agent_core.spawning.skill import CHECK_FIRST
from agent_core.spawning.turns import agents_above
from agent_core.text import Json

# Why a run did not begin, in words for whoever asked.
REFUSALS = (InvalidInput, TooLarge, NotFound, RateLimited, Overloaded)
NO_AGENT = ""
NOT_IN_THE_BACKGROUND = "Background work cannot start a workflow. Say that a person has to start it."


class Starter:
    def __init__(
        self,
        workflows: Workflows,
        children: Children,
        limits: SpawnSettings,
        agents: Agents,
        confinement: Confinement,
    ) -> None:
        self._workflows = workflows
        self._children = children
        self._limits = limits
        self._agents = agents
        self._confinement = confinement

    async def call(self, name: str, given: Json, context: SkillContext) -> str:
        """The agent gets the run's result. A client gets its id, and waits for it as for a turn."""
        if isinstance(context, TurnContext) and "origin" in context.lease.job.payload:
            raise SkillError(NOT_IN_THE_BACKGROUND)
        try:
            if isinstance(context, TurnContext) and context.conversation:
                return await self._run_within(name, given, context)
            return await self._start_apart(name, given, context)
        except REFUSALS as error:
            raise SkillError(error.message) from None

    async def _start_apart(self, name: str, given: Json, context: SkillContext) -> str:
        caller = Principal(context.principal, context.role)
        mandate = Mandate(caller.name, Mandate.of(caller).rights, {"by_program": True})
        receipt = await self._workflows.start(
            caller, name, given, trigger=Trigger.MCP, mandate=mandate, key=context.call_id
        )
        return receipt.job_id

    async def _run_within(self, name: str, given: Json, context: TurnContext) -> str:
        """As a child of the turn, so that it stops with it, and asks for its approvals there."""
        child = child_at(context.lease, context.place) or await self._start_child(name, given, context)
        secs = self._limits.timeout_secs
        if not (result := await self._children.result(context.lease, child, secs)):
            raise SkillError(f"The run was stopped after {secs:g} seconds. /run has no limit. {CHECK_FIRST}")
        if result["type"] == "done":
            return str(result["full_response"]) or "The run ended, with no output."
        what = "was cancelled." if result["type"] == "aborted" else f"failed. {result['message']}"
        raise SkillError(f"The run {child.id} {what} {CHECK_FIRST}")

    async def _start_child(self, name: str, given: Json, context: TurnContext) -> Child:
        lease, place, most = context.lease, context.place, self._limits.max_per_turn
        workflow = await self._workflows.find(context.acting, name)
        job = await self._workflows.job(
            workflow,
            Mandate.of(self._confined(context, workflow), lease.job),
            given,
            trigger=Trigger.AGENT,
            lane=lane_for_child(lease, place),
            deliver=False,
        )
        try:
            return await self._children.start(lease, place, job, most)
        except TooManyChildren:
            raise SkillError(f"One turn may start {most} runs and sub-agents, and this one has.") from None

    def _confined(self, context: TurnContext, workflow: Workflow) -> Principal:
        """A skill's step runs in the shared sandbox, and an agent's step may call on any other agent."""
        reached = [
            NO_AGENT,
            *(agent.name for agent in self._agents if any(it.agent for it in workflow.steps)),
        ]
        above = [*agents_above(context.lease), str(context.agent)]
        bars = (self._confinement.bars(name, above) for name in reached)
        return replace(context.acting, barred=context.acting.barred.union(*bars))


class WorkflowSkill(TurnSkill):
    def __init__(self, workflow: Workflow, starter: Starter) -> None:
        self.name = workflow.skill_name
        self.description = f"Run the workflow {workflow.name}. {workflow.description}".rstrip()
        # It changes nothing itself: each of its steps meets the policy.
        self.effect = "read"
        self.untrusted = True
        self.briefing = ""
        self.timeout_secs = None
        self.output_schema = None
        schema = _for_models(workflow.input)
        renamed = argument_names(schema["properties"])
        self.input_schema = with_names(schema, renamed)
        self._fields = {offered: field for field, offered in renamed.items()}
        self._workflow = workflow
        self._starter = starter

    def bind(self, arguments: str, context: SkillContext) -> BoundCall:
        """The input is checked as the run starts, against the definition that it will keep."""
        try:
            given = json.loads(arguments)
        except (ValueError, RecursionError):
            given = None
        if not isinstance(given, dict):
            raise SkillError(f"The arguments of {self.name} must be a JSON object.")
        given = {self._fields.get(name, name): value for name, value in given.items()}
        given = without_nulls(given, self._workflow.input)
        return BoundCall(partial(self._starter.call, self._workflow.name, given, context), self.effect, given)


class Offer:
    """This replica's copy of the workflows, as `skills`. A plugin keeps a name that it has `taken`."""

    def __init__(
        self, workflows: Workflows, starter: Starter, taken: Container[str], announce: Callable[[], None]
    ) -> None:
        self.skills: Kit = {}
        self._shelf = workflows.shelf
        self._starter = starter
        self._taken = taken
        self._announce = announce
        self._offered: list[Workflow] = []

    async def refresh(self) -> None:
        stored = [each for each in await self._shelf.all() if each.skill_name not in self._taken]
        if stored != self._offered:
            self._offered = stored
            self.start_with(self._starter)
            self._announce()

    def start_with(self, starter: Starter) -> None:
        self._starter = starter
        self.skills.clear()
        self.skills.update({each.skill_name: WorkflowSkill(each, starter) for each in self._offered})


def _for_models(schema: Json) -> Json:
    """One schema that a model's API refuses would fail every turn that is offered it."""
    try:
        return input_schema(schema)
    except Hopeless:
        return {"type": "object", "properties": {}}
