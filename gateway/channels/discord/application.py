"""The application as Discord holds it: its slash commands, and whether the settings are its own."""

import asyncio
import textwrap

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

ATTACHMENT = 11
MAX_DESCRIPTION_CHARS = 100
REGISTERED_SECS = 3600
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
        self._endpoint = webhook_url or "this channel's public address"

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
        if found["id"] != settings.application_id:
            raise NotSent(f"bot_token belongs to the application {found['id']}. Check application_id.")
        if settings.public_key and found.get("verify_key", settings.public_key) != settings.public_key:
            raise NotSent("public_key is another application's. Copy Public Key from the developer portal.")
        endpoint = found.get("interactions_endpoint_url")
        if not (endpoint or settings.gateway):
            raise NotSent(f"Set Interactions Endpoint URL in the developer portal to {self._endpoint}.")
        if endpoint and not settings.public_key:
            fix = "Clear Interactions Endpoint URL in the developer portal, or set public_key."
            log.warning("interactions_go_elsewhere", fix=fix)
