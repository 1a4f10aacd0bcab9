"""Asks each platform about a channel, and the store about how that channel has fared."""

from collections.abc import AsyncIterator
from typing import Any

import aiohttp

from agent_core.errors import LanewayError
from agent_core.lanes.posts import Posts
from agent_core.text import Json
from gateway.channels.board import Board
from gateway.channels.configured import Configured, configure_channels
from gateway.channels.listeners import listener_state
from gateway.channels.protocol import Channel
from gateway.channels.troubles import Troubles
from gateway.doctor.patient import SEALED, Patient
from gateway.doctor.reading import failure
from gateway.findings import Finding
from gateway.settings import Settings

RECENT_SECS = 3600
NEEDS_ADDRESS = "Set gateway.public_url, or run `laneway serve --tunnel cloudflared`."


class BlankBoard(Board):
    """It keeps nothing, so that a check needs no Redis and leaves no mark on the replicas' board."""

    def __init__(self) -> None:
        pass

    async def post(self, name: str, secs: float, value: Json | None = None) -> None:
        pass

    async def claim(self, name: str, secs: float, value: Json) -> Json:
        return value

    async def count(self, name: str, secs: float) -> int:
        return 1

    async def read(self, name: str) -> Json | None:
        return None

    async def secs_left(self, name: str) -> float:
        return 0


def configured_alone(patient: Patient, name: str) -> Configured:
    """Apart from the other channels, whose faults it does not share. Raises ConfigError."""
    settings = patient.settings
    alone = Settings.of({"channels": {name: settings.channels[name]}}, settings.stored_secrets)
    return configure_channels(alone, patient.home)[name]


def detached(configured: Configured, http: aiohttp.ClientSession, public_url: str | None) -> Channel[Any]:
    channel = configured.type(configured.settings, http, public_url and public_url + configured.path)
    channel.board = BlankBoard()
    return channel


async def check_channel(patient: Patient, name: str) -> list[Finding]:
    configured = configured_alone(patient, name)
    if configured.settings.awaits_secrets():
        return [SEALED]
    patient.redact.add(configured.settings.secrets())
    channel = detached(configured, patient.http, patient.public_url)
    try:
        findings = [*await channel.diagnose()] or [Finding("skip", "This kind of channel has no check.")]
    except LanewayError as error:
        return [failure(error.message, f"Check [channels.{name}], and that the platform can be reached.")]
    if channel.takes_webhooks and not channel.registers_webhook:
        findings.append(webhook_by_hand(channel.webhook_url))
    if patient.services:
        listened_to = any(row["role"] != "worker" and row["state"] == "serving" for row in patient.replicas)
        findings += [found async for found in _troubles(patient.services.posts, name, listened_to)]
    return findings


def webhook_by_hand(url: str | None) -> Finding:
    if url is None:
        return Finding("warn", "It takes webhooks, and the gateway has no public address.", NEEDS_ADDRESS)
    return Finding("ok", f"Its webhook is set by hand, and cannot be checked from here. It must be {url}.")


async def _troubles(posts: Posts, name: str, listened_to: bool) -> AsyncIterator[Finding]:
    state = await listener_state(posts, name)
    # With no replica named, the listener is passing from one to another.
    if listened_to and state.status == "down" and state.replica:
        fix = "If the settings have changed since the gateway started, restart it."
        yield Finding("fail", f"Its listener is down: {state.error}", fix)
    noted = await Troubles(posts, name).describe()
    if (secs := noted["bad_signature_secs_ago"]) is not None and secs < RECENT_SECS:
        fix = "If the platform sent it, the secret in the config is wrong, or this machine's clock is."
        yield Finding("warn", f"A request with a bad signature came {secs} s ago.", fix)
    if (secs := noted["send_failed_secs_ago"]) is not None and secs < RECENT_SECS:
        detail = f"A send failed {secs} s ago: {noted['send_error']}"
        yield Finding(
            "warn", detail, "`laneway dead-letters list` shows the replies that were not delivered."
        )
