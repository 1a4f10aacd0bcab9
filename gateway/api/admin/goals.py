"""Every principal's goals, which the console calls reasoning runs."""

from pydantic import Field

from agent_core.automation.goals.goals import Goals
from agent_core.automation.goals.record import Goal, GoalDetail, GoalSummary
from agent_core.automation.goals.terms import NewGoal, Text
from agent_core.automation.mandate import Mandate
from agent_core.kits.automation.goals import goals_of
from gateway.api.admin.background import WhoseWork, WorkList, WorkQuery
from gateway.api.admin.call import Call
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked

routes = AdminRoutes()
UNKNOWN = {404: "That principal has no goal with that id. It may have expired."}


class OwnedGoal(GoalSummary):
    principal: str
    cost_usd: float | None = Field(description="Null where a price is unknown.")


class EveryonesGoals(WorkList):
    goals: list[OwnedGoal]


class OwnedGoalDetail(GoalDetail):
    principal: str


class WordsForGoal(Asked):
    text: Text


@routes.get("/goals")
async def list_goals(call: Call, query: WorkQuery) -> EveryonesGoals:
    """List goals."""
    goals = _goals(call)
    found = await goals.newest(query.limit, query.principal)
    rows = [
        OwnedGoal(**dict(goal.summary()), principal=goal.principal, cost_usd=spent.cost_usd)
        for goal, spent in found.rows
    ]
    return EveryonesGoals(goals=rows, more=found.more)


@routes.post(
    "/goals",
    {403: "Goals are turned off.", 404: "The principal is unknown.", 409: "It has too many active goals."},
)
async def start_goal(call: Call, query: WhoseWork, body: NewGoal) -> OwnedGoalDetail:
    """Set a goal, with a principal's rights and budget."""
    acting = await call.services.tokens.existing_principal(query.principal)
    goal, _ = await _goals(call).start(Mandate.of(acting), body)
    call.noted["goal_id"] = goal.id
    return await _in_full(call, goal)


@routes.get("/goals/{goal_id}", UNKNOWN)
async def read_goal(call: Call, goal_id: str, query: WhoseWork) -> OwnedGoalDetail:
    """Look at a goal: its plans, steps, verdicts and spending."""
    return await _in_full(call, await _goals(call).find(query.principal, goal_id))


@routes.post("/goals/{goal_id}/messages", {409: "It has ended, or takes no more messages.", **UNKNOWN})
async def tell_goal(call: Call, goal_id: str, query: WhoseWork, body: WordsForGoal) -> OwnedGoalDetail:
    """Answer a goal's question, or change its course."""
    goals = _goals(call)
    await goals.say(await goals.find(query.principal, goal_id), body.text)
    return await _in_full(call, await goals.find(query.principal, goal_id))


@routes.post("/goals/{goal_id}/stop", UNKNOWN)
async def stop_goal(call: Call, goal_id: str, query: WhoseWork) -> OwnedGoalDetail:
    """Stop a goal. One that has ended stays as it is."""
    goals = _goals(call)
    return await _in_full(call, await goals.stop(await goals.find(query.principal, goal_id)))


async def _in_full(call: Call, goal: Goal) -> OwnedGoalDetail:
    return OwnedGoalDetail(**dict(await _goals(call).detail(goal)), principal=goal.principal)


def _goals(call: Call) -> Goals:
    return goals_of(call.services, call.runtime.settings)
