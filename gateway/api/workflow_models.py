"""The shapes of /v1/workflows and /v1/runs."""

from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

from agent_core.automation.workflows import definition
from agent_core.automation.workflows.service import Trigger
from agent_core.lanes.jobs import Status
from agent_core.text import Json, shorten
from gateway.api.approvals import Approval
from gateway.api.session_models import Query


class Workflow(BaseModel):
    name: str
    description: str
    version: str
    input: Json = Field(description="The JSON Schema of a run's input.")


def shown(workflow: definition.Workflow) -> Json:
    return {name: getattr(workflow, name) for name in Workflow.model_fields}


class WorkflowList(BaseModel):
    workflows: list[Workflow]


class NewRun(BaseModel, extra="forbid"):
    input: Json = Field(default_factory=dict)
    wait_secs: float = Field(0, ge=0, le=300, strict=True, description="How long to wait for its end.")

    @model_validator(mode="before")
    @classmethod
    def _explain_strays(cls, body: Json) -> Json:
        if stray := next((name for name in body if name not in cls.model_fields), None):
            raise ValueError(f'{shorten(stray, 64)} is unknown. The workflow\'s fields go inside "input"')
        return body


class RunsQuery(Query):
    workflow: str = Field("", max_length=64, description="Only the runs of this workflow.")
    limit: int = Field(20, ge=1, le=10_000, description="How many at most.")


class RunSummary(BaseModel):
    id: str
    workflow: str
    version: str = Field(description="Of the definition that it began with.")
    trigger: Trigger
    acts_as: str = Field(description="Whose data it uses: its starter's, or a group's.")
    status: Status
    step: str | None = Field(description="The one that it is at, or ended at.")
    started_at: str
    ended_at: str | None
    duration_ms: int | None
    cost_usd: float | None = Field(description="Null where a price is unknown.")
    error: str | None
    code: str | None


class RunList(BaseModel):
    runs: list[RunSummary]


class Run(RunSummary):
    input: Json | None
    output: Any
    steps: list[Json] = Field(description="Each has its input, result, branch, duration and cost.")
    approvals: list[Approval] | None = Field(None, description="When it is waiting.")
    idempotent: Literal[True] | None = Field(None, description="The key was known.")
