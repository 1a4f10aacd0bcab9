"""laneway token"""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from agent_core.identity.principals import Grant
from gateway.cli.common import ConfigOption, JsonOption, RoleOption, ScopeOption, command
from gateway.cli.recorded import on_record

if TYPE_CHECKING:
    from agent_core.identity.tokens import NewToken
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
        noted = grant.noted()

        async def make(services: Services) -> NewToken:
            new = await services.tokens.create(grant)
            noted["token_id"] = new.id
            return new

        new = on_record(invocation, "create_token", noted, make)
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
    from agent_core.upkeep.access import revoke_token

    noted = {"token_id": token_id}

    async def revoke_and_look(services: Services) -> tuple[str, int]:
        noted["principal"], active = await revoke_token(services, token_id)
        return noted["principal"], active

    with command(context, config, as_json) as invocation:
        principal, active = on_record(invocation, "revoke_token", noted, revoke_and_look)
        # Whoever had a stolen token may have left one behind.
        going_on = f"\nThe schedules of {principal} go on: {active} active. `laneway cron list` shows them."
        invocation.show(
            {"id": token_id, "revoked": True, "active_schedules": active},
            f"Revoked {token_id}.{going_on if active else ''}",
        )


def role_note(grant: Grant) -> str:
    return f"\nThe role {grant.role} applies to every token of {grant.principal}." if grant.role else ""
