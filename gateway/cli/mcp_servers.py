"""The `laneway mcp` commands for the servers that Laneway calls."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from agent_core.errors import InvalidInput, LanewayError, NotFound
from agent_core.text import Json
from gateway.cli.common import ConfigOption, JsonOption, command

if TYPE_CHECKING:
    from agent_core.services import Services
    from gateway.settings import Settings

app = typer.Typer()
NameArgument = Annotated[str, typer.Argument(help="The NAME of a table mcp.servers.NAME in the config.")]
OPEN_THIS = """Open this address in a browser, and allow the access:

{address}

If that browser is on another machine, it ends at a page that does not load.
Paste that page's address here, and press Enter."""
NOT_THE_ANSWER = "That is not this login's answer. Paste the whole address, which starts with {address}?"


@app.command()
def login(
    context: typer.Context,
    name: NameArgument,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The local port that the browser comes back to. 0: any.")
    ] = 0,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Log in to a server with OAuth, for all replicas."""
    with command(context, config, as_json) as invocation:
        settings = invocation.settings()
        if (server := settings.mcp.servers.get(name)) is None:
            known = ", ".join(settings.mcp.servers) or "none"
            raise NotFound(f"The config has no such table under mcp.servers. It has: {known}.")
        if not server.may_log_in:
            raise InvalidInput(f"{name} has a command, or a token of its own, so it takes no login.")
        report = invocation.with_services(partial(_log_in, settings, name, port))
        lasts = (
            "" if report["renews"] else " It gave no refresh token, so log in again when this one expires."
        )
        invocation.show(report, f"Logged in to {name}. Running replicas connect by themselves.{lasts}")


@app.command()
def logout(
    context: typer.Context, name: NameArgument, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Forget a server's tokens, and ask it to revoke them."""
    with command(context, config, as_json) as invocation:
        report = invocation.with_services(partial(_log_out, invocation.settings(), name))
        revoked = "revoked them" if report["revoked"] else "did not revoke them, so withdraw the access there"
        invocation.show(report, f"Forgot the tokens for {name}. The server {revoked}.")


@app.command("list")
def list_servers(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Connect to each server from here, and show its state and its tools."""
    with command(context, config, as_json) as invocation:
        servers = invocation.with_services(partial(_survey, invocation.settings()))
        if invocation.as_json or not servers:
            return invocation.show(servers, "No server is configured. Add a table [mcp.servers.NAME].")
        for server in servers:
            typer.echo(f"{server['name']} ({server['transport']}): {server['status']}")
            for line in filter(None, [server["error"], *server["notes"]]):
                typer.echo("".join(filter(str.isprintable, line)))
            rows = [tool | {"description": _gist(tool["description"])} for tool in server["tools"]]
            invocation.show_rows(rows, "No tools.")
            typer.echo()
        return None


def _gist(description: str) -> str:
    line = description.partition("\n")[0]
    return line if len(line) <= 70 else f"{line[:69]}…"


async def _with_secrets(settings: Settings, services: Services) -> Settings:
    settings = settings.with_secrets(await services.vault.values())
    services.redact.add(settings.secrets())
    return settings


async def _log_in(settings: Settings, name: str, port: int, services: Services) -> Json:
    from agent_core.kits.remotes import logins_of
    from agent_core.remotes.login import LoginFlow
    from agent_core.remotes.oauth import retire
    from agent_core.remotes.redirect import await_redirect

    server = (await _with_secrets(settings, services)).mcp.servers[name]
    async with await_redirect(port) as redirect:

        def on_pasted(line: str) -> None:
            if line.strip() and not redirect.take(line):
                typer.echo(NOT_THE_ANSWER.format(address=redirect.address), err=True)

        def show(address: str) -> None:
            typer.echo(OPEN_THIS.format(address=address), err=True)
            loop = asyncio.get_running_loop()
            threading.Thread(target=_read_lines, args=[loop, on_pasted], daemon=True).start()

        try:
            granted = await LoginFlow(server, redirect, show).run(settings.egress)
        except LanewayError as error:
            # It may quote the server, which may quote the client's secret.
            error.message = services.redact(error.message)
            raise
    logins = logins_of(services)
    replaced = await logins.read(name)
    await logins.save(name, granted)
    if replaced:
        await retire(replaced, granted, settings.egress)
    return {"server": name, "logged_in": True, "renews": bool(granted.refresh_token)}


def _read_lines(loop: asyncio.AbstractEventLoop, deliver: Callable[[str], None]) -> None:
    """Not through sys.stdin, whose lock this thread would hold when Python exits."""
    with suppress(OSError, RuntimeError), os.fdopen(0, "rb", buffering=0, closefd=False) as typed:
        while line := typed.readline(65_536):
            loop.call_soon_threadsafe(deliver, line.decode(errors="replace"))


async def _log_out(settings: Settings, name: str, services: Services) -> Json:
    from agent_core.kits.remotes import logins_of
    from agent_core.remotes.oauth import revoke
    from agent_core.remotes.settings import SERVER_NAME

    logins = logins_of(services)
    granted = await logins.read(name) if SERVER_NAME.fullmatch(name) else None
    if not (SERVER_NAME.fullmatch(name) and await logins.remove(name)):
        raise NotFound("Laneway is not logged in to a server of that name.")
    revoked = granted is not None and await revoke(granted, settings.egress)
    return {"server": name, "logged_in": False, "revoked": revoked}


async def _survey(settings: Settings, services: Services) -> list[Json]:
    from agent_core.kits.remotes import logins_of, open_kit
    from agent_core.skills.changes import Changes
    from agent_core.skills.protocol import server_of
    from agent_core.store.hints import Hints

    settings = await _with_secrets(settings, services)
    rows = []
    async with open_kit(settings, services, Hints(services.store), Changes()) as kit:
        for name, server in settings.mcp.servers.items():
            if state := kit.servers.get(name):
                await state.tried.wait()
            rows.append(
                {
                    "name": name,
                    "transport": "http" if server.url else "stdio",
                    "status": state.status if state else "disabled",
                    "error": state and state.error,
                    "logged_in": await logins_of(services).read(name) is not None,
                    "served": server.serve,
                    "notes": state.notes if state else [],
                    "tools": [
                        {"skill": skill.name, "effect": skill.effect, "description": skill.description}
                        for skill in kit.skills.values()
                        if server_of(skill.name) == name
                    ],
                }
            )
    return rows
