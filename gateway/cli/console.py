"""laneway console"""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from agent_core.identity.principals import FIRST_OWNER, Grant
from gateway.cli.common import ConfigOption, JsonOption, command
from gateway.cli.recorded import on_record

if TYPE_CHECKING:
    from yarl import URL

    from agent_core.services import Services
    from gateway.settings import GatewaySettings

NOT_RUNNING = "No gateway is running yet. Start one with `laneway serve`, then open the link."


def console(
    context: typer.Context,
    principal: Annotated[str, typer.Option(help="Whom to sign in, as the audit will say.")] = FIRST_OWNER,
    url: Annotated[
        str | None,
        typer.Option(help="Where your browser reaches the gateway. Default: public_url, or this machine's."),
    ] = None,
    open_it: Annotated[
        bool | None, typer.Option("--open/--no-open", help="Open the link in a browser. Default: ask.")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a link that signs you in to the web console."""
    from agent_core.identity.console import SCOPES
    from agent_core.identity.pairing import CODE_SECS
    from gateway.mcp.bridge.access import endpoint_of

    with command(context, config, as_json) as invocation:
        grant, settings = Grant.of(principal, scopes=SCOPES), invocation.settings().gateway
        given = None if url is None else endpoint_of(url.rstrip("/").removesuffix("/console"))

        async def make_link(services: Services) -> tuple[str, bool]:
            endpoint = given or await _find_endpoint(services, settings)
            code = await services.pairing.open_for_console(grant)
            # A fragment is sent to no server, so no proxy logs it.
            link = (endpoint.parent / "console").with_fragment(f"code={code}")
            return str(link), bool(await services.nodes.living())

        noted = grant.noted() | {"for": "console"}
        link, is_running = on_record(invocation, "make_pairing_code", noted, make_link)
        lines = [f"This link signs in {principal}. It works once, for ten minutes:", f"  {link}"]
        invocation.show(
            {"url": link, "expires_in": CODE_SECS},
            "\n\n".join(lines if is_running else [*lines, NOT_RUNNING]),
        )
        may_ask = is_running and not invocation.as_json and sys.stdin.isatty() and sys.stdout.isatty()
        if open_it or (open_it is None and may_ask and _has_a_screen() and typer.confirm("\nOpen it?", True)):
            _open(link)


async def _find_endpoint(services: Services, settings: GatewaySettings) -> URL:
    from gateway.mcp.bridge.access import LOOPBACK_FOR_ANY, endpoint_of, local_endpoint

    # A tunnel takes the place of the configured address.
    if settings.public_url and not await services.nodes.tunnel_url():
        return endpoint_of(str(settings.public_url))
    if running := await services.nodes.urls_here():
        endpoint = endpoint_of(running[0])
        return endpoint.with_host(LOOPBACK_FOR_ANY.get(endpoint.host or "", endpoint.host or ""))
    return local_endpoint(settings)


def _has_a_screen() -> bool:
    """Without one, a text browser might be started, which cannot show the console."""
    return sys.platform == "darwin" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _open(link: str) -> None:
    import webbrowser

    if not webbrowser.open(link):
        typer.echo("No browser could be started. Open the link yourself.", err=True)
