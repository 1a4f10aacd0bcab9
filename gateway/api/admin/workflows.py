"""The workflows, and every principal's runs."""

from pydantic import Field

from agent_core.automation.workflows.outline import outline_of
from agent_core.automation.workflows.service import Trigger
from agent_core.text import Json
from gateway.api import workflow_models as models
from gateway.api.admin.background import MAX_NAME_CHARS, WhoseWork, WorkList, WorkQuery
from gateway.api.admin.call import Call
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked, Done, Shape
from gateway.api.workflows import MAX_BODY_BYTES

routes = AdminRoutes()
NO_RUN = {404: "That principal has no run with that id. It may have expired."}


class OutlinedStep(Shape):
    name: str
    kind: str
    uses: str | None = Field(description="Its skill, agent or tier.")
    asks: bool = Field(description="Whether it waits for an owner's approval.")
    routes: dict[str, str] = Field(description="By branch: a step's name, `end` or `fail`.")


class ShelvedWorkflow(models.Workflow):
    steps: int


class ShelvedWorkflows(Shape):
    workflows: list[ShelvedWorkflow]


class WorkflowInFull(models.Workflow):
    outline: list[OutlinedStep]
    source: str = Field(description="The file as it was added.")


class EveryonesRunsQuery(WorkQuery):
    workflow: str = Field("", max_length=64, description="Only the runs of this workflow.")


class OwnedRun(models.RunSummary):
    principal: str = Field(description="Who started it.")


class EveryonesRuns(WorkList):
    runs: list[OwnedRun]


class OutlinedRun(OwnedRun):
    input: Json | None
    output: object
    steps: list[Json] = Field(description="Each pass through a step: its input, result, branch and cost.")
    outline: list[OutlinedStep] | None = Field(description="Null if its definition is no longer known.")


class RunOrder(Asked):
    principal: str | None = Field(
        None, max_length=MAX_NAME_CHARS, description="Whose rights, memory and budget. Default: the caller's."
    )
    input: Json = Field(default_factory=dict)


class OrderedRun(Shape):
    id: str
    principal: str


@routes.get("/workflows", audited=False)
async def list_workflows(call: Call) -> ShelvedWorkflows:
    """List the workflows."""
    found = await call.edge.workflows.shelf.all()
    return ShelvedWorkflows(workflows=[models.shown(each) | {"steps": len(each.steps)} for each in found])


@routes.get("/workflows/{name}", {404: "No workflow has that name."})
async def read_workflow(call: Call, name: str) -> WorkflowInFull:
    """Look at a workflow's graph and file."""
    shelf = call.edge.workflows.shelf
    workflow, source = await shelf.get(name), call.services.redact(await shelf.source(name))
    return WorkflowInFull(**models.shown(workflow), outline=outline_of(workflow), source=source)


@routes.post(
    "/workflows/{name}/runs",
    {404: "The principal is unknown, or has no such workflow.", 429: "Too many of its runs have yet to end."},
    max_body_bytes=MAX_BODY_BYTES,
)
async def start_workflow_run(call: Call, name: str, body: RunOrder) -> OrderedRun:
    """Start a run."""
    call.noted["principal"] = principal = body.principal or call.caller.principal.name
    acting = await call.services.tokens.existing_principal(principal)
    receipt = await call.edge.workflows.start(acting, name, body.input, trigger=Trigger.API)
    call.noted["run_id"] = receipt.job_id
    return OrderedRun(id=receipt.job_id, principal=principal)


@routes.get("/runs")
async def list_workflow_runs(call: Call, query: EveryonesRunsQuery) -> EveryonesRuns:
    """List runs of workflows."""
    found = await call.edge.workflows.runs.newest(query.limit, query.principal, query.workflow)
    return EveryonesRuns(runs=found.rows, more=found.more)


@routes.get("/runs/{run_id}", NO_RUN)
async def read_workflow_run(call: Call, run_id: str, query: WhoseWork) -> OutlinedRun:
    """Look at a run, with its steps and the graph that it follows."""
    run = await call.edge.workflows.outlined_run(query.principal, run_id)
    return OutlinedRun(**run, principal=query.principal)


@routes.post("/runs/{run_id}/cancel", {409: "It is done or has failed.", **NO_RUN})
async def cancel_workflow_run(call: Call, run_id: str, query: WhoseWork) -> Done:
    """Cancel a run. What its steps have done stays done."""
    await call.edge.workflows.runs.cancel(query.principal, run_id)
    return Done()
