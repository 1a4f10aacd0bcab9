"""laneway goal"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from agent_core.errors import InvalidInput, describe
from agent_core.identity.principals import FIRST_OWNER
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command

if TYPE_CHECKING:
    from agent_core.automation.goals.goals import Goals
    from agent_core.automation.goals.record import Goal
    from agent_core.services import Services

T = TypeVar("T")
POLL_SECS = 0.25
NO_REPLICA = "No replica is running, so the goal waits. Start one with `laneway serve`."
app = typer.Typer(no_args_is_help=True, help="Goals: the agent plans, acts and checks until it is done.")
GoalId = Annotated[str, typer.Argument(metavar="ID", help="From `laneway goal list`, such as g1.")]
Whose = Annotated[str, typer.Option("--principal", help="Whose rights, budget and goals.")]
Wait = Annotated[
    float, typer.Option(min=0, metavar="SECS", help="Wait this long for it to end, or to need a person.")
]


@app.command()
def start(
    context: typer.Context,
    text: Annotated[str, typer.Argument(help="What is to be achieved.")],
    principal: Whose = FIRST_OWNER,
    skill: Annotated[
        list[str] | None, typer.Option(help="It may use no others. Repeat it for several.")
    ] = None,
    max_steps: Annotated[int | None, typer.Option(help="The most steps. Default: goals.max_steps.")] = None,
    max_model_calls: Annotated[
        int | None, typer.Option(help="The most model calls. Default: goals.max_model_calls.")
    ] = None,
    max_secs: Annotated[float | None, typer.Option(help="The most seconds. Default: goals.max_secs.")] = None,
    max_usd: Annotated[float | None, typer.Option(help="The most dollars. Default: goals.max_usd.")] = None,
    max_tokens: Annotated[
        int | None, typer.Option(help="The most tokens. Default: goals.max_tokens.")
    ] = None,
    wait: Wait = 0,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Set a goal, which a replica then works on. The limits can only be lower than the settings."""
    from pydantic import ValidationError

    from agent_core.automation.goals.terms import NewGoal
    from agent_core.automation.mandate import Mandate

    async def work(goals: Goals, services: Services) -> Goal:
        return (await goals.start(Mandate.of(await services.tokens.existing_principal(principal)), new))[0]

    with command(context, config, as_json) as invocation:
        try:
            new = NewGoal(
                text=text,
                skills=skill,
                max_steps=max_steps,
                max_model_calls=max_model_calls,
                max_secs=max_secs,
                max_usd=max_usd,
                max_tokens=max_tokens,
            )
        except ValidationError as error:
            raise InvalidInput(f"{describe(error)}.") from None
        _fail_unless_reached(_report(invocation, principal, work, wait))


@app.command("list")
def list_goals(
    context: typer.Context,
    principal: Whose = FIRST_OWNER,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List a principal's goals, newest first."""
    from agent_core.automation.goals.wording import headline

    with command(context, config, as_json) as invocation:
        found = _with_goals(invocation, lambda goals, _: goals.all(principal))
        text = _printable("\n".join(map(headline, found))) or f"{principal} has no goals."
        invocation.show([goal.summary().model_dump() for goal in found], text)


@app.command()
def show(
    context: typer.Context,
    goal_id: GoalId,
    principal: Whose = FIRST_OWNER,
    wait: Wait = 0,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a goal with its spending and its trace."""
    with command(context, config, as_json) as invocation:
        _report(invocation, principal, lambda goals, _: goals.find(principal, goal_id), wait)


@app.command("answer", help="Answer a goal's question.")
@app.command("steer", help="Change a goal's course. It plans anew.")
def say(
    context: typer.Context,
    goal_id: GoalId,
    text: Annotated[str, typer.Argument(help="What to tell it.")],
    principal: Whose = FIRST_OWNER,
    wait: Wait = 0,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    async def work(goals: Goals, _: Services) -> Goal:
        await goals.say(await goals.find(principal, goal_id), text)
        return await goals.find(principal, goal_id)

    with command(context, config, as_json) as invocation:
        _fail_unless_reached(_report(invocation, principal, work, wait))


@app.command()
def stop(
    context: typer.Context,
    goal_id: GoalId,
    principal: Whose = FIRST_OWNER,
    wait: Wait = 0,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Stop a goal. One that has ended stays as it is."""

    async def work(goals: Goals, _: Services) -> Goal:
        return await goals.stop(await goals.find(principal, goal_id))

    with command(context, config, as_json) as invocation:
        _report(invocation, principal, work, wait)


def _report(
    invocation: Invocation,
    principal: str,
    work: Callable[[Goals, Services], Awaitable[Goal]],
    wait_secs: float,
) -> Goal:
    from agent_core.automation.goals.progress import GoalStatus
    from agent_core.automation.goals.wording import account

    busy = (GoalStatus.QUEUED, GoalStatus.RUNNING, GoalStatus.STOPPING)

    async def report(goals: Goals, services: Services) -> Goal:
        goal, clock = await work(goals, services), asyncio.get_running_loop().time
        deadline = clock() + wait_secs
        while goal.status in busy and clock() < deadline:
            await asyncio.sleep(POLL_SECS)
            goal = await goals.find(principal, goal.id)
        text = _printable(account(goal, await goals.spent(goal)))
        if goal.status in busy and not await services.nodes.living():
            text += f"\n{NO_REPLICA}"
        invocation.show((await goals.detail(goal)).model_dump(), text)
        return goal

    return _with_goals(invocation, report)


def _fail_unless_reached(goal: Goal) -> None:
    from agent_core.automation.goals.progress import GoalStatus

    if not goal.is_active and goal.status is not GoalStatus.DONE:
        raise typer.Exit(1)


def _with_goals(invocation: Invocation, work: Callable[[Goals, Services], Awaitable[T]]) -> T:
    from agent_core.kits.automation.goals import goals_of

    return invocation.with_services(
        lambda services: work(goals_of(services, invocation.settings()), services)
    )


def _printable(text: str) -> str:
    """Models and pages wrote some of this, and must not reach the terminal's escape codes."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)
