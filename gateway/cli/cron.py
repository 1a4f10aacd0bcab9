"""laneway cron"""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from agent_core.errors import InvalidInput, NotFound
from agent_core.identity.principals import FIRST_OWNER
from agent_core.text import Json, well_formed
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command

if TYPE_CHECKING:
    from agent_core.automation.schedules.schedules import Schedules
    from agent_core.services import Services

T = TypeVar("T")
app = typer.Typer(
    no_args_is_help=True, help="Schedules: reminders, tasks and workflows that run at set times."
)
COLUMNS = ("id", "principal", "state", "when", "timezone", "next_run", "last_run", "action", "name")


def _as_text(argument: str | None) -> str | None:
    """A shell can pass bytes that are not UTF-8."""
    return argument and well_formed(argument)


Which = Annotated[str, typer.Argument(metavar="ID", callback=_as_text, help="From `laneway cron list`.")]
Whose = Annotated[str | None, typer.Option(callback=_as_text, help="Look only among this principal's.")]


@app.command()
def preview(
    context: typer.Context,
    expression: Annotated[str, typer.Argument(metavar="EXPR", help='Five fields, as in "0 9 * * MON-FRI".')],
    tz: Annotated[str | None, typer.Option(help="An IANA zone. Default: automation.timezone.")] = None,
    after: Annotated[str | None, typer.Option(help="An ISO 8601 time, in place of now.")] = None,
    count: Annotated[int, typer.Option(min=1, max=10_000, help="How many runs.")] = 5,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show when a cron expression runs next. It needs no Redis."""
    from agent_core.automation.schedules.phrases import iso_instant
    from agent_core.automation.schedules.timing import Timing, checked_cron
    from agent_core.automation.zones import zone_named

    with command(context, config, as_json) as invocation:
        zone = zone_named(invocation.settings().automation.timezone if tz is None else tz)
        after_ms = round(time.time() * 1000) if after is None else iso_instant(after, zone)
        runs = Timing(zone.key, cron=checked_cron(expression)).preview(after_ms, count)
        invocation.show(runs, "\n".join(runs))


@app.command()
def add(
    context: typer.Context,
    when: Annotated[
        str, typer.Argument(help='Cron such as "0 9 * * 1-5", "every 2h", "in 20m" or "2031-05-04 09:00".')
    ],
    text: Annotated[str | None, typer.Option(help="Send this, with no model call.")] = None,
    task: Annotated[str | None, typer.Option(help="Have the agent do this, and send its answer.")] = None,
    workflow: Annotated[
        str | None, typer.Option(callback=_as_text, help="Run this, and send its output.")
    ] = None,
    given: Annotated[
        str | None,
        typer.Option("--input", callback=_as_text, help="For the workflow: JSON, or name=value pairs."),
    ] = None,
    tz: Annotated[str | None, typer.Option(help="An IANA zone. Default: the principal's.")] = None,
    to: Annotated[
        str | None, typer.Option(callback=_as_text, help="CHANNEL:CHAT. Default: the principal's own chats.")
    ] = None,
    principal: Annotated[str, typer.Option(callback=_as_text, help="Whose rights and budget.")] = FIRST_OWNER,
    name: Annotated[str | None, typer.Option(help="For lists and notices.")] = None,
    active_hours: Annotated[str | None, typer.Option(help="For an interval, such as 08:00-22:00.")] = None,
    missed: Annotated[
        Literal["once", "skip", "all"], typer.Option(help="What to run of those due while no replica ran.")
    ] = "once",
    overlap: Annotated[
        Literal["skip", "queue", "replace"] | None,
        typer.Option(help="If the run before has not ended. Default: skip, or for a text queue."),
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a schedule, and show its next runs."""
    from agent_core.automation.mandate import Mandate
    from agent_core.automation.schedules.orders import required
    from agent_core.automation.schedules.wishes import Wish
    from agent_core.automation.workflows.typed_input import typed_input
    from agent_core.sessions.session import check_owner

    async def create(services: Services, schedules: Schedules) -> Json:
        check_owner(principal)
        # Only a token's principal is on record before it has said anything.
        look_up = services.tokens.principal if ":" in principal else services.tokens.existing_principal
        acting = await look_up(principal)
        schema = (await schedules.orders.workflows.find(acting, workflow)).input if workflow else {}
        if given and not workflow:
            raise InvalidInput("--input is for a workflow. Add --workflow.")
        values = typed_input(given, schema) if given else None
        work = required(await schedules.orders.work(acting, text, task, workflow, values))
        wish = Wish(
            when=when,
            timezone=tz,
            active_hours=active_hours,
            name=name,
            to=to,
            missed=missed,
            overlap=overlap,
        )
        return (await schedules.create(Mandate.of(acting), wish, work, standing="operator")).shown()

    with command(context, config, as_json) as invocation:
        if to:
            _check_destination(invocation, to)
        made = _with_schedules(invocation, create)
        where = made["to"] or f"the chats of {principal}"
        invocation.show(made, f"Added {made['id']}, which sends to {where}. {_next_runs(made)}")


@app.command("list")
def list_schedules(
    context: typer.Context, principal: Whose = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List everyone's schedules."""

    async def find(_: Services, schedules: Schedules) -> list[Json]:
        names = [principal] if principal else await schedules.principals()
        return [schedule.shown() for name in names for schedule in await schedules.all(name)]

    with command(context, config, as_json) as invocation:
        found = _with_schedules(invocation, find)
        invocation.show_rows(
            found if invocation.as_json else list(map(_row, found)), "There are no schedules."
        )


@app.command()
def history(
    context: typer.Context,
    which: Which,
    principal: Whose = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List its last runs, newest first."""
    with command(context, config, as_json) as invocation:
        schedule = _with_one(
            invocation, principal, which, lambda schedules, whose: schedules.get(whose, which)
        )
        invocation.show_rows(schedule.shown(history=True)["history"], "It has not run yet.")


@app.command()
def run(
    context: typer.Context,
    which: Which,
    principal: Whose = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have a replica run it now, even if it is paused."""
    with command(context, config, as_json) as invocation:
        run_id = _with_one(
            invocation, principal, which, lambda schedules, whose: schedules.run_now(whose, which)
        )
        told = f"Queued a run. `laneway cron history {which}` shows how it ends."
        invocation.show({"id": run_id, "schedule": which}, told)


@app.command()
def pause(
    context: typer.Context,
    which: Which,
    principal: Whose = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Start no more runs. One that has begun goes on."""
    with command(context, config, as_json) as invocation:
        paused = _with_one(
            invocation, principal, which, lambda schedules, whose: schedules.pause(whose, which)
        )
        invocation.show(paused.shown(), f"Paused {which}.")


@app.command()
def resume(
    context: typer.Context,
    which: Which,
    principal: Whose = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Go on from now. Runs that fell in the pause are not made up."""
    with command(context, config, as_json) as invocation:
        resumed = _with_one(
            invocation, principal, which, lambda schedules, whose: schedules.resume(whose, which)
        )
        invocation.show(shown := resumed.shown(), f"Resumed {which}. {_next_runs(shown)}")


@app.command()
def remove(
    context: typer.Context,
    which: Which,
    principal: Whose = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete it with its history, and stop its runs."""
    with command(context, config, as_json) as invocation:
        _with_one(invocation, principal, which, lambda schedules, whose: schedules.remove(whose, which))
        invocation.show({"id": which, "deleted": True}, f"Removed {which}.")


def _with_schedules(invocation: Invocation, work: Callable[[Services, Schedules], Awaitable[T]]) -> T:
    from agent_core.kits.automation.schedules import schedules_of

    settings = invocation.settings()
    return invocation.with_services(lambda services: work(services, schedules_of(services, settings)))


def _with_one(
    invocation: Invocation, principal: str | None, which: str, work: Callable[[Schedules, str], Awaitable[T]]
) -> T:
    async def with_its_principal(_: Services, schedules: Schedules) -> T:
        names = [principal] if principal else await schedules.principals()
        if not (holders := [name for name in names if await schedules.has(name, which)]):
            raise NotFound("No schedule has that id. `laneway cron list` shows them.")
        if len(holders) > 1:
            raise InvalidInput(f"{len(holders)} principals have a schedule {which}. Add --principal.")
        return await work(schedules, holders[0])

    return _with_schedules(invocation, with_its_principal)


def _check_destination(invocation: Invocation, destination: str) -> None:
    from agent_core.config.loading import find_home
    from gateway.channels.configured import configure_channels, parse_destination

    try:
        parse_destination(destination, configure_channels(invocation.settings(), find_home()))
    except ValueError as error:
        raise InvalidInput(f"--to: {error}.", code="unknown_destination") from None


def _next_runs(shown: Json) -> str:
    runs = "".join(f"\n  {time}" for time in shown["next_runs"])
    return f"Its next runs, in {shown['timezone']}:{runs}" if runs else "It has no more runs."


def _row(shown: Json) -> Json:
    last = shown["last_run"]
    brief = {"next_run": next(iter(shown["next_runs"]), None), "last_run": last and last["status"]}
    return {column: (shown | brief)[column] for column in COLUMNS}
