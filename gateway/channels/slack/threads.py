"""The threads of channels in which the bot need not be mentioned again."""

from contextlib import suppress

from agent_core.lanes.settings import DAY_SECS
from gateway.channels.board import Board
from gateway.channels.errors import NotSent
from gateway.channels.events import Message
from gateway.channels.framing import is_command

FOLLOW_SECS = 30 * DAY_SECS
UNTIL_JOINED_SECS = 5


class Threads:
    """One that began with a mention is the bot's own. Called into another, it heeds only commands unasked."""

    def __init__(self, board: Board) -> None:
        self._board = board

    async def expect(self, mention: Message) -> None:
        """In a backlog, a follow-up is read before `join` has run. This lapses if a stranger wrote."""
        with suppress(NotSent):
            await self._board.claim(_name(mention), UNTIL_JOINED_SECS, {"own": mention.id == mention.thread})

    async def join(self, message: Message) -> None:
        began_it = message.id == message.thread
        known = None if began_it else await self._board.read(_name(message))
        await self._board.post(_name(message), FOLLOW_SECS, known or {"own": began_it})

    async def is_follow_up(self, message: Message) -> bool:
        known = None if message.id == message.thread else await self._board.read(_name(message))
        return known is not None and (known["own"] or is_command(message))


def _name(message: Message) -> str:
    return f"thread {message.chat} {message.thread}"
