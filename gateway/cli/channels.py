"""laneway channels"""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from agent_core.config.loading import find_home
from agent_core.errors import InvalidInput
from gateway.cli.common import ConfigOption, JsonOption, command

if TYPE_CHECKING:
    from gateway.settings import Settings

app = typer.Typer(no_args_is_help=True, help="Set up the chat channels, and look at them.")


class Mode(StrEnum):
    SOCKET = "socket"
    EVENTS = "events"


@app.command()
def status(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show each channel's listener, and its last failed send and bad signature."""
    from gateway.channels.configured import configure_channels
    from gateway.channels.standing import channel_standings

    with command(context, config, as_json) as invocation:
        channels = configure_channels(invocation.settings(), find_home())
        rows = invocation.with_services(lambda services: channel_standings(services.posts, channels))
        invocation.show_rows(rows, "No channel is configured.")


@app.command()
def manifest(
    context: typer.Context,
    channel: Annotated[str, typer.Argument(help="slack, or the name of a channel of that kind.")],
    mode: Annotated[
        Mode | None,
        typer.Option(help="Socket Mode or the Events API. By default, the one that the config points to."),
    ] = None,
    name: Annotated[str, typer.Option(help="The app's name, and so its slash command's.")] = "Laneway",
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the manifest from which Slack makes the app. It needs no token yet."""
    import yaml

    from gateway.channels.slack import manifest as slack

    with command(context, config, as_json) as invocation:
        if not (name.isprintable() and 0 < len(name.strip()) <= slack.MAX_NAME_CHARS):
            raise InvalidInput(f"--name takes 1 to {slack.MAX_NAME_CHARS} characters.")
        described = slack.manifest(name.strip(), _request_url(invocation.settings(), channel, mode))
        invocation.show(described, yaml.safe_dump(described, sort_keys=False, allow_unicode=True).rstrip())


def _request_url(settings: "Settings", channel: str, mode: Mode | None) -> str | None:
    """The channel's table is not checked, since its tokens come only once the app is made."""
    from gateway.channels.configured import Configured
    from gateway.channels.settings import ChannelSettings
    from gateway.channels.slack.channel import Slack

    tables = {name: table for name, table in settings.channels.items() if table.get("kind", name) == "slack"}
    if channel == "slack" and len(tables) == 1:
        [channel] = tables
    if channel not in (tables or ["slack"]):
        raise InvalidInput(f"Only Slack has a manifest. Name one of: {', '.join(tables) or 'slack'}.")
    table, public_url = tables.get(channel, {}), str(settings.gateway.public_url or "")
    by_events = not table.get("app_token") and (table.get("signing_secret") or public_url)
    if mode is Mode.SOCKET or not (mode or by_events):
        return None
    if not public_url.startswith("https://"):
        raise InvalidInput(
            "The Events API needs an https:// address in gateway.public_url. Set it, or add --mode socket."
        )
    path = Configured(channel, Slack, ChannelSettings()).path
    return public_url.rstrip("/").removesuffix(path) + path
