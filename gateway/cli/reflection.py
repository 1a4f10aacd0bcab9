"""laneway reflection"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from agent_core.identity.principals import FIRST_OWNER
from agent_core.text import Json, to_json
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command

if TYPE_CHECKING:
    from agent_core.automation.reflection.service import Reflection

T = TypeVar("T")
app = typer.Typer(no_args_is_help=True, help="What the agent has made of finished conversations.")
PrincipalOption = Annotated[str, typer.Option(metavar="NAME", help="Whose notes: a person's, or a group's.")]


@app.command("list")
def list_changes(
    context: typer.Context,
    principal: PrincipalOption = FIRST_OWNER,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the notes that reflection wrote, and those that each replaced, newest first."""
    with command(context, config, as_json) as invocation:
        changes = _with(invocation, lambda reflection: reflection.changes(principal))
        rows = changes if invocation.as_json else [*map(_row, changes)]
        invocation.show_rows(rows, f"No change to the notes of {principal} is on record.")


@app.command()
def undo(
    context: typer.Context,
    change: Annotated[str, typer.Argument(metavar="ID", help="From `laneway reflection list`.")],
    principal: PrincipalOption = FIRST_OWNER,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove the note that a change wrote, and bring back those that it replaced."""
    with command(context, config, as_json) as invocation:
        undone = _with(invocation, lambda reflection: reflection.undo(principal, change))
        invocation.show(
            undone, f"Undone. Notes: {len(undone['replaced'])} back, {undone['is_new']:d} removed."
        )


@app.command()
def run(
    context: typer.Context,
    principal: PrincipalOption = FIRST_OWNER,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have a replica read the latest sessions now, finished or not. No turn is read twice."""
    with command(context, config, as_json) as invocation:
        sessions = _with(invocation, lambda reflection: reflection.start(principal))
        told = f"Sessions queued: {len(sessions)}. `laneway reflection list` shows what comes of them."
        invocation.show({"sessions": sessions}, told if sessions else "No session has unread turns.")


def _with(invocation: Invocation, work: Callable[[Reflection], Awaitable[T]]) -> T:
    from agent_core.kits.automation.reflection import reflection_of

    return invocation.with_services(lambda services: work(reflection_of(services, invocation.settings())))


def _row(change: Json) -> Json:
    return {
        "id": change["id"],
        "at": change["at"],
        "state": "undone" if change["undone_at"] else "merged" if change["replaced"] else "added",
        "note": change["note"],
        "replaced": [to_json(note["text"]) for note in change["replaced"]] or None,
    }
