"""laneway dead-letters"""

from typing import Annotated

import typer

from gateway.cli.common import ConfigOption, JsonOption, command
from gateway.cli.recorded import on_record

app = typer.Typer(no_args_is_help=True, help="List, retry and drop turns and deliveries that failed.")
TurnId = Annotated[str, typer.Argument(metavar="ID", help="From `laneway dead-letters list`.")]


@app.command("list")
def list_dead_letters(
    context: typer.Context,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many of the newest to show.")] = 100,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List failed turns and deliveries with their causes, newest first."""
    from agent_core.lanes.dead_letters import row_of

    with command(context, config, as_json) as invocation:
        jobs = invocation.with_services(lambda services: services.dead_letters.newest(limit))
        rows = list(map(row_of, jobs))
        invocation.show_rows(rows, "There are no dead letters.")


@app.command()
def retry(
    context: typer.Context, turn_id: TurnId, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Queue it again. Skill calls that a turn finished, and parts that a delivery sent, are not repeated."""
    with command(context, config, as_json) as invocation:
        on_record(
            invocation,
            "retry_dead_letter",
            {"job_id": turn_id},
            lambda services: services.dead_letters.retry(turn_id),
        )
        invocation.show({"id": turn_id, "status": "queued"}, f"Queued {turn_id} again.")


@app.command()
def drop(
    context: typer.Context, turn_id: TurnId, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Take it off the list."""
    with command(context, config, as_json) as invocation:
        on_record(
            invocation,
            "drop_dead_letter",
            {"job_id": turn_id},
            lambda services: services.dead_letters.drop(turn_id),
        )
        invocation.show({"id": turn_id, "dropped": True}, f"Dropped {turn_id}.")
