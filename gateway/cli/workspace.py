"""laneway workspace"""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent_core.identity.principals import FIRST_OWNER
from gateway.cli.common import ConfigOption, JsonOption, command

if TYPE_CHECKING:
    from agent_core.persona.exchange import Report

app = typer.Typer(
    no_args_is_help=True, help="Move the persona and a person's notes between Redis and Markdown files."
)
FolderArgument = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of Markdown files.")]
PrincipalOption = Annotated[str, typer.Option(metavar="NAME", help="Whose private files these are.")]


@app.command()
def pull(
    context: typer.Context,
    path: FolderArgument,
    principal: PrincipalOption = FIRST_OWNER,
    force: Annotated[bool, typer.Option("--force", help="Discard edits that were never pushed.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the persona's documents, USER.md, HEARTBEAT.md and MEMORY.md into a folder."""
    from agent_core.persona.folder import Folder

    with command(context, config, as_json) as invocation:
        folder = Folder(path)
        exchange = folder.for_pull(principal, force=force)
        files = invocation.with_services(lambda services: services.plain_files.pull(exchange))
        folder.save(files, exchange.base)
        invocation.show(asdict(exchange.report), _told(exchange.report, "Pulled"))


@app.command()
def push(
    context: typer.Context,
    path: FolderArgument,
    principal: PrincipalOption = FIRST_OWNER,
    force: Annotated[bool, typer.Option("--force", help="Let your edits overwrite newer changes.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Store a folder's edits, for every replica. It also takes an OpenClaw or ZeroClaw workspace."""
    from agent_core.persona.folder import Folder

    with command(context, config, as_json) as invocation:
        folder = Folder(path)
        exchange = folder.for_push(principal, force=force)
        invocation.with_services(lambda services: services.plain_files.push(exchange))
        folder.save({}, exchange.base)
        invocation.show(asdict(exchange.report), _told(exchange.report, "Pushed"))


def _told(report: Report, done: str) -> str:
    from agent_core.persona.documents import SHARED

    lines = [
        f"{done} {name}, for {'everyone' if name in SHARED else report.principal}." for name in report.changed
    ]
    if report.notes_added or report.notes_removed:
        lines.append(f"Notes: {report.notes_added} written, {report.notes_removed} removed.")
    return "\n".join(
        [
            *(lines or ["Nothing was changed."]),
            *(f"Forced: {conflict}." for conflict in report.overwritten),
            *(f"Kept your edits to {name}. A push stores them." for name in report.kept),
            *(f"The store has changes to {name}. A pull fetches them." for name in report.behind),
            *(f"Masked a secret in {place}. The file still holds it." for place in report.masked),
            *(f"Left out {each['what']}: {each['why']}." for each in report.left_out),
            *(f"Warning: {warning}" for warning in report.warnings),
        ]
    )
