"""The Gateway's session, which outlives a replica, and the restraint on starting new ones.

Discord resets the token of a bot that identifies 1,000 times in a day.
"""

import asyncio
import secrets
from dataclasses import asdict, dataclass

from gateway.channels.board import Board
from gateway.channels.discord.api import BAD_TOKEN, Api
from gateway.channels.errors import NotSent

# Renewed with each heartbeat, so a session that cannot be resumed is given up in the end.
SESSION_SECS = 900
# The gap doubles with each identify in an hour, which allows at most 12 in it.
FIRST_GAP_SECS, MAX_GAP_SECS, COUNTED_SECS = 5, 600, 3600
RESERVE = 0.1
FATAL_REST_SECS = 3600
FATAL = {
    4004: f"it refused the token. {BAD_TOKEN}",
    4010: "it refused the shard.",
    4011: "the bot is in too many servers for one connection. Set gateway = false.",
    4012: "it no longer serves this version of its API. Upgrade Laneway.",
    4013: "it does not know an intent. Upgrade Laneway.",
    4014: "it does not allow this bot an intent. See the Bot page of the developer portal.",
}


@dataclass
class Session:
    """`sequence` is that of the last event that is stored, or needs no storing."""

    id: str
    url: str
    bot: str
    sequence: int


class Sessions:
    def __init__(self, api: Api, board: Board) -> None:
        self._api = api
        self._board = board
        # A new token starts afresh.
        self._session, self._fatal = f"session {api.token_digest}", f"fatal {api.token_digest}"

    async def load(self) -> Session | None:
        """Raises during the rest after a fatal close."""
        if fatal := await self._board.read(self._fatal):
            raise NotSent(fatal["cause"], await self._board.secs_left(self._fatal))
        stored = await self._board.read(self._session)
        return Session(**stored) if stored else None

    async def save(self, session: Session | None) -> None:
        await self._board.post(self._session, SESSION_SECS, asdict(session) if session else None)

    async def give_up(self, close_code: int) -> NotSent:
        cause = f"Discord's Gateway closed with {close_code}: {FATAL[close_code]}"
        await self._board.post(self._fatal, FATAL_REST_SECS, {"cause": cause})
        await self.save(None)
        return NotSent(cause, FATAL_REST_SECS)

    async def find_gateway(self, *, to_identify: bool) -> str:
        """Its address. Raises if a new session would come too soon, or use up the day's last."""
        if to_identify:
            if (secs := await self._board.secs_left("identified")) > FIRST_GAP_SECS:
                raise _too_soon(secs)
            await asyncio.sleep(secs)
        found = await self._api.call("GET /gateway/bot")
        limit = found.get("session_start_limit")
        if to_identify and limit and limit["remaining"] <= limit["total"] * RESERVE:
            cause = (
                f"Only {limit['remaining']} of today's Gateway sessions are left, and are kept in reserve."
            )
            raise NotSent(f"{cause} Does another program use this token?", limit["reset_after"] / 1000)
        return str(found["url"])

    async def spend_identify(self) -> None:
        """Noted beforehand, so that it counts even if the replica then dies."""
        mine = {"by": secrets.token_hex(8)}
        if await self._board.claim("identified", FIRST_GAP_SECS, mine) != mine:
            raise _too_soon(await self._board.secs_left("identified"))
        count = await self._board.count("identifies", COUNTED_SECS)
        await self._board.post("identified", min(FIRST_GAP_SECS * 2 ** (count - 1), MAX_GAP_SECS), mine)


def _too_soon(secs: float) -> NotSent:
    return NotSent("Discord's Gateway keeps ending new sessions, so the next one waits.", secs)
