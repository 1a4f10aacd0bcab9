"""Finds each [channels.NAME] table's kind, among ours and the plugins', and checks it as that kind says."""

import inspect
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from agent_core.config.extras import how_to_install
from agent_core.config.faults import ConfigError, Fault
from agent_core.config.loading import validated
from agent_core.config.plugins import plugin_classes
from agent_core.config.references import Secrets
from agent_core.text import Json
from gateway.channels.discord.channel import Discord
from gateway.channels.email.channel import Email
from gateway.channels.protocol import Channel
from gateway.channels.settings import ChannelSettings
from gateway.channels.slack.channel import Slack
from gateway.channels.telegram.channel import Telegram
from gateway.channels.whatsapp.channel import WhatsApp
from gateway.settings import Settings

ChannelType = type[Channel[Any]]
PLATFORMS: list[ChannelType] = [Telegram, WhatsApp, Slack, Discord, Email]
BUILT_IN = {each.kind: each for each in PLATFORMS}
# A kind is the first part of a route, and a name the first part of a principal.
RESERVED = {"health", "ready", "metrics", "pair", "webhook", "hook", "hooks", "mcp", "ws", "v1"}
NAME = re.compile(r"[A-Za-z0-9_-]{1,32}")
NAME_RULE = "up to 32 ASCII letters, digits, _ and -"


@dataclass(frozen=True)
class Configured:
    name: str
    type: ChannelType
    settings: ChannelSettings

    @property
    def path(self) -> str:
        return f"/{self.name}" if self.name == self.type.kind else f"/{self.type.kind}/{self.name}"


def configure_channels(settings: Settings, home: Path) -> dict[str, Configured]:
    """Raises ConfigError with every fault, those in the hooks' names and destinations too."""
    kinds, faults = _kinds(home)
    channels: dict[str, Configured] = {}
    for name, table in settings.channels.items():
        try:
            channel = _configure(name, table, kinds, settings.stored_secrets)
            faults += _hindrances(channel, channels, str(settings.gateway.public_url or ""))
            channels[name] = channel
        except ConfigError as error:
            faults += error.faults
    for name, hook in settings.hooks.items():
        if not NAME.fullmatch(name):
            faults.append(Fault(f"hooks.{name}", f"A hook's name has {NAME_RULE}."))
        try:
            if hook.deliver_to and len(channels) == len(settings.channels):
                parse_destination(hook.deliver_to, channels)
        except ValueError as error:
            faults.append(Fault(f"hooks.{name}.deliver_to", f"{error}."))
    if faults := [*faults, *settings.routing.faults_of_channels(settings.channels)]:
        raise ConfigError(*faults)
    return channels


def parse_destination(typed: str, channels: Mapping[str, Configured]) -> tuple[str, str, str | None]:
    """CHANNEL:CHAT or CHANNEL:CHAT:THREAD, in its parts. A group may be written CHANNEL:group:CHAT."""
    name, _, rest = (part.strip() for part in typed.partition(":"))
    chat, _, thread = (part.strip() for part in rest.removeprefix("group:").partition(":"))
    if name not in channels or not chat:
        known = f"The channels are {', '.join(channels)}" if channels else "No channel is configured"
        raise ValueError(f'Write it as CHANNEL:CHAT, such as "telegram:1001". {known}')
    return name, channels[name].settings.normal_id(chat), thread or None


def _kinds(home: Path) -> tuple[dict[str, ChannelType], list[Fault]]:
    """A plugin's kind outranks a built-in one, which a later release may have added."""
    kinds: dict[str, ChannelType] = {}
    faults = []
    for source, value in plugin_classes(home, Channel):
        if inspect.isabstract(value):
            faults.append(Fault(source, f"The channel {value.kind} has no `send`."))
        elif not NAME.fullmatch(value.kind):
            faults.append(Fault(source, f"A channel's kind has {NAME_RULE}."))
        elif value is BUILT_IN.get(value.kind):
            continue
        elif value.kind in RESERVED or kinds.setdefault(value.kind, value) is not value:
            faults.append(Fault(source, f"The kind {value.kind} is taken. Rename this channel's."))
    return BUILT_IN | kinds, faults


def _configure(
    name: str, table: Json, kinds: Mapping[str, ChannelType], stored: Secrets | None
) -> Configured:
    key = f"channels.{name}"
    if not NAME.fullmatch(name) or name in RESERVED:
        raise ConfigError(Fault(key, f"Choose another name, of {NAME_RULE}."))
    kind = str(table.get("kind", name)).strip()
    if kind not in kinds:
        close = get_close_matches(kind.lower(), kinds, n=1)
        fix = f"Did you mean {close[0]}?" if close else f"Set kind to one of: {', '.join(kinds)}."
        raise ConfigError(
            Fault(key, f"No kind of channel is called {kind}, here or in a plugin that loads. {fix}")
        )
    model = kinds[kind].settings_type
    return Configured(name, kinds[kind], validated(model, table, key, channel=name, secrets=stored))


def _hindrances(channel: Configured, earlier: Mapping[str, Configured], public_url: str) -> Iterator[Fault]:
    if urlsplit(public_url).path.rstrip("/").endswith(channel.path):
        yield Fault("gateway.public_url", f"Leave {channel.path} off its end, since Laneway adds that.")
    try:
        channel.settings.check_among({name: each.settings for name, each in earlier.items()}, public_url)
    except ValueError as error:
        yield Fault(f"channels.{channel.name}", f"{error}.")
    for extra in {extra for module, extra in channel.settings.extras().items() if not find_spec(module)}:
        yield Fault(f"channels.{channel.name}", f"It needs the extra {extra}: {how_to_install(extra)}.")
