"""laneway serve"""

import shlex
import shutil
import sys
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from agent_core.config.loading import Origins, find_home, read_values
from agent_core.errors import InvalidInput, StoreFull
from agent_core.identity.principals import FIRST_OWNER, Grant
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command

if TYPE_CHECKING:
    from gateway.api.edge import Edge
    from gateway.settings import Settings

FIRST_STEPS = """\
Pairing code: {code} (one use, ten minutes). In another terminal:

  TOKEN=$(curl -sS -X POST {url}/pair -H 'X-Pairing-Code: {code}' | grep -o 'lw_[^"]*')
  curl -sS {url}/webhook -H "Authorization: Bearer $TOKEN"{secret} -d '{{"message": "{message}"}}'"""


def serve(
    context: typer.Context,
    host: Annotated[str | None, typer.Option(help="Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(help="Default: 8420. With 0, any free port.")] = None,
    role: Annotated[
        Literal["all", "edge", "worker"], typer.Option(help="An edge only accepts; a worker only runs turns.")
    ] = "all",
    allow_public_bind: Annotated[
        bool, typer.Option("--allow-public-bind", help="Allow a host other than loopback.")
    ] = False,
    pool: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help='Run only the turns of this pool. Repeat it for several, "default" among them.',
        ),
    ] = None,
    local_model: Annotated[
        str | None,
        typer.Option(
            metavar="[HUB_ID|FILE]",
            help="Run a GGUF model on this machine, with no key. Alone, it downloads a small one (2.1 GB).",
        ),
    ] = None,
    tunnel: Annotated[
        str | None,
        typer.Option(
            metavar="cloudflared|ngrok|tailscale|COMMAND",
            help="Open a tunnel from the internet, and register webhooks there. A command may hold {port}.",
        ),
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run one replica."""
    import uvloop

    from gateway import server
    from gateway.tunnel.programs import find_program

    given: dict[str, object] = {"host": host, "port": port, "allow_public_bind": allow_public_bind or None}
    with command(context, config, as_json) as invocation:
        flags = {f"gateway.{key}": value for key, value in given.items() if value is not None}
        if pool:
            flags["lanes.pools"] = pool
        announce = partial(_announce, invocation, role != "worker")
        if tunnel is not None and role == "worker":
            raise InvalidInput("A worker takes no callers, so it needs no tunnel. Give --tunnel to an edge.")
        program = None if tunnel is None else find_program(tunnel)
        run = partial(server.serve, home=find_home(), role=role, announce=announce, tunnel_program=program)
        if local_model is not None and role == "edge":
            raise InvalidInput("An edge runs no turns, so it needs no model. Give --local-model to a worker.")
        if local_model is None:
            settings = invocation.settings(flags)
            if role == "edge" or not settings.local_model.enabled:
                uvloop.run(run(settings))
                return
        _serve_with_local_model(local_model, invocation.config, flags, run)


def _serve_with_local_model(
    given: str | None,
    config: Path | None,
    flags: Mapping[str, object],
    run: Callable[["Settings"], Awaitable[None]],
) -> None:
    import uvloop

    from agent_core.local_model.program import find_llama_server
    from agent_core.local_model.provider import NAME, serving, with_local_provider
    from agent_core.local_model.source import find_model
    from gateway.settings import Settings

    origins: Origins = {("agent", "provider"): "flag"}
    written = with_local_provider(read_values(Settings, find_home(), config, flags, origins))
    planned = Settings.of(written)
    planned.check_bind()
    # Outside the event loop, where Ctrl-C would have to wait for a download.
    model, program = find_model(given or planned.local_model.model or ""), find_llama_server()

    async def beside_the_model() -> None:
        async with serving(written, program, model, planned.providers[NAME].window_tokens) as completed:
            await run(Settings.of(completed, origins=origins))

    uvloop.run(beside_the_model())


async def _announce(invocation: Invocation, takes_callers: bool, edge: "Edge", url: str) -> None:
    from agent_core.providers.environment import HOW_TO_SET_UP
    from gateway.tunnel.exposure import webhooks

    paragraphs = [f"Laneway is serving on {url}"]
    code, public = None, {}
    if edge.address.by_tunnel:
        public = {"public_url": edge.address.url, "webhooks": webhooks(edge)}
        paragraphs.append(_about_the_tunnel(edge))
    if takes_callers and not edge.vitals.paired and not edge.settings.exposed:
        # A replica must still start on a full Redis, to work off its queues.
        with suppress(StoreFull):
            code = await edge.runtime.services.pairing.open(Grant.of(FIRST_OWNER))
    if code:
        secret = ' -H "X-Webhook-Secret: $SECRET"' if edge.settings.webhook_secret else ""
        message = "Hello" if edge.runtime.model else "/help"
        paragraphs.append(FIRST_STEPS.format(code=code, url=url, secret=secret, message=message))
    elif takes_callers:
        paragraphs.append(f"To pair a device, run `{own_command()} pair`.")
    if takes_callers:
        paragraphs.append(f"To chat and look around in a browser, run `{own_command()} console`.")
    if edge.runtime.model is None:
        paragraphs.append(HOW_TO_SET_UP)
    invocation.show({"url": url, "pairing_code": code, **public}, "\n" + "\n\n".join(paragraphs) + "\n")


def _about_the_tunnel(edge: "Edge") -> str:
    from gateway.tunnel.exposure import webhooks

    lines = [f"Anyone can reach it at {edge.address.url}"]
    headings = {"laneway": "Laneway registers these webhooks:", "hand": "Enter these where each is set up:"}
    for set_by, heading in headings.items():
        if rows := [
            f"  {each['name']}: {each['url']}" for each in webhooks(edge) if each["set_by"] == set_by
        ]:
            lines += [heading, *rows]
    if others := [line.name for line in edge.channels.lines.all if not line.channel.takes_webhooks]:
        lines.append(f"These channels need no address: {', '.join(others)}")
    return "\n".join(lines)


def own_command() -> str:
    """After scripts/serve, `laneway` is in a virtual environment that is not on PATH."""
    beside_python = Path(sys.executable).with_name("laneway")
    return (
        shlex.quote(str(beside_python))
        if beside_python.exists() and not shutil.which("laneway")
        else "laneway"
    )
