"""Works through a mailbox's unread mail, and marks each as read once it is stored."""

import asyncio
import time
from collections.abc import AsyncGenerator, Sequence

import structlog

from agent_core.lanes.settings import DAY_SECS
from gateway.channels.board import Board
from gateway.channels.email.imap import Arrival, Imap
from gateway.channels.email.incoming import as_message
from gateway.channels.email.reader import Reader
from gateway.channels.email.reading.letter import MAX_HEAD_BYTES, Unwanted
from gateway.channels.email.settings import EmailSettings
from gateway.channels.errors import NotSent
from gateway.channels.events import MALFORMED, Event, Ignored

# People write their first mail while they are still setting the channel up.
FIRST_START_SECS = 3600
REMEMBER_START_SECS = 400 * DAY_SECS
# New connections free what the library has gathered.
SESSION_SECS = 3600
BATCH = 10
SET_ASIDE_SECS = 300
log = structlog.get_logger()


class Inbox:
    """Mail older than `max_age_secs` is left alone, since dedupe no longer knows it."""

    def __init__(self, settings: EmailSettings, board: Board, reader: Reader, max_age_secs: int) -> None:
        self._settings = settings
        self._board = board
        self._reader = reader
        self._max_age_secs = max_age_secs
        # When to try again each mail whose fetch did not end well.
        self._due: dict[str, float] = {}

    async def follow(self, imap: Imap, watcher: Imap | None) -> AsyncGenerator[Sequence[Event], None]:
        """Ends when it wants new connections.

        The watcher idles from before each search, so no mail can slip in between the two.
        """
        first_start = await self._first_start()
        ends_at = time.monotonic() + SESSION_SECS
        passed: set[int] = set()
        while time.monotonic() < ends_at:
            if watcher:
                await watcher.begin_idle()
            since = max(first_start - FIRST_START_SECS, time.time() - self._max_age_secs)
            unread = await imap.unread(since)
            passed.intersection_update(unread)
            places = {f"{imap.validity}/{uid}": uid for uid in unread if uid not in passed}
            self._due = {place: due for place, due in self._due.items() if place in places}
            batch = [place for place in places if self._due.get(place, 0) <= time.monotonic()][:BATCH]
            for place in batch:
                passed.add(uid := places[place])
                try:
                    mail = await self._fetch(imap, uid, place, since)
                except NotSent as error:
                    # A server may hang up on a damaged mail, every time.
                    yield [self._ignored(Unwanted("unfetchable", error.message), uid)]
                    return
                if mail:
                    yield [await self._event(*mail, place)]
                    await imap.mark_read(uid)
            yield []
            secs = 0 if batch else self._settings.poll_secs
            await (watcher.end_idle(secs) if watcher else asyncio.sleep(secs))

    async def _first_start(self) -> float:
        """A time and not a UID, so that it outlasts a change of UIDVALIDITY."""
        name = f"start {self._settings.imap_host} {self._settings.mailbox}"
        start = await self._board.read(name) or {"at": time.time()}
        await self._board.post(name, REMEMBER_START_SECS, start)
        return float(start["at"])

    async def _fetch(self, imap: Imap, uid: int, place: str, since: float) -> tuple[bytes, Arrival] | None:
        """None for a mail that is gone or too old. Of one that is too large, only the beginning."""
        # Noted beforehand, since the listener's deadline leaves no time to.
        self._due[place] = time.monotonic() + (SET_ASIDE_SECS if place in self._due else 0)
        raw, most = None, self._settings.max_mail_bytes
        if (arrival := await imap.arrival(uid)) and arrival.time >= since:
            raw = await imap.fetch(uid, most if arrival.size <= most else MAX_HEAD_BYTES + 1)
        del self._due[place]
        return (raw, arrival) if arrival and raw is not None else None

    async def _event(self, raw: bytes, arrival: Arrival, place: str) -> Event:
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
            return self._ignored(why, arrival.uid)
        except MALFORMED as error:
            return self._ignored(Unwanted("unreadable", f"{type(error).__name__}."), arrival.uid)

    def _ignored(self, why: Unwanted, uid: int) -> Ignored:
        where = {"mailbox": self._settings.address, "uid": uid}
        log.info("mail_ignored", reason=why.reason, cause=why.cause, sender=why.sender, **where)
        return Ignored(why.reason)
