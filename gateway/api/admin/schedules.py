"""Every principal's schedules."""

from agent_core.automation.schedules.schedules import Schedules
from agent_core.kits.automation.schedules import schedules_of
from gateway.api.admin.background import WhoseWork, WorkList, WorkQuery
from gateway.api.admin.call import Call
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Done
from gateway.api.schedule_models import Schedule, ScheduleWithHistory, StartedRun

routes = AdminRoutes()
UNKNOWN = {404: "That principal has no schedule with that id."}
CONTESTED = {409: "Other changes kept coming in between.", **UNKNOWN}


class WordedSchedule(Schedule):
    when_in_words: str


class WordedScheduleWithHistory(WordedSchedule, ScheduleWithHistory):
    pass


class EveryonesSchedules(WorkList):
    schedules: list[WordedSchedule]


@routes.get("/schedules")
async def list_schedules(call: Call, query: WorkQuery) -> EveryonesSchedules:
    """List schedules, with their next and last runs."""
    found = await _schedules(call).newest(query.limit, query.principal)
    rows = [each.shown() | {"when_in_words": each.plan.timing.in_words()} for each in found.rows]
    return EveryonesSchedules(schedules=rows, more=found.more)


@routes.get("/schedules/{schedule_id}", UNKNOWN)
async def read_schedule(call: Call, schedule_id: str, query: WhoseWork) -> WordedScheduleWithHistory:
    """Look at a schedule and its past runs."""
    schedule = await _schedules(call).get(query.principal, schedule_id)
    return WordedScheduleWithHistory(
        **schedule.shown(history=True), when_in_words=schedule.plan.timing.in_words()
    )


@routes.post("/schedules/{schedule_id}/pause", CONTESTED)
async def pause_schedule(call: Call, schedule_id: str, query: WhoseWork) -> Schedule:
    """Start no more runs. One that has begun goes on."""
    return Schedule(**(await _schedules(call).pause(query.principal, schedule_id)).shown())


@routes.post("/schedules/{schedule_id}/resume", CONTESTED)
async def resume_schedule(call: Call, schedule_id: str, query: WhoseWork) -> Schedule:
    """Go on from now. Runs that fell in the pause are not made up."""
    return Schedule(**(await _schedules(call).resume(query.principal, schedule_id)).shown())


@routes.post("/schedules/{schedule_id}/run", {409: "An earlier run has yet to end.", **UNKNOWN})
async def run_schedule(call: Call, schedule_id: str, query: WhoseWork) -> StartedRun:
    """Run a schedule now, even a paused one."""
    return StartedRun(id=await _schedules(call).run_now(query.principal, schedule_id), schedule=schedule_id)


@routes.delete("/schedules/{schedule_id}", UNKNOWN)
async def delete_schedule(call: Call, schedule_id: str, query: WhoseWork) -> Done:
    """Remove a schedule with its history, and stop its runs."""
    schedules = _schedules(call)
    await schedules.get(query.principal, schedule_id)
    await schedules.remove(query.principal, schedule_id)
    return Done()


def _schedules(call: Call) -> Schedules:
    return schedules_of(call.services, call.runtime.settings)
