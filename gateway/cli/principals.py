"""laneway principals"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent_core.config.loading import find_home
from agent_core.text import Json, well_formed
from gateway.cli.common import ConfigOption, JsonOption, YesOption, command, confirm, tally
from gateway.cli.recorded import on_record

if TYPE_CHECKING:
    from agent_core.services import Services
    from agent_core.upkeep.holdings import Holdings

app = typer.Typer(no_args_is_help=True, help="Find a person, and hand over or erase their data.")
Name = Annotated[
    str, typer.Argument(callback=well_formed, help="A principal, a chat identity, a group or a hook.")
]
REMAINS = (
    "What can remain: groups' notes and summaries, others' turns that quote them or that they approved, "
    "backups, logs, and the platforms' own copies. An identity that the config file lists can write again."
)
FILES_ELSEWHERE = "This host does not have the workspaces. For their files, run this again on one that does."


@app.command("list")
def list_principals(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List those who have a role, an approved or linked chat, or data of their own."""
    from agent_core.upkeep.access import everyone

    with command(context, config, as_json) as invocation:
        invocation.show_rows(invocation.with_services(everyone), "There are no principals.")


@app.command()
def export(
    context: typer.Context,
    name: Name,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new zip file. Default: NAME.zip, here.")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write what is held of one person, and of the chats linked to them, to a private zip file."""
    from agent_core.skills.audit import Audit
    from agent_core.upkeep import archive

    with command(context, config, as_json) as invocation:
        settings, path = invocation.settings(), output or Path(f"{name.replace(':', '+')}.zip")
        volume = settings.workspace.volume(find_home())
        found = invocation.with_services(
            lambda services: archive.export(
                services, Audit(services.store, settings.audit), volume, name, path
            )
        )
        file = well_formed(str(path))
        invocation.show(_shown(found) | {"file": file}, f"Exported {_who(found)} to {file}.{_files(found)}")


@app.command()
def erase(
    context: typer.Context,
    name: Name,
    yes: YesOption = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """End one person's access and remove their data, with that of the chats linked to them."""
    from agent_core.skills.audit import Audit
    from agent_core.upkeep import erasure
    from agent_core.upkeep.holdings import Holdings

    with command(context, config, as_json) as invocation:
        settings = invocation.settings()
        volume = settings.workspace.volume(find_home())
        if not yes:
            found = invocation.with_services(lambda services: Holdings.of(services, name, volume))
            confirm(f"This erases {_who(found)}:\n{tally(found.counts)}")
        noted: Json = {}

        async def carry_out(services: Services) -> Holdings:
            found = await erasure.erase(services, Audit(services.store, settings.audit), volume, name)
            noted.update(found.noted())
            return found

        found = on_record(invocation, "erase_principal", noted, carry_out)
        invocation.show(
            _shown(found) | {"removed": found.counts},
            f"Erased {_who(found)}:\n{tally(found.counts)}\n{REMAINS}{_files(found)}",
        )


def _shown(found: Holdings) -> Json:
    person = found.person
    return {"principal": person.name, "linked": person.linked, "files_elsewhere": found.files_elsewhere}


def _who(found: Holdings) -> str:
    person = found.person
    return f"{person.name} with the linked {', '.join(person.linked)}" if person.linked else person.name


def _files(found: Holdings) -> str:
    return f"\n{FILES_ELSEWHERE}" if found.files_elsewhere else ""
