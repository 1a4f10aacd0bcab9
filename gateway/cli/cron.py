"""laneway cron"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from agent_core.errors import InvalidInput, NotFound
from agent_core.text import Json
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command
from gateway.cli.cron_common import as_text, next_runs, with_schedules
from gateway.cli.cron_making import add, preview

if TYPE_CHECKING:
    from agent_core.automation.schedules.schedules import Schedules
    from agent_core.services import Services

T = TypeVar("T")
app = typer.Typer(
    no_args_is_help=True, help="Schedules: reminders, tasks and workflows that run at set times."
)
COLUMNS = ("id", "principal", "state", "when", "timezone", "next_run", "last_run", "action", "name")


app.command()(preview)
app.command()(add)

Which = Annotated[str, typer.Argument(metavar="ID", callback=as_text, help="From `laneway cron list`.")]
Whose = Annotated[str | None, typer.Option(callback=as_text, help="Look only among this principal's.")]


@app.command("list")
def list_schedules(
    context: typer.Context, principal: Whose = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List everyone's schedules."""

    async def find(_: Services, schedules: Schedules) -> list[Json]:
        names = [principal] if principal else await schedules.principals()
        return [schedule.shown() for name in names for schedule in await schedules.all(name)]

    with command(context, config, as_json) as invocation:
        found = with_schedules(invocation, find)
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
        invocation.show(shown := resumed.shown(), f"Resumed {which}. {next_runs(shown)}")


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

    return with_schedules(invocation, with_its_principal)


def _row(shown: Json) -> Json:
    last = shown["last_run"]
    brief = {"next_run": next(iter(shown["next_runs"]), None), "last_run": last and last["status"]}
    return {column: (shown | brief)[column] for column in COLUMNS}
