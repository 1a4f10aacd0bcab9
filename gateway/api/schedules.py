"""/v1/schedules: a principal's own, with the scope `chat`."""

from dataclasses import fields

from starlette.requests import Request
from starlette.responses import Response

from agent_core.automation.mandate import Mandate
from agent_core.automation.schedules.orders import required
from agent_core.automation.schedules.schedule import Work
from agent_core.automation.schedules.schedules import Schedules, id_for, standing_of
from agent_core.automation.schedules.wishes import Wish
from agent_core.errors import NotFound
from agent_core.identity.principals import Principal, Scope
from agent_core.kits.automation.schedules import schedules_of
from gateway.api import schedule_models as models
from gateway.api.edge import Edge
from gateway.api.operation import Answer, Operation, Parameter
from gateway.errors import json_response
from gateway.guards.bodies import SMALL_BODY_BYTES, header_text, parse_object, read_body, validate
from gateway.guards.tokens import bearer_token, token_digest


async def list_schedules(edge: Edge, request: Request) -> Response:
    found = await _schedules(edge).all((await _caller(edge, request)).name)
    return json_response({"schedules": [schedule.shown() for schedule in found]})


async def create_schedule(edge: Edge, request: Request) -> Response:
    caller, schedules = await _caller(edge, request, metered=True), _schedules(edge)
    wish, work = await _asked(schedules, caller, request, models.NewSchedule)
    key = header_text(request, "x-idempotency-key") or header_text(request, "idempotency-key")
    made = await schedules.create(
        Mandate.of(caller), wish, required(work), id=key and id_for(key), standing=standing_of(caller)
    )
    return json_response(made.shown() | await schedules.warning_for(made), 201)


async def get_schedule(edge: Edge, request: Request) -> Response:
    caller = await _caller(edge, request)
    schedule = await _schedules(edge).get(caller.name, request.path_params["id"])
    return json_response(schedule.shown(history=True))


async def change_schedule(edge: Edge, request: Request) -> Response:
    caller, schedules = await _caller(edge, request, metered=True), _schedules(edge)
    wish, work = await _asked(schedules, caller, request, models.ScheduleChange)
    changed = await schedules.update(
        caller.name,
        request.path_params["id"],
        wish,
        work,
        by=Mandate.of(caller),
        standing=standing_of(caller),
    )
    return json_response(changed.shown() | await schedules.warning_for(changed))


async def delete_schedule(edge: Edge, request: Request) -> Response:
    caller, schedule_id = await _caller(edge, request), request.path_params["id"]
    if not await _schedules(edge).remove(caller.name, schedule_id):
        raise NotFound("You have no schedule with that id.")
    return json_response({"id": schedule_id, "deleted": True})


async def run_schedule(edge: Edge, request: Request) -> Response:
    caller, schedule_id = await _caller(edge, request, metered=True), request.path_params["id"]
    run_id = await _schedules(edge).run_now(caller.name, schedule_id)
    return json_response({"id": run_id, "schedule": schedule_id}, 202)


async def _caller(edge: Edge, request: Request, *, metered: bool = False) -> Principal:
    """A `metered` call counts as a message, since it can start a turn."""
    gate = edge.gate
    charge = gate.quota.charge() if metered else None
    caller = await gate.authorize(token_digest(bearer_token(request)), Scope.CHAT, charge)
    if refusal := gate.quota.refusal(caller.quota_wait_secs):
        raise refusal
    return caller.principal


async def _asked(
    schedules: Schedules, caller: Principal, request: Request, shape: type[models.ScheduleChange]
) -> tuple[Wish, Work | None]:
    body = validate(shape, parse_object(await read_body(request, SMALL_BODY_BYTES)))
    wish = Wish(**{field.name: getattr(body, field.name) for field in fields(Wish)})
    return wish, await schedules.orders.work(caller, body.text, body.task, body.workflow, body.input)


def _schedules(edge: Edge) -> Schedules:
    return schedules_of(edge.runtime.services, edge.runtime.settings)


AWAY = {503: Answer("Redis is away.")}
FOR_ONE = {404: Answer("It is unknown, removed or another principal's."), **AWAY}
METERED = {429: Answer("The message quota is spent.")}
WITH_BODY = {
    400: Answer("The body is not valid, or its time has passed."),
    408: Answer("The request did not arrive in time."),
    413: Answer("The body is too large."),
    **METERED,
}
ALL, ONE = "/v1/schedules", "/v1/schedules/{id}"
WHICH = [Parameter("id", "path", "The schedule's id.", required=True)]
OPERATIONS = [
    Operation(
        "GET",
        ALL,
        list_schedules,
        "List your schedules.",
        {200: Answer("The oldest come first.", models.ScheduleList), **AWAY},
        token="required",
    ),
    Operation(
        "POST",
        ALL,
        create_schedule,
        "Make a schedule.",
        {
            201: Answer("The schedule, with its next runs.", models.StoredSchedule),
            404: Answer("The workflow is unknown, or not yours to run."),
            409: Answer("You have as many schedules as are allowed."),
            **WITH_BODY,
            **AWAY,
        },
        token="required",
        parameters=[
            Parameter("Idempotency-Key", "header", "A repeat gets the first schedule, as it stands.")
        ],
        body=models.NewSchedule,
    ),
    Operation(
        "GET",
        ONE,
        get_schedule,
        "Look at a schedule and its past runs.",
        {200: Answer("The schedule.", models.ScheduleWithHistory), **FOR_ONE},
        token="required",
        parameters=WHICH,
    ),
    Operation(
        "PATCH",
        ONE,
        change_schedule,
        "Change, pause or resume a schedule. What is left out stays.",
        {
            200: Answer("The schedule, with its next runs.", models.StoredSchedule),
            409: Answer("Other changes kept coming in between."),
            **WITH_BODY,
            **FOR_ONE,
        },
        token="required",
        parameters=WHICH,
        body=models.ScheduleChange,
    ),
    Operation(
        "DELETE",
        ONE,
        delete_schedule,
        "Remove a schedule with its history, and stop its runs.",
        {200: Answer("It is gone.", models.RemovedSchedule), **FOR_ONE},
        token="required",
        parameters=WHICH,
    ),
    Operation(
        "POST",
        f"{ONE}/runs",
        run_schedule,
        "Run a schedule now, even a paused one.",
        {
            202: Answer("The run is stored.", models.StartedRun),
            409: Answer("An earlier run has yet to end, and the schedule skips overlapping runs."),
            **METERED,
            **FOR_ONE,
        },
        token="required",
        parameters=WHICH,
    ),
]
