"""laneway pulse"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from agent_core.errors import InvalidInput
from agent_core.identity.principals import FIRST_OWNER, NAME
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command
from gateway.cli.cron_common import as_text, check_destination

if TYPE_CHECKING:
    from agent_core.automation.pulse.pulse import Pulse, Status
    from agent_core.services import Services

T = TypeVar("T")
app = typer.Typer(no_args_is_help=True, help="The checklist that the agent goes through by itself.")
PrincipalOption = Annotated[str, typer.Option(metavar="NAME", help="Whose HEARTBEAT.md it is.")]


@app.command()
def on(
    context: typer.Context,
    every: Annotated[
        str | None, typer.Option(metavar="SPAN", help="The interval. At first it is 30m.")
    ] = None,
    active_hours: Annotated[
        str | None,
        typer.Option(metavar="FROM-TO", help="In the principal's zone, or `always`. At first 08:00-22:00."),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="CHAT", callback=as_text, help="Such as telegram:123, instead of its own chats."
        ),
    ] = None,
    principal: PrincipalOption = FIRST_OWNER,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Start the pulse, change it, or have a paused one go on."""
    from agent_core.automation.mandate import Mandate

    async def turn_on(pulse: Pulse, services: Services) -> Status:
        if not NAME.fullmatch(principal):
            # Only a message shows which rights a chat's account has, and lets its pulse end with them.
            raise InvalidInput("That is no token's principal. A chat's account sends /pulse on itself.")
        mandate = Mandate.of(await services.tokens.existing_principal(principal))
        return await pulse.turn_on(mandate, every, active_hours, to, "operator")

    with command(context, config, as_json) as invocation:
        check_destination(invocation, to)
        _show(invocation, _with(invocation, principal, turn_on))


@app.command()
def off(
    context: typer.Context,
    principal: PrincipalOption = FIRST_OWNER,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """End the pulse, with its times and its history. HEARTBEAT.md stays."""
    with command(context, config, as_json) as invocation:
        _show(invocation, _with(invocation, principal, lambda pulse, _: pulse.turn_off(principal)))


@app.command()
def status(
    context: typer.Context,
    principal: PrincipalOption = FIRST_OWNER,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the pulse's times, and how its last check went."""
    with command(context, config, as_json) as invocation:
        _show(invocation, _with(invocation, principal, lambda pulse, _: pulse.status(principal)))


@app.command()
def run(
    context: typer.Context,
    principal: PrincipalOption = FIRST_OWNER,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have a replica go through the checklist now, whatever the hour."""
    with command(context, config, as_json) as invocation:
        job_id = _with(invocation, principal, lambda pulse, _: pulse.run(principal))
        invocation.show({"id": job_id}, "A check is queued. `laneway pulse status` shows how it went.")


def _with(invocation: Invocation, principal: str, work: Callable[[Pulse, Services], Awaitable[T]]) -> T:
    from agent_core.kits.automation.pulse import pulse_of
    from agent_core.sessions.session import check_owner

    check_owner(principal)
    return invocation.with_services(
        lambda services: work(pulse_of(services, invocation.settings()), services)
    )


def _show(invocation: Invocation, state: Status) -> None:
    # A model wrote the last check's note, which must not reach the terminal's escape codes.
    text = "".join(each if each.isprintable() or each == "\n" else " " for each in str(state))
    invocation.show(state.shown(), text)
