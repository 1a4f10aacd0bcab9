"""Shows in a chat that a turn is running: typing, and the answer so far. Neither can fail the turn."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from agent_core.chats.replies import Reply
from agent_core.errors import LanewayError, StoreUnavailable
from agent_core.lanes.lanes import Lanes
from agent_core.lanes.lease import Lease
from agent_core.tasks import Tasks, wait_for_event
from agent_core.turn.replying import doubt_preview, note_preview, preview_id, preview_name
from gateway.channels.errors import NotSent, OutcomeUnknown, Refused
from gateway.channels.line import SEND_SECS, Line

PREVIEW_SECS = 1
TYPING_CALL_SECS = 5
# Typing that arrived after the reply would go on showing.
LAST_TYPING_SECS = 0.5
UNFINISHED = " …"


class Presence:
    def __init__(self, lease: Lease, line: Line, reply: Reply, lanes: Lanes) -> None:
        self.pieces: list[str] = []
        self._lease = lease
        self._line = line
        self._reply = reply
        self._lanes = lanes
        self._over = asyncio.Event()
        self._edit_refused = False

    @asynccontextmanager
    async def shown(self) -> AsyncIterator[None]:
        typing, preview = Tasks(), Tasks()
        typing.spawn(self._keep_typing())
        if self._line.channel.edits:
            preview.spawn(self._keep_previewing())
        try:
            yield
        finally:
            self._over.set()
            try:
                # The commit needs the preview's id, and a late edit would overwrite the answer.
                await preview.wait(SEND_SECS)
                await typing.wait(LAST_TYPING_SECS)
            finally:
                await asyncio.gather(preview.cancel(), typing.cancel())

    async def _keep_typing(self) -> None:
        channel, message_id = self._line.channel, self._lease.job.payload["message_id"]
        with suppress(LanewayError):
            while not self._over.is_set():
                wait = channel.typing_secs
                try:
                    await self._line.call(channel.show_typing(self._reply.to, message_id), TYPING_CALL_SECS)
                except NotSent as error:
                    wait = max(wait, error.wait_secs or 0)
                except OutcomeUnknown:
                    pass
                await wait_for_event(self._over, wait)

    async def _keep_previewing(self) -> None:
        shown = ""
        with suppress(LanewayError):
            # A refused edit is sent as a new message, and there would be one for every second.
            while not (self._edit_refused or await wait_for_event(self._over, PREVIEW_SECS)):
                # Only the first part is previewed, and markup may make up much of the text.
                text = "".join(self.pieces)[: 2 * self._line.channel.dialect.limit]
                with suppress(NotSent, StoreUnavailable):
                    if text.strip() and text != shown and await self._preview(text):
                        shown = text

    async def _preview(self, text: str) -> bool:
        chat, known_id = self._reply.to, preview_id(self._lease)
        # A new message must not pass earlier replies that are still on their way.
        if not known_id and (await self._lanes.peek(chat.outbox)).first_job:
            return False
        if not await self._line.take_spare_turn(chat):
            return False
        reply = replace(self._reply, text=text + UNFINISHED, literal=False, replaces=known_id)
        parts = await self._line.split(reply, preview_name(self._lease))
        await self._lease.record({})
        if self._over.is_set():
            return False
        doubt_preview(self._lease, in_doubt=True)
        try:
            message_id = await self._line.send(parts[0])
        except (NotSent, Refused):
            doubt_preview(self._lease, in_doubt=False)
            raise
        doubt_preview(self._lease, in_doubt=False)
        if message_id != known_id:
            await note_preview(self._lease, message_id)
            self._edit_refused = bool(known_id)
        return True
