"""laneway channels"""

from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from agent_core.config.loading import find_home
from gateway.cli.common import ConfigOption, JsonOption, command

if TYPE_CHECKING:
    from agent_core.services import Services

app = typer.Typer(no_args_is_help=True, help="Look at the chat channels.")


@app.command()
def status(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show each channel's listener, and its last failed send and bad signature."""
    from gateway.channels.configured import configure_channels
    from gateway.channels.listeners import listener_state
    from gateway.channels.troubles import Troubles

    with command(context, config, as_json) as invocation:
        channels = configure_channels(invocation.settings(), find_home())

        async def describe(services: "Services") -> list[dict[str, object]]:
            return [
                {"name": name, "kind": each.type.kind, **asdict(await listener_state(services.posts, name))}
                | await Troubles(services.posts, name).describe()
                for name, each in channels.items()
            ]

        invocation.show_rows(invocation.with_services(describe), "No channel is configured.")
