"""laneway audit"""

from typing import Annotated

import typer

from agent_core.text import shorten
from gateway.cli.common import ConfigOption, JsonOption, command

COLUMNS = ("at", "principal", "skill", "decision", "decided_by", "outcome", "duration_ms")


def audit(
    context: typer.Context,
    principal: Annotated[str | None, typer.Option(help="Only this one's calls.")] = None,
    skill: Annotated[
        str | None, typer.Option(help="Only this skill, or an action such as admin.create_token.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many of the newest to show.")] = 100,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List who ran which skill and what operators did, with each outcome, newest first."""
    from agent_core.skills.audit import Audit

    with command(context, config, as_json) as invocation:
        settings = invocation.settings().audit
        rows = invocation.with_services(
            lambda services: Audit(services.store, settings).newest(limit, principal, skill)
        )
        if not invocation.as_json:
            rows = [
                {name: row[name] for name in COLUMNS} | {"arguments": shorten(row["arguments"], 100)}
                for row in rows
            ]
        invocation.show_rows(rows, "No such call is on record.")
