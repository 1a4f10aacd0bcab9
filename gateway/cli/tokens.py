"""laneway token"""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from agent_core.identity.principals import Grant
from gateway.cli.common import ConfigOption, JsonOption, RoleOption, ScopeOption, command

if TYPE_CHECKING:
    from agent_core.services import Services

app = typer.Typer(no_args_is_help=True, help="Create, list and revoke tokens.")


@app.command()
def create(
    context: typer.Context,
    principal: Annotated[str, typer.Argument(help="The person or program that it stands for.")],
    role: RoleOption = None,
    scope: ScopeOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a token. It is shown once."""
    with command(context, config, as_json) as invocation:
        grant = Grant.of(principal, role, scope or ())
        new = invocation.with_services(lambda services: services.tokens.create(grant))
        invocation.show(
            {"id": new.id, "token": new.token},
            f"Token {new.id} for {principal}, shown once:\n{new.token}{role_note(grant)}",
        )


@app.command("list")
def list_tokens(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the tokens' ids, principals, roles and scopes, and the client of each OAuth grant."""
    with command(context, config, as_json) as invocation:
        tokens = invocation.with_services(lambda services: services.tokens.describe_all())
        invocation.show_rows(
            [asdict(token) for token in tokens], "There are no tokens. `laneway pair` leads to one."
        )


@app.command()
def revoke(
    context: typer.Context,
    token_id: Annotated[str, typer.Argument(metavar="ID", help="From `laneway token list`.")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Revoke a token on every replica, and close its open sockets."""
    from agent_core.automation.schedules.timers import Timers

    async def revoke_and_look(services: Services) -> tuple[str, int]:
        principal = await services.tokens.revoke(token_id)
        schedules = await Timers(services.shards).all(principal)
        return principal, sum(each.state == "active" for each in schedules)

    with command(context, config, as_json) as invocation:
        principal, active = invocation.with_services(revoke_and_look)
        # Whoever had a stolen token may have left one behind.
        going_on = f"\nThe schedules of {principal} go on: {active} active. `laneway cron list` shows them."
        invocation.show(
            {"id": token_id, "revoked": True, "active_schedules": active},
            f"Revoked {token_id}.{going_on if active else ''}",
        )


def role_note(grant: Grant) -> str:
    return f"\nThe role {grant.role} applies to every token of {grant.principal}." if grant.role else ""
