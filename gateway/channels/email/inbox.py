"""Works through a mailbox's unread mail, and marks each as read once it is stored."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

import structlog

from agent_core.lanes.settings import DAY_SECS
from gateway.channels.board import Board
from gateway.channels.email.imap import Arrival, Imap
from gateway.channels.email.incoming import as_message
from gateway.channels.email.reader import Reader
from gateway.channels.email.reading.letter import MAX_HEAD_BYTES, Unwanted
from gateway.channels.email.settings import EmailSettings
from gateway.channels.events import MALFORMED, Event, Ignored

# People write their first mail while they are still setting the channel up.
FIRST_START_SECS = 3600
REMEMBER_START_SECS = 400 * DAY_SECS
# New connections free what the library has gathered, and give mail that was set aside another try.
SESSION_SECS = 3600
BATCH = 10
MAX_FETCHES = 3
log = structlog.get_logger()


class Inbox:
    """Mail older than `max_age_secs` is left alone, since dedupe no longer knows it."""

    def __init__(self, settings: EmailSettings, board: Board, reader: Reader, max_age_secs: int) -> None:
        self._settings = settings
        self._board = board
        self._reader = reader
        self._max_age_secs = max_age_secs
        self._fetches: Counter[str] = Counter()

    async def follow(self, imap: Imap, watcher: Imap | None) -> AsyncGenerator[Sequence[Event], None]:
        """The watcher idles from before each search, so no mail can slip in between the two."""
        start = await self._board.read("start") or {"at": time.time() - FIRST_START_SECS}
        await self._board.post("start", REMEMBER_START_SECS, start)
        ends_at = time.monotonic() + SESSION_SECS
        passed: set[int] = set()
        while time.monotonic() < ends_at:
            if watcher:
                await watcher.begin_idle()
            since = max(start["at"], time.time() - self._max_age_secs)
            unread = await imap.unread(since)
            passed.intersection_update(unread)
            batch = [uid for uid in unread if uid not in passed][:BATCH]
            passed.update(batch)
            async with aclosing(self._take(imap, batch, since)) as events:
                async for event in events:
                    yield [event]
            yield []
            secs = 0 if batch else self._settings.poll_secs
            await (watcher.end_idle(secs) if watcher else asyncio.sleep(secs))

    async def _take(self, imap: Imap, uids: Sequence[int], since: float) -> AsyncGenerator[Event, None]:
        for arrival in await imap.arrivals(uids):
            if arrival.time < since:
                continue
            place = f"{imap.validity}/{arrival.uid}"
            # A server may hang up on a damaged mail, every time.
            self._fetches[place] += 1
            if self._fetches[place] > MAX_FETCHES:
                del self._fetches[place]
                yield self._ignored(Unwanted("unfetchable", "The server keeps failing to give it."), arrival)
                continue
            most = self._settings.max_mail_bytes
            raw = await imap.fetch(arrival.uid, most if arrival.size <= most else MAX_HEAD_BYTES + 1)
            del self._fetches[place]
            if raw is not None:
                yield await self._event(raw, place, arrival)
                await imap.mark_read(arrival.uid)

    async def _event(self, raw: bytes, place: str, arrival: Arrival) -> Event:
        most = self._settings.max_mail_bytes
        trouble = f"which is larger than my limit of {most / 2**20:.3g} MB"
        try:
            if arrival.size <= most:
                try:
                    return as_message(await self._reader.letter(raw), raw, place, arrival.time, None)
                except Unwanted as why:
                    if why.reason != "unreadable":
                        raise
                    trouble = "which is damaged or too complex to read"
            return as_message(await self._reader.headers(raw), raw, place, arrival.time, trouble)
        except Unwanted as why:
            return self._ignored(why, arrival)
        except MALFORMED as error:
            return self._ignored(Unwanted("unreadable", f"{type(error).__name__}."), arrival)

    def _ignored(self, why: Unwanted, arrival: Arrival) -> Ignored:
        where = {"mailbox": self._settings.address, "uid": arrival.uid}
        log.info("mail_ignored", reason=why.reason, cause=why.cause, sender=why.sender, **where)
        return Ignored(why.reason)
