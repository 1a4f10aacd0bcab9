"""/v1/workflows and /v1/runs: start a workflow, then follow or cancel the run."""

from contextlib import suppress

from starlette.requests import Request
from starlette.responses import Response

from agent_core.automation.workflows.service import Trigger
from agent_core.errors import TryLater
from agent_core.identity.principals import Principal, Scope
from agent_core.lanes.jobs import Status
from agent_core.lanes.worker import Submission
from agent_core.telemetry.traces import continuing
from gateway.api import workflow_models as models
from gateway.api.approvals import Approval
from gateway.api.edge import Edge
from gateway.api.operation import Answer, Operation, Parameter
from gateway.api.session_models import Query
from gateway.api.sessions import admitted, parameters_of
from gateway.api.webhook import KEY_SCHEMA, Accepted
from gateway.errors import json_response
from gateway.guards.bodies import header_text, parse_object, read_body, validate
from gateway.guards.tokens import bearer_token, check_webhook_secret, token_digest

# Room for the largest input, however its characters are escaped.
MAX_BODY_BYTES = 2 * 1024 * 1024


async def list_workflows(edge: Edge, request: Request) -> Response:
    usable = await edge.workflows.usable_by(await _caller(edge, request))
    return json_response({"workflows": list(map(models.shown, usable))})


async def get_workflow(edge: Edge, request: Request) -> Response:
    caller = await _caller(edge, request)
    return json_response(models.shown(await edge.workflows.find(caller, request.path_params["name"])))


async def start_run(edge: Edge, request: Request) -> Response:
    digest, name = token_digest(bearer_token(request)), request.path_params["name"]
    check_webhook_secret(request, edge.settings)
    key = header_text(request, "x-idempotency-key") or header_text(request, "idempotency-key")
    async with edge.gate.metered(digest, Scope.CHAT) as meter:
        caller = meter.caller
        asked = validate(models.NewRun, parse_object(await read_body(request, MAX_BODY_BYTES) or b"{}"))
        with continuing(request.headers.get("traceparent")):
            receipt = await edge.workflows.start(
                caller.principal, name, asked.input, trigger=Trigger.API, key=key, refusal=meter.refusal
            )
        meter.is_repeat = receipt.joined
    repeat = {"idempotent": True} if receipt.repeat else {}
    run = {"id": receipt.job_id, "status": receipt.status}
    # The run is stored, so a replica that cannot wait for it says 202.
    with suppress(TryLater):
        if asked.wait_secs and not receipt.result:
            with edge.call_caps.place(caller):
                async with edge.open_calls.hold(caller):
                    await edge.runtime.feeds.result(Submission(receipt, None), asked.wait_secs)
        if asked.wait_secs or receipt.result:
            whole = await edge.workflows.runs.get(caller.principal.name, receipt.job_id)
            if whole["ended_at"]:
                return json_response(whole | repeat)
            run["status"] = whole["status"]
    return json_response(run | repeat, 202, {"Location": f"/v1/runs/{receipt.job_id}"})


async def list_runs(edge: Edge, request: Request) -> Response:
    query = await admitted(edge, request, models.RunsQuery)
    runs = await edge.workflows.runs.latest(query.principal, query.workflow, query.limit)
    return json_response({"runs": runs})


async def get_run(edge: Edge, request: Request) -> Response:
    query = await admitted(edge, request, Query)
    run = await edge.workflows.runs.get(query.principal, request.path_params["id"])
    if run["status"] == Status.WAITING and (job := await edge.runtime.services.lanes.find(run["id"])):
        waiting = await edge.runtime.approvals.pending_in(job.top_lane)
        fields = Approval.model_fields
        run["approvals"] = [
            {name: each.shown()[name] for name in fields} for each in waiting if each.turn_id == job.top
        ]
    return json_response(run)


async def cancel_run(edge: Edge, request: Request) -> Response:
    query = await admitted(edge, request, Query)
    return json_response(await edge.workflows.runs.cancel(query.principal, request.path_params["id"]))


async def _caller(edge: Edge, request: Request) -> Principal:
    return (await edge.gate.authorize(token_digest(bearer_token(request)), Scope.CHAT)).principal


AWAY = {503: Answer("Redis is away.")}
NO_WORKFLOW = {404: Answer("There is none of that name that the caller may run."), **AWAY}
FOR_RUNS = {400: Answer("The request is not valid."), **AWAY}
NO_RUN = {404: Answer("It is unknown, expired or another principal's."), **FOR_RUNS}
NAME = Parameter("name", "path", "The workflow's name.", required=True)
ONE_RUN = [Parameter("id", "path", "The run's id.", required=True), *parameters_of(Query, in_path=False)]
OPERATIONS = [
    Operation(
        "GET",
        "/v1/workflows",
        list_workflows,
        "List the workflows that the caller may run.",
        {200: Answer("By name.", models.WorkflowList), **AWAY},
        token="required",
    ),
    Operation(
        "GET",
        "/v1/workflows/{name}",
        get_workflow,
        "Look at a workflow.",
        {200: Answer("The workflow.", models.Workflow), **NO_WORKFLOW},
        token="required",
        parameters=[NAME],
    ),
    Operation(
        "POST",
        "/v1/workflows/{name}/runs",
        start_run,
        "Start a run. It counts as a message, and hanging up does not cancel it.",
        {
            200: Answer("It has ended, well or not: see `status`.", models.Run),
            202: Answer("It is stored, and has not ended. `Location` names it.", Accepted),
            400: Answer("The body or the key is not valid, or the input does not fit."),
            408: Answer("The request did not arrive in time."),
            413: Answer("The input is over 256 KiB."),
            422: Answer("The idempotency key was first used with another workflow or input."),
            429: Answer("Over the quota, or too many of the caller's runs have yet to end."),
            **NO_WORKFLOW,
        },
        token="required",
        body=models.NewRun,
        parameters=[
            NAME,
            Parameter("X-Idempotency-Key", "header", "A repeat joins the first run.", KEY_SCHEMA),
            Parameter("Idempotency-Key", "header", "Used when X-Idempotency-Key is absent."),
            Parameter("X-Webhook-Secret", "header", "Required when gateway.webhook_secret is set."),
        ],
    ),
    Operation(
        "GET",
        "/v1/runs",
        list_runs,
        "List runs.",
        {200: Answer("Those that began last come first.", models.RunList), **FOR_RUNS},
        token="required",
        parameters=parameters_of(models.RunsQuery, in_path=False),
    ),
    Operation(
        "GET",
        "/v1/runs/{id}",
        get_run,
        "Look at a run, with its steps.",
        {200: Answer("The run as it stands.", models.Run), **NO_RUN},
        token="required",
        parameters=ONE_RUN,
    ),
    Operation(
        "DELETE",
        "/v1/runs/{id}",
        cancel_run,
        "Cancel a run. A step that is running stops a moment later.",
        {
            200: Answer("The run as it stands.", models.Run),
            409: Answer("It is done or has failed."),
            **NO_RUN,
        },
        token="required",
        parameters=ONE_RUN,
    ),
]
