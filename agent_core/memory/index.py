"""Writes, reads and removes the entries of a book. Each script is short, and safe to repeat."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from agent_core.errors import Conflict
from agent_core.memory.entries import Book, Corpus, Entry, NewEntry, Source, source_id
from agent_core.memory.terms import terms_of
from agent_core.memory.vectors import Vectors
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.text import Json

WRITE = Script(__package__, "write", "book", "adding")
REMOVE = Script(__package__, "remove", "book")
SHED = Script(__package__, "shed", "book")
ERASE = Script(__package__, "erase", "book")
READ = Script(__package__, "read", "book")
READ_SOURCES = Script(__package__, "read_sources", "book")
# These bound the time for which one script holds Redis, and one step the event loop.
STEP_ENTRIES = 25
STEP_BYTES = 8000
PAGE = 200
# Postings take far more memory than the text, so long entries fill a book sooner.
POSTINGS_PER_ENTRY = {Corpus.NOTES: 50, Corpus.MESSAGES: 30, Corpus.KNOWLEDGE: 100}
# The MCP resources that a change is announced as.
FAMILIES = {Corpus.NOTES: "notes", Corpus.KNOWLEDGE: "knowledge"}
FIRST_PAGE = "0"


class Full(Conflict):
    code = "memory_full"


@dataclass(frozen=True)
class Limits:
    """Past `most` entries, notes and knowledge are refused, and the oldest messages make room."""

    most: int
    keep_secs: int


@dataclass(frozen=True)
class StoredSource:
    name: str
    details: Json
    at_ms: int
    entries: int


class Index:
    def __init__(self, store: Store, vectors: Vectors, limits: dict[Corpus, Limits]) -> None:
        self._store = store
        self._vectors = vectors
        self._limits = limits

    async def write(
        self, book: Book, entries: Sequence[NewEntry], source: Source | None = None, *, fill: bool = True
    ) -> None:
        """Keywords find them at once, and with `fill` a lane makes their vectors.

        It raises Full, perhaps with some written.
        The source's details are stored with the last of the entries, so they can mark progress.
        """
        limits, steps, room = self._limits[book.corpus], list(_steps(entries)), self._room_in(book)
        earlier = await self.source(book, source.name) if source and len(steps) > 1 else None
        for step in steps:
            verdict, wants_vectors, has_surplus = await self._run(
                WRITE,
                book,
                entries=[self.encode(entry) for entry in step],
                source=source and _encode_source(source, earlier, is_last=step is steps[-1]),
                space=await self._vectors.space(),
                keep_secs=limits.keep_secs,
                replicated=True,
                **room,
            )
            if verdict == "full":
                what = "notes" if book.corpus is Corpus.NOTES else "passages of knowledge"
                raise Full(f"Memory is full: it takes {limits.most} {what}, or fewer long ones.")
        if has_surplus:
            await self._shed(book, **room)
        if wants_vectors and fill:
            await self._vectors.fill_soon(book)

    async def amend(self, script: Script, book: Book, **args: Any) -> str:
        """Runs a script that uses adding.lua, and returns its verdict."""
        verdict, wants_vectors = await self._run(
            script,
            book,
            space=await self._vectors.space(),
            keep_secs=self._limits[book.corpus].keep_secs,
            replicated=True,
            **self._room_in(book),
            **args,
        )
        if wants_vectors:
            await self._vectors.fill_soon(book)
        return str(verdict)

    async def remove(self, book: Book, ids: Sequence[str]) -> int:
        """How many there were."""
        removed = 0
        for start in range(0, len(ids), STEP_ENTRIES):
            found = await self.read(book, ids[start : start + STEP_ENTRIES])
            for step in _steps([NewEntry(entry["id"], entry["text"]) for entry in found]):
                terms = {entry.id: " ".join(set(terms_of(entry.text))) for entry in step}
                removed += await self._run(REMOVE, book, terms=terms, replicated=True)
        return removed

    async def remove_source(self, book: Book, name: str) -> None:
        await self._shed(book, source=source_id(name))

    async def erase(self, book: Book) -> int:
        """Removes every key of the book, and returns how many entries it had."""
        return int(await self._run(ERASE, book, replicated=True))

    async def read(self, book: Book, ids: Sequence[str], telling: int | None = None) -> list[Entry]:
        """With `telling`, only the first so many of the messages that tell something."""
        return (await self._read(book, ids=ids, telling=telling))[0] if ids else []

    async def page(self, book: Book, cursor: str | None, size: int) -> tuple[list[Entry], str | None]:
        """About `size` entries in no order, and the cursor of the next if there are more."""
        return await self._read(book, cursor=cursor or FIRST_PAGE, count=size)

    async def entries(self, book: Book, source: str | None = None) -> AsyncIterator[Entry]:
        """All of the book's in no order, where one may come twice, or those of one source by their ids."""
        cursor: str | None = source_id(source) if source else FIRST_PAGE
        while cursor:
            place = {"source": source_id(source), "after": cursor} if source else {"cursor": cursor}
            found, cursor = await self._read(book, count=PAGE, **place)
            for entry in found:
                yield entry

    async def source(self, book: Book, name: str) -> StoredSource | None:
        return await self.source_by_id(book, source_id(name))

    async def source_by_id(self, book: Book, identifier: str) -> StoredSource | None:
        [found] = await self._run(READ_SOURCES, book, source=identifier)
        return _parse_source(*found) if found else None

    async def sources(self, book: Book, first: int, count: int) -> list[StoredSource]:
        """The one that was written last comes first."""
        found = await self._run(READ_SOURCES, book, first=first, count=count)
        return [_parse_source(*each) for each in found if each]

    def _room_in(self, book: Book) -> Json:
        most = self._limits[book.corpus].most
        sheds = book.corpus is Corpus.MESSAGES
        return {"most": most, "most_postings": most * POSTINGS_PER_ENTRY[book.corpus], "sheds": sheds}

    async def _shed(self, book: Book, **which: object) -> None:
        while await self._run(SHED, book, replicated=True, **which):
            pass

    async def _read(self, book: Book, **which: object) -> tuple[list[Entry], str | None]:
        cursor, found = await self._run(READ, book, **which)
        return [_parse_entry(*each) for each in found], None if cursor == FIRST_PAGE else cursor

    async def _run(self, script: Script, book: Book, **args: Any) -> Any:
        return await self._store.run(
            script, book.slot, scope=book.scope, corpus=book.corpus, family=FAMILIES.get(book.corpus), **args
        )

    def encode(self, entry: NewEntry) -> Json:
        terms = terms_of(entry.text)
        encoded = {
            "id": entry.id,
            "text": entry.text,
            "counts": Counter(terms),
            "length": len(terms),
            "details": entry.details or None,
            "at": entry.at_ms,
            "seldom_read": entry.seldom_read or None,
            "vector": self._vectors.known(entry.text),
        }
        return {name: value for name, value in encoded.items() if value is not None}


def _steps(entries: Sequence[NewEntry]) -> Iterator[list[NewEntry]]:
    step: list[NewEntry] = []
    size = 0
    for entry in entries:
        size += len(entry.text.encode())
        if len(step) == STEP_ENTRIES or (step and size > STEP_BYTES):
            yield step
            step, size = [], len(entry.text.encode())
        step.append(entry)
    yield step


def _encode_source(source: Source, earlier: StoredSource | None, *, is_last: bool) -> Json:
    details = source.details if is_last else earlier.details if earlier else {}
    return {"id": source.id, "name": source.name, "details": details, "lapses_at": source.lapses_at_ms}


def _parse_source(record: str, entries: int) -> StoredSource:
    stored = orjson.loads(record)
    return StoredSource(stored["name"], stored["details"], stored["at"], entries)


def _parse_entry(entry_id: str, record: str, source: str | None = None) -> Entry:
    stored = orjson.loads(record)
    entry = Entry(id=entry_id, text=stored["text"], number=stored["number"], at=stored["at"])
    if "details" in stored:
        entry["details"] = stored["details"]
    if source:
        entry["source"] = orjson.loads(source)["name"]
    return entry
