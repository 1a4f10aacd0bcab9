"""What Discord's events leave out and has to be asked for. Each replica remembers the answers for a while."""

import time
from collections.abc import Awaitable, Callable

from gateway.channels.discord.api import FIXES, Api, Rejected
from gateway.channels.discord.payloads import parent_of, snowflake
from gateway.channels.errors import PlatformError, Refused

REMEMBER_SECS = 3600
MAX_REMEMBERED = 10_000
# The events behind this one wait, and an interaction among them has three seconds.
ROLE_SECS = 2


class Directory:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._known: dict[str, tuple[float, str | None]] = {}

    async def parent_of(self, channel: str) -> str | None:
        """A public thread's channel."""

        async def ask() -> str | None:
            try:
                found = await self._api.call("GET /channels/{channel}", channel=channel)
            except Refused:
                return None
            return parent_of(found)

        return await self._recall(f"parent {channel}", ask)

    async def role_of(self, bot: str, guild: str) -> str | None:
        """The role that Discord made for the bot. It has the bot's name, so people mention it by mistake."""

        async def ask() -> str | None:
            roles = await self._api.call("GET /guilds/{guild}/roles", guild=guild, secs=ROLE_SECS)
            return next((role["id"] for role in roles if role.get("tags", {}).get("bot_id") == bot), None)

        try:
            return await self._recall(f"role {guild}", ask)
        except PlatformError:
            return None

    async def channel_for(self, chat: str) -> str:
        """Where to write to a bare id, which may be a person's or a channel's."""

        async def ask() -> str | None:
            try:
                opened = await self._api.call("POST /users/@me/channels", {"recipient_id": chat})
            except Rejected as error:
                # Discord also says 400 of a person whom the bot may not write to.
                if error.http_status not in (400, 404) or error.number in FIXES:
                    raise
                return None
            return snowflake(opened["id"])

        return await self._recall(f"direct {chat}", ask) or chat

    async def _recall(self, name: str, ask: Callable[[], Awaitable[str | None]]) -> str | None:
        until, value = self._known.get(name, (0, None))
        if until <= time.monotonic():
            value = await ask()
            if len(self._known) >= MAX_REMEMBERED:
                del self._known[next(iter(self._known))]
            self._known[name] = (time.monotonic() + REMEMBER_SECS, value)
        return value
