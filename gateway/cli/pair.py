"""laneway pair"""

import secrets
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from agent_core.errors import InvalidInput
from agent_core.identity.principals import FIRST_OWNER, Grant, Scope
from agent_core.store.keys import as_address
from agent_core.text import Json, well_formed
from gateway.cli.common import ConfigOption, JsonOption, RoleOption, ScopeOption, command
from gateway.cli.recorded import on_record
from gateway.cli.tokens import role_note

if TYPE_CHECKING:
    from agent_core.chats.strangers import Approval
    from agent_core.services import Services

app = typer.Typer()


@app.callback(invoke_without_command=True)
def pair(
    context: typer.Context,
    principal: Annotated[
        str | None, typer.Option(help="Whose device or client it is. Default: owner.")
    ] = None,
    role: RoleOption = None,
    scope: ScopeOption = None,
    purpose: Annotated[
        Literal["device", "console", "oauth"] | None,
        typer.Option("--for", help="A device (the default), the console, or an MCP client's consent page."),
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a code that gets a device or an MCP client its token, or deal with people in chats."""
    from agent_core.identity.console import SCOPES
    from agent_core.identity.pairing import CODE_SECS

    with command(context, config, as_json) as invocation:
        if context.invoked_subcommand:
            if principal or role or scope or purpose:
                raise InvalidInput(f"Options of `{context.invoked_subcommand}` go after that word.")
            context.obj = invocation
            return
        name = FIRST_OWNER if principal is None else principal
        if purpose == "oauth":
            grant = Grant.of(name, role, scope or [Scope.MCP])
            code = on_record(
                invocation,
                "make_pairing_code",
                grant.noted() | {"for": purpose},
                lambda services: services.pairing.open_for_oauth(grant),
            )
            use = "Enter it on the page that your MCP client opens, and give it to nobody else."
            if name != FIRST_OWNER and role is None:
                use += f"\nIt will see only {name}'s data. A new principal is a member, with few skills."
        elif purpose == "console":
            grant = Grant.of(name, role, scope or SCOPES)
            code = on_record(
                invocation,
                "make_pairing_code",
                grant.noted() | {"for": purpose},
                lambda services: services.pairing.open_for_console(grant),
            )
            use = "Paste it at /console. It opens everything in this gateway, so give it to nobody else."
        else:
            grant = Grant.of(name, role, scope or ())
            code = on_record(
                invocation, "make_pairing_code", grant.noted(), lambda services: services.pairing.open(grant)
            )
            use = "Send it to POST /pair in the header X-Pairing-Code."
        invocation.show(
            {"code": code, "expires_in": CODE_SECS},
            f"Pairing code for {grant.principal}: {code} (one use, ten minutes)\n{use}{role_note(grant)}",
        )


@app.command()
def approve(
    context: typer.Context,
    code: Annotated[str, typer.Argument(help="The code that the stranger was given.")],
    principal: Annotated[
        str | None, typer.Option(help="Also link them to this principal, with its notes and role.")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Let a stranger in a chat talk to the agent, as a member."""
    with command(context, config, as_json) as invocation:
        grant = None if principal is None else Grant.of(principal)
        noted: Json = {"code": code, "principal": principal}

        async def admit(services: "Services") -> "Approval":
            approval = await services.strangers.approve(code, secrets.token_hex(8), grant)
            noted.update(identity=approval.identity, role=approval.role)
            return approval

        approval = on_record(invocation, "approve_stranger", noted, admit)
        whom = f"the new principal {principal}" if approval.new_principal else principal
        invocation.show(
            asdict(approval) | {"principal": principal or approval.identity},
            f"Approved {approval.identity}{f' as {whom}' if whom else ''}, with the role {approval.role}.",
        )


@app.command()
def deny(
    context: typer.Context,
    code: Annotated[str, typer.Argument(help="The code that the stranger was given.")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Turn a stranger down. They are told nothing, and cannot ask again for up to an hour."""
    noted = {"code": code}

    async def turn_down(services: "Services") -> None:
        noted["identity"] = await services.strangers.deny(code)

    with command(context, config, as_json) as invocation:
        on_record(invocation, "deny_stranger", noted, turn_down)
        invocation.show({"identity": noted["identity"], "denied": True}, f"Denied {noted['identity']}.")


@app.command("list")
def list_people(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the chat identities that wait for approval, are approved, or are linked."""
    with command(context, config, as_json) as invocation:
        invocation.show_rows(invocation.with_services(_people), "Nobody is waiting, approved or linked.")


@app.command()
def revoke(
    context: typer.Context,
    identity: Annotated[str, typer.Argument(help="From `laneway pair list`, such as telegram:1001.")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take away a chat identity's approval and its link. What the config lists stays."""
    with command(context, config, as_json) as invocation:
        name = as_address(well_formed(identity))
        on_record(
            invocation, "revoke_identity", {"identity": name}, lambda services: services.people.revoke(name)
        )
        invocation.show({"identity": identity, "revoked": True}, f"Revoked {identity}.")


async def _people(services: "Services") -> list[dict[str, str | None]]:
    blank = dict.fromkeys(("identity", "status", "principal", "code", "name", "alias"))
    waiting = [
        blank | asdict(request) | {"status": "waiting"} for request in await services.strangers.waiting()
    ]
    return waiting + [
        blank
        | {
            "identity": each.identity,
            "status": "approved" if each.approved else "linked",
            "principal": each.principal,
        }
        for each in await services.people.describe_all()
    ]
