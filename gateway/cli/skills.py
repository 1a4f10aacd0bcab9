"""laneway skills"""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from agent_core.errors import LanewayError
from agent_core.text import Json, well_formed
from gateway.cli.common import ConfigOption, JsonOption, command

if TYPE_CHECKING:
    from agent_core.instructions.shelf import Entry

app = typer.Typer(no_args_is_help=True, help="Install, list and remove instruction skills.")


@app.command()
def install(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="A folder, a SKILL.md file, or a git address.")],
    ref: Annotated[str, typer.Option(help="A branch, a tag or a commit's full id.")] = "",
    path: Annotated[str, typer.Option(help="Look only in this part of the source.")] = "",
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Install only this one. Repeat it for several.")
    ] = None,
    timeout: Annotated[float, typer.Option(min=0, max=3600, help="How many seconds git may take.")] = 120,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Install SKILL.md packages on every replica, in place of any with the same names."""
    from agent_core.instructions.shelf import Shelf
    from agent_core.instructions.sources import read_source

    with command(context, config, as_json) as invocation:
        try:
            found = read_source(source, ref=ref, path=path, only=only or (), timeout_secs=timeout)
        except LanewayError as error:
            raise LanewayError(_printable(error.message), code=error.code) from None
        installed = invocation.with_services(
            lambda services: Shelf(services.store).install(found.packages, found.shown, found.commit)
        )
        rows, lines = [], []
        for package, (entry, replaced) in zip(found.packages, installed, strict=True):
            notes = [_printable(note) for note in package.notes]
            rows.append(_row(entry) | {"replaced": replaced is not None, "notes": notes})
            instead = f", in place of the one from {_printable(replaced.source)}" if replaced else ""
            lines += [f"Installed {entry.name}{instead}.", *(f"  {note}" for note in notes)]
        for note in found.notes:
            typer.echo(_printable(note), err=True)
        invocation.show(rows, "\n".join(lines))


@app.command("list")
def list_skills(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the installed packages, with their sources and descriptions."""
    from agent_core.instructions.shelf import Shelf

    with command(context, config, as_json) as invocation:
        entries = invocation.with_services(lambda services: Shelf(services.store).entries())
        columns = ("name", "files", "source", "description")
        invocation.show_rows(
            [row if invocation.as_json else {key: row[key] for key in columns} for row in map(_row, entries)],
            "There are no instruction skills. `laneway skills install` adds some.",
        )


@app.command()
def remove(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="From `laneway skills list`.")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove a package from every replica."""
    from agent_core.instructions.shelf import Shelf

    with command(context, config, as_json) as invocation:
        removed = invocation.with_services(lambda services: Shelf(services.store).remove(name))
        invocation.show({"name": removed, "removed": True}, f"Removed {removed}.")


def _row(entry: Entry) -> Json:
    return {key: value for key, value in asdict(entry).items() if key != "revision"}


def _printable(text: str) -> str:
    """A source's author wrote some of this, and must not reach the terminal's escape codes."""
    return "".join(character if character.isprintable() else " " for character in well_formed(text))
