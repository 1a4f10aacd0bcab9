"""laneway cron preview and add"""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from agent_core.errors import InvalidInput
from agent_core.identity.principals import FIRST_OWNER
from agent_core.text import Json, well_formed
from gateway.cli.common import ConfigOption, JsonOption, command
from gateway.cli.cron_common import as_text, check_destination, next_runs, with_schedules

if TYPE_CHECKING:
    from agent_core.automation.schedules.schedules import Schedules
    from agent_core.services import Services

WHEN = 'Cron such as "0 9 * * 1-5", "every 2h", "in 20m" or "2031-05-04 09:00".'


def preview(
    context: typer.Context,
    expression: Annotated[str, typer.Argument(metavar="EXPR", help=WHEN)],
    tz: Annotated[str | None, typer.Option(help="An IANA zone. Default: automation.timezone.")] = None,
    after: Annotated[str | None, typer.Option(help="An ISO 8601 time, in place of now.")] = None,
    count: Annotated[int, typer.Option(min=1, max=10_000, help="How many runs.")] = 5,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show when a schedule would run. It needs no Redis."""
    from agent_core.automation.schedules.phrases import iso_instant
    from agent_core.automation.schedules.wishes import Wish, timing_of
    from agent_core.automation.zones import zone_named

    with command(context, config, as_json) as invocation:
        zone = zone_named(invocation.settings().automation.timezone if tz is None else tz)
        after_ms = round(time.time() * 1000) if after is None else iso_instant(after, zone)
        runs = timing_of(Wish(when=expression), zone, after_ms, min_secs=1).preview(after_ms, count)
        if tz is None and not invocation.as_json:
            typer.echo(f"In {zone.key}, which is automation.timezone. --tz gives another.", err=True)
        invocation.show(runs, "\n".join(runs))


def add(
    context: typer.Context,
    when: Annotated[str, typer.Argument(help=WHEN)],
    text: Annotated[str | None, typer.Option(help="Send this, with no model call.")] = None,
    task: Annotated[str | None, typer.Option(help="Have the agent do this, and send its answer.")] = None,
    workflow: Annotated[
        str | None, typer.Option(callback=as_text, help="Run this, and send its output.")
    ] = None,
    given: Annotated[
        list[str] | None,
        typer.Option("--input", help="For the workflow: JSON, or name=value. It may be repeated."),
    ] = None,
    tz: Annotated[str | None, typer.Option(help="An IANA zone. Default: the principal's.")] = None,
    to: Annotated[
        str | None, typer.Option(callback=as_text, help="CHANNEL:CHAT. Default: the principal's own chats.")
    ] = None,
    principal: Annotated[str, typer.Option(callback=as_text, help="Whose rights and budget.")] = FIRST_OWNER,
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
    from agent_core.lanes.jobs import DEFAULT_POOL
    from agent_core.sessions.session import check_owner

    async def create(services: Services, schedules: Schedules) -> Json:
        check_owner(principal)
        # Only a token's principal is on record before it has said anything.
        look_up = services.tokens.principal if ":" in principal else services.tokens.existing_principal
        acting = await look_up(principal)
        schema = (await schedules.orders.workflows.find(acting, workflow)).input if workflow else {}
        if given and not workflow:
            raise InvalidInput("--input is for a workflow. Add --workflow.")
        values = _merged(given or [], schema)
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
        made = await schedules.create(Mandate.of(acting), wish, work, standing="operator")
        if DEFAULT_POOL not in await services.nodes.workers():
            typer.echo("No worker is up. Schedules run only while `laneway serve` does.", err=True)
        return made.shown()

    with command(context, config, as_json) as invocation:
        check_destination(invocation, to)
        made = with_schedules(invocation, create)
        where = made["to"] or f"the chats of {principal}"
        invocation.show(made, f"Added {made['id']}, which sends to {where}. {next_runs(made)}")


def _merged(inputs: list[str], schema: Json) -> Json:
    from agent_core.automation.workflows.typed_input import typed_input

    values: Json = {}
    for typed in inputs:
        more = typed_input(well_formed(typed), schema)
        if twice := values.keys() & more:
            raise InvalidInput(f"--input gives {min(twice)} twice.")
        values |= more
    return values
