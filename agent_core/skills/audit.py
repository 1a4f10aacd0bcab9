"""The record of who ran what, by whose leave, and what came of it."""

import asyncio
import math
from bisect import insort
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Collection
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

import orjson

from agent_core.lanes.settings import DAY_SECS
from agent_core.skills.settings import AuditSettings
from agent_core.store.keys import SKILLS, Key, address
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.text import Json, iso_time, to_json

NOTE = Script(__package__, "audit")
READ = Script(__package__, "read_audit")
ERASE = Script(__package__, "erase_audit")
UNNAME = Script(__package__, "unname_in_audit")
PAGE = 200
BOOKS_AT_ONCE = 8
# How an operator's action begins, where a call has its skill's name. No skill's name has a dot.
OF_AN_OPERATOR = "admin."
# The fields in which an operator's action names someone.
NAMING = ("principal", "identity", "owner")
ERASED = "(erased)"


class Place(NamedTuple):
    """Where an entry stands in the order of all."""

    at: int
    call_id: str


Entries = AsyncGenerator[tuple[Place, Json], None]


@dataclass(kw_only=True)
class AuditEntry:
    """Filled in as the call goes its way. `principal` is the speaker, also in a group."""

    principal: str
    skill: str
    decision: str = "invalid"
    decided_by: str | None = None
    outcome: Literal["ok", "error", "refused", "not_run", "unknown"] = "unknown"
    duration_ms: int | None = None
    conversation: str | None
    call_id: str
    arguments: str
    is_action: bool = False


class Audit:
    def __init__(self, store: Store, settings: AuditSettings) -> None:
        self._store = store
        self._most = settings.max_entries
        self._keep_secs = settings.retention_days * DAY_SECS

    async def note(self, entry: AuditEntry) -> None:
        actions, others = _books(entry.principal)
        await self._store.run(
            NOTE,
            SKILLS,
            actions=actions,
            others=others,
            is_action=entry.is_action,
            call=entry.call_id,
            entry=to_json({"v": 1, **vars(entry)}),
            most=self._most,
            keep_secs=self._keep_secs,
        )

    async def newest(self, limit: int, principal: str | None = None, skill: str | None = None) -> list[Json]:
        return (await self.page(limit, principal, lambda entry: skill in (None, entry["skill"])))[0]

    async def page(
        self,
        limit: int,
        principal: str | None,
        is_wanted: Callable[[Json], bool],
        before: Place | None = None,
        most_read: float = math.inf,
    ) -> tuple[list[Json], Place | None]:
        """Newest first, and the next page's `before`. A page ends early once `most_read` were looked at."""
        found: list[Json] = []
        read, last = 0, None
        async with aclosing(self._merged(principal, before, min(limit + 1, PAGE))) as entries:
            async for place, entry in entries:
                if len(found) == limit or read >= most_read:
                    return found, last
                read, last = read + 1, place
                if is_wanted(entry):
                    found.append(entry)
        return found, None

    async def all_of(self, principal: str) -> AsyncIterator[Json]:
        """Its actions and then its other calls, each newest first."""
        for book in _books(principal):
            async for _, entry in self._entries(book, None, PAGE):
                yield entry

    async def actors(self) -> set[str]:
        return {unquote(book.partition(":")[0]) for book, _ in await self._all_books()}

    async def erase(self, principal: str) -> None:
        await self._store.run(ERASE, SKILLS, books=_books(principal))

    async def unname(self, names: Collection[str]) -> None:
        """Takes these names out of what operators did. It reads every entry."""
        swaps = [(_as_stored(field, name), _as_stored(field, ERASED)) for field in NAMING for name in names]
        mark = f'"skill":"{OF_AN_OPERATOR}'
        for book, _ in await self._all_books():
            cursor = None
            while cursor != "0":
                cursor = await self._store.run(
                    UNNAME, SKILLS, book=book, cursor=cursor or "0", mark=mark, swaps=swaps
                )

    async def _all_books(self) -> Any:
        key = SKILLS.key(Key.ACTORS)
        return await self._store.call(lambda client: client.zrange(key, 0, -1, desc=True, withscores=True))

    async def _merged(self, principal: str | None, before: Place | None, step: int) -> Entries:
        """A book is opened only once its last write could come next."""
        books = deque(
            [(book, math.inf) for book in _books(principal)] if principal else await self._all_books()
        )
        heads: list[tuple[Place, Json, Entries]] = []

        async def advance(book: Entries) -> None:
            if head := await anext(book, None):
                insort(heads, (*head, book), key=itemgetter(0))

        while books or heads:
            if books and not (heads and books[0][1] < heads[-1][0].at):
                some = [books.popleft()[0] for _ in range(min(len(books), BOOKS_AT_ONCE))]
                await asyncio.gather(*(advance(self._entries(book, before, step)) for book in some))
            else:
                place, entry, book = heads.pop()
                yield place, entry
                await advance(book)

    async def _entries(self, book: str, before: Place | None, step: int) -> Entries:
        offset, seen = 0, set()
        read = partial(self._store.run, READ, SKILLS, book=book, limit=step, keep_secs=self._keep_secs)
        while page := await read(offset=offset, latest=str(before.at) if before else "+inf"):
            offset += step
            for at, stored in page:
                # New calls push earlier ones onto the next page.
                if stored and (entry := orjson.loads(stored))["call_id"] not in seen:
                    seen.add(entry["call_id"])
                    del entry["v"]
                    place = Place(at, entry["call_id"])
                    if not before or place < before:
                        yield place, {"at": iso_time(at), **entry}
            if len(page) < step:
                return


def _as_stored(field: str, name: str) -> str:
    """An entry is JSON, and its arguments are JSON within that."""
    return to_json(to_json({field: name})[1:-1])[1:-1]


def _books(principal: str) -> tuple[str, str]:
    return address(principal, "actions"), address(principal, "others")
