"""What every door to the workflows uses: who may run which, and how a run begins."""

import hashlib
import secrets
from contextlib import suppress
from enum import StrEnum, auto
from typing import Protocol

import orjson

from agent_core.automation.mandate import Mandate, Origin
from agent_core.automation.workflows.definition import Workflow
from agent_core.automation.workflows.inputs import checked_input
from agent_core.automation.workflows.outline import outline_of
from agent_core.automation.workflows.runs import KIND, Runs
from agent_core.automation.workflows.settings import WorkflowSettings
from agent_core.automation.workflows.shelf import NoSuchWorkflow, Shelf
from agent_core.errors import InvalidInput, LanewayError, RateLimited, StoreUnavailable
from agent_core.identity.principals import Principal
from agent_core.identity.quota import Quotas
from agent_core.lanes.jobs import Dedupe, NewJob
from agent_core.lanes.lanes import Lanes, Receipt
from agent_core.lanes.settings import DAY_SECS
from agent_core.lanes.shards import Shards
from agent_core.skills.policy import Policy
from agent_core.skills.settings import AutonomySettings, RolesSettings
from agent_core.store.keys import address
from agent_core.text import Json
from agent_core.turn.inbound import MAX_KEY_CHARS

KEY_SECS = DAY_SECS
# As long as a platform may deliver an event again.
REDELIVERY_SECS = 7 * DAY_SECS
# The journal's first entry: the definition that the run keeps, and its input.
BRIEF = "brief"


class Trigger(StrEnum):
    CHAT = auto()
    HOOK = auto()
    API = auto()
    CLI = auto()
    MCP = auto()
    SCHEDULE = auto()
    AGENT = auto()


class Workflows:
    def __init__(self, shards: Shards, lanes: Lanes, policy: Policy, settings: WorkflowSettings) -> None:
        self.shelf = Shelf(shards.store)
        self.runs = Runs(shards.store, lanes, settings)
        self._lanes = lanes
        self._policy = policy
        self._settings = settings

    def may_run(self, acting: Principal, workflow: Workflow) -> bool:
        return self._policy.may_use(acting, workflow.skill_name)

    def needs_approval(self, workflow: Workflow) -> bool:
        """To begin at all. It changes nothing itself, so only `always_ask` can want that."""
        return self._policy.foresee(workflow.skill_name, "read").asks

    async def usable_by(self, acting: Principal) -> list[Workflow]:
        return [workflow for workflow in await self.shelf.all() if self.may_run(acting, workflow)]

    async def find(self, acting: Principal, name: str) -> Workflow:
        """One that the principal may not run is as absent as one that does not exist."""
        with suppress(NoSuchWorkflow):
            if self.may_run(acting, workflow := await self.shelf.get(name)):
                return workflow
        raise NoSuchWorkflow(name, [each.name for each in await self.usable_by(acting)])

    async def outlined_run(self, owner: str, run_id: str) -> Json:
        """With the graph of the definition that it began with, if that is still known."""
        run, outline = await self.runs.get(owner, run_id), await self.runs.outline(owner, run_id)
        with suppress(NoSuchWorkflow):
            if not outline and (shelved := await self.shelf.get(run["workflow"])).version == run["version"]:
                outline = outline_of(shelved)
        return run | {"outline": outline}

    async def job(
        self,
        workflow: Workflow,
        mandate: Mandate,
        given: object,
        *,
        trigger: Trigger,
        key: str | None = None,
        lane: str | None = None,
        deliver: bool = True,
        redelivered: bool = True,
    ) -> NewJob:
        """`lane` is for a child. A repeat of `key` is dropped if `redelivered`, and else is a retry."""
        if len(key or "") > MAX_KEY_CHARS:
            raise InvalidInput(f"An idempotency key has at most {MAX_KEY_CHARS} characters.")
        checked = await checked_input(workflow, given)
        name = hashlib.sha256((key or secrets.token_hex()).encode(errors="replace")).hexdigest()[:32]
        dedupe = Dedupe(name, None, REDELIVERY_SECS)
        if not redelivered:
            asked = orjson.dumps([workflow.name, checked], option=orjson.OPT_SORT_KEYS)
            dedupe = Dedupe(name, asked.decode(), KEY_SECS)
        about = {"workflow": workflow.name, "version": workflow.version, "trigger": trigger}
        return NewJob(
            lane or address("workflow", mandate.owner, name),
            KIND,
            mandate.job_owner,
            mandate.payload(Origin.WORKFLOW) | about | {"deliver": deliver},
            dedupe if key else None,
            journal={BRIEF: {"definition": workflow.stored(), "input": checked}},
        )

    async def start(
        self,
        acting: Principal,
        name: str,
        given: object,
        *,
        trigger: Trigger,
        mandate: Mandate | None = None,
        key: str | None = None,
        redelivered: bool = False,
        refusal: LanewayError | None = None,
    ) -> Receipt:
        """The receipt's `job_id` is the run's id. `refusal` is raised unless it is a repeat."""
        workflow, mandate = await self.find(acting, name), mandate or Mandate.of(acting)
        job = await self.job(workflow, mandate, given, trigger=trigger, key=key, redelivered=redelivered)
        if not refusal and not await self.runs.has_room(mandate.owner):
            message = f"{self._settings.max_open_runs} of your runs have yet to end. Wait, or cancel one."
            refusal = RateLimited(message, retry_after=30, code="too_many_runs")
        receipt, _ = await self._lanes.accept(job, refusal=refusal, capped=True)
        # So that it is listed while it waits for a worker. The run would file itself anyway.
        with suppress(StoreUnavailable):
            if not receipt.joined and (accepted := await self._lanes.find(receipt.job_id)):
                await self.runs.file(accepted, {})
        return receipt


class Configured(Protocol):
    """The settings that matter here. CoreSettings is in a layer above."""

    @property
    def autonomy(self) -> AutonomySettings: ...
    @property
    def roles(self) -> RolesSettings: ...
    @property
    def workflows(self) -> WorkflowSettings: ...


def workflows_of(settings: Configured, shards: Shards, lanes: Lanes, quotas: Quotas) -> Workflows:
    policy = Policy(settings.autonomy, set(settings.roles.member.skills), quotas)
    return Workflows(shards, lanes, policy, settings.workflows)
