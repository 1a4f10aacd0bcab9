"""The `laneway mcp` commands for clients that call Laneway."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from agent_core.errors import InvalidInput
from gateway.cli.common import ConfigOption, JsonOption, command

if TYPE_CHECKING:
    from yarl import URL

DEFAULT_TOKEN_FILE = "mcp-token"
# A gateway with default settings may hold a call for 320 seconds, and then has a better answer than ours.
DEFAULT_SILENCE_SECS = 330

app = typer.Typer()


@app.command()
def stdio(
    context: typer.Context,
    url: Annotated[
        str | None, typer.Option(help="The gateway's address. Default: the config's host and port.")
    ] = None,
    token_file: Annotated[
        Path | None, typer.Option(help="A file that holds the token, instead of LANEWAY_TOKEN.")
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.1, max=86_400, help="Seconds of silence after which a request fails.")
    ] = DEFAULT_SILENCE_SECS,
    config: ConfigOption = None,
) -> None:
    """Pass MCP between standard input and output and a running gateway."""
    import asyncio

    from gateway.mcp.bridge.access import endpoint_of, local_endpoint, read_token
    from gateway.mcp.bridge.relay import run_bridge

    with command(context, config, False) as invocation:
        # A client starts this without a shell, which would have expanded the ~.
        token = read_token(token_file and whole_path(token_file))
        endpoint = local_endpoint(invocation.settings().gateway) if url is None else endpoint_of(url)
    warn_if_unencrypted(endpoint)
    asyncio.run(run_bridge(endpoint, token, timeout))


@app.command("config")
def print_snippet(
    context: typer.Context,
    client: Annotated[
        Literal["claude-code", "claude-desktop", "cursor", "vscode"], typer.Argument(help="Whose settings.")
    ],
    url: Annotated[
        str | None,
        typer.Option(help="The gateway's address. Default: public_url, or the config's host and port."),
    ] = None,
    oauth: Annotated[bool, typer.Option("--oauth", help="Sign in through a browser, with no token.")] = False,
    token_file: Annotated[
        Path | None, typer.Option(help="Connect through `laneway mcp stdio`, with the token in this file.")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print what to paste into a client's settings."""
    from agent_core.config.loading import find_home
    from gateway.mcp.bridge.access import endpoint_of, local_endpoint
    from gateway.mcp.snippets import CLIENTS

    with command(context, config, as_json) as invocation:
        if oauth and token_file:
            raise InvalidInput("--oauth needs no token. Pass it or --token-file, not both.")
        if url is None:
            settings = invocation.settings().gateway
            endpoint = (
                endpoint_of(str(settings.public_url)) if settings.public_url else local_endpoint(settings)
            )
        else:
            endpoint = endpoint_of(url)
        chosen = CLIENTS[client]
        if oauth:
            snippet = chosen.with_oauth(endpoint)
        elif chosen.token and not token_file:
            snippet = chosen.with_header(endpoint)
        else:
            snippet = chosen.with_bridge(endpoint, whole_path(token_file or find_home() / DEFAULT_TOKEN_FILE))
        value = snippet.value
        invocation.show(value, value if isinstance(value, str) else json.dumps(value, indent=2))
        typer.echo("\n" + "\n".join(snippet.steps), err=True)
        warn_if_unencrypted(endpoint)


def whole_path(file: Path) -> Path:
    try:
        return file.expanduser().absolute()
    except RuntimeError:
        raise InvalidInput(f"Cannot find the home folder in {file}.") from None


def warn_if_unencrypted(endpoint: "URL") -> None:
    from gateway.mcp.bridge.access import is_local

    if endpoint.scheme == "http" and not is_local(endpoint):
        typer.echo(f"Warning: {endpoint} is not https, so the token crosses the network as it is.", err=True)
