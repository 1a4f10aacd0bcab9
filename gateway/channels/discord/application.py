"""The application as Discord holds it: its slash commands, and whether the settings are its own."""

import asyncio
import itertools
import textwrap
from urllib.parse import urlsplit

import structlog

from agent_core.text import Json, to_json
from agent_core.turn.commands import MEANINGS
from gateway.channels.board import Board
from gateway.channels.discord.api import Api
from gateway.channels.discord.interactions import STRING
from gateway.channels.discord.payloads import digest
from gateway.channels.discord.settings import DiscordSettings
from gateway.channels.errors import NotSent, PlatformError, Refused
from gateway.channels.protocol import CHECK_SECS
from gateway.findings import Finding

ATTACHMENT = 11
MAX_DESCRIPTION_CHARS = 100
REGISTERED_SECS = 3600
CLEAR_ENDPOINT = "Clear Interactions Endpoint URL in the developer portal, or set public_key."
log = structlog.get_logger()


def _command(name: str, description: str, *options: Json) -> Json:
    description = textwrap.shorten(description, MAX_DESCRIPTION_CHARS, placeholder="…")
    # In servers that have the bot, and in its direct messages: wherever it can also write without a token.
    places = {"integration_types": [0], "contexts": [0, 1]}
    return {"type": 1, "name": name, "description": description, "options": options, **places}


_REST = {"type": STRING, "name": "text", "description": "What follows the command, if anything."}
COMMANDS = [
    _command(
        "ask",
        "ask the agent.",
        {"type": STRING, "name": "message", "description": "What to say.", "required": True},
        {"type": ATTACHMENT, "name": "file", "description": "A photo, a recording or a document."},
    ),
    *(_command(command[1:], meaning, _REST) for command, meaning in MEANINGS.items()),
]


class Application:
    def __init__(self, settings: DiscordSettings, api: Api, board: Board, webhook_url: str | None) -> None:
        self._settings = settings
        self._api = api
        self._board = board
        self._webhook_url = webhook_url
        endpoint = webhook_url or "this channel's public address"
        self._set_endpoint = f"Set Interactions Endpoint URL in the developer portal to {endpoint}."

    async def register_commands(self) -> bool:
        """False if it is worth trying again. Of a whole set, only new names count against the daily limit."""
        wanted = {"digest": digest(to_json(COMMANDS))}
        try:
            if await self._board.read("commands") != wanted:
                await self._api.call("PUT /applications/{app}/commands", COMMANDS)
                await self._board.post("commands", REGISTERED_SECS, wanted)
        except PlatformError as error:
            log.warning("commands_not_registered", cause=error.message)
            return isinstance(error, Refused)
        return True

    async def register_later(self) -> None:
        while True:
            await asyncio.sleep(CHECK_SECS)
            if await self.register_commands():
                return

    async def register_endpoint(self) -> bool:
        """Discord calls the address first, and refuses one whose name it cannot find yet."""
        try:
            await self._api.call("PATCH /applications/@me", {"interactions_endpoint_url": self._webhook_url})
        except PlatformError as error:
            log.warning("endpoint_not_registered", cause=error.message)
            return False
        return True

    async def register_endpoint_later(self) -> None:
        for tries in itertools.count(1):
            await asyncio.sleep(min(2**tries, CHECK_SECS))
            if await self.register_endpoint():
                return

    async def diagnose(self) -> list[Finding]:
        found = await self._api.call("GET /applications/@me")
        self._require_ours(found)
        findings = [Finding("ok", "The token is that of this application.")]
        endpoint, expected = found.get("interactions_endpoint_url"), self._webhook_url
        if endpoint and not self._settings.public_key:
            findings.append(Finding("fail", "Slash commands go to another address.", CLEAR_ENDPOINT))
        elif endpoint and expected and endpoint != expected:
            detail = f"Slash commands go to {urlsplit(endpoint).hostname}, and not here."
            findings.append(Finding("fail", detail, self._set_endpoint))
        elif endpoint:
            findings.append(Finding("ok", f"Slash commands go to {expected or urlsplit(endpoint).hostname}."))
        return findings

    async def check(self) -> None:
        """Raises with the fix."""
        settings = self._settings
        try:
            found = await self._api.call("GET /applications/@me")
        except PlatformError as error:
            if settings.gateway:  # it has its own ways to fail, and may work while this does not
                return
            raise (
                NotSent(f"{error.message} Check api_base.") if isinstance(error, Refused) else error
            ) from None
        self._require_ours(found)
        if found.get("interactions_endpoint_url") and not settings.public_key:
            log.warning("interactions_go_elsewhere", fix=CLEAR_ENDPOINT)

    def _require_ours(self, found: Json) -> None:
        settings = self._settings
        if found["id"] != settings.application_id:
            raise NotSent(f"bot_token belongs to the application {found['id']}. Check application_id.")
        if settings.public_key and found.get("verify_key", settings.public_key) != settings.public_key:
            raise NotSent("public_key is another application's. Copy Public Key from the developer portal.")
        if not (found.get("interactions_endpoint_url") or settings.gateway):
            raise NotSent(self._set_endpoint)
