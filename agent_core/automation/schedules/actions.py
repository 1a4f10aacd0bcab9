"""What a schedule can do. An action is a function from a run to its result, and fails by raising."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from agent_core.automation.errands import errand
from agent_core.automation.mandate import Origin
from agent_core.automation.schedules.phrases import the_present
from agent_core.automation.schedules.schedule import Plan
from agent_core.automation.workflows.service import Trigger, Workflows
from agent_core.automation.zones import zone_named
from agent_core.chats.people import People
from agent_core.errors import InvalidInput, LanewayError
from agent_core.identity.principals import Principal
from agent_core.lanes.children import Children, child_at, lane_for_child
from agent_core.lanes.jobs import NewJob
from agent_core.lanes.lease import Lease
from agent_core.lanes.settings import DAY_SECS
from agent_core.text import Json

TEXT, TASK, WORKFLOW = "text", "task", "workflow"
PLACE = "0"
UNKNOWN_DESTINATION = "unknown_destination"
# Turns, approvals and workflows have limits of their own. This one only ensures that a run ends.
LONGEST_RUN_SECS = 31 * DAY_SECS
BRIEFING = (
    "This task is a run of the schedule {id}, which was set up earlier. Carry it out now, and do not "
    "schedule it again. Your answer is sent as a message, whose reader cannot be asked back. {present}"
)


@dataclass(frozen=True)
class Result:
    """`text` is delivered, as Markdown unless it is `literal`. The history has `note`, or else its start.

    A run that is `skipped` is neither a failure nor a success.
    """

    text: str = ""
    literal: bool = True
    note: str = ""
    skipped: bool = False


@dataclass(frozen=True)
class Run:
    """`acting` has the rights that the schedule's principal has now."""

    lease: Lease
    acting: Principal
    plan: Plan
    due_ms: int
    children: Children

    @property
    def has_child(self) -> bool:
        return child_at(self.lease, PLACE) is not None

    async def child(self, job_in: Callable[[str], NewJob]) -> Json:
        """Starts a job in the lane that it is given, once. Parks until that has its `done` frame."""
        if (child := child_at(self.lease, PLACE)) is None:
            job = job_in(lane_for_child(self.lease, PLACE))
            child = await self.children.start(self.lease, PLACE, job, most=1)
        if (result := await self.children.result(self.lease, child, LONGEST_RUN_SECS)) is None:
            raise LanewayError("It did not end in time.", code="run_timeout")
        if result["type"] != "done":
            raise LanewayError(
                result.get("message", "It was stopped."), code=result.get("code", "cancelled").lower()
            )
        return result


Action = Callable[[Run], Awaitable[Result]]


async def send_text(run: Run) -> Result:
    return Result(run.plan.arguments[TEXT])


async def do_task(run: Run) -> Result:
    plan = run.plan
    present = the_present(zone_named(plan.timing.zone), run.lease.claim.at_ms)
    done = await run.child(
        lambda lane: errand(
            lane,
            plan.mandate,
            Origin.SCHEDULE,
            plan.arguments[TASK],
            agent=plan.arguments.get("agent"),
            briefings=[BRIEFING.format(id=plan.id, present=present)],
        )
    )
    return Result(done["full_response"], literal=False)


async def start_workflow(workflows: Workflows, run: Run) -> Result:
    """As the workflow is defined by now, and if the principal may still run it."""
    arguments = run.plan.arguments
    if not run.has_child:
        workflow = await workflows.find(run.acting, arguments[WORKFLOW])
        job = await workflows.job(
            workflow, run.plan.mandate, arguments["input"], trigger=Trigger.SCHEDULE, deliver=False
        )
    done = await run.child(lambda lane: replace(job, lane=lane))
    return Result(done["full_response"], literal=False)


def check_destination(people: People, destination: str | None) -> None:
    """Only a replica knows the channels."""
    try:
        if destination and people.address_of:
            people.address_of(destination)
    except ValueError as error:
        raise InvalidInput(f"{error}.", code=UNKNOWN_DESTINATION) from None
