"""The sources of knowledge in a book, each replaced whole or not at all.

A passage's details give its places in each version of its source. The source names its version, and the
index stores that with the last passage, so until then the earlier version is the one that is read.
An edit of one passage keeps the version, and marks the source as `edited`.
"""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from agent_core.errors import Conflict, InvalidInput, NotFound, StoreFull
from agent_core.memory.entries import Book, Entry, NewEntry, Source, source_id
from agent_core.memory.index import PAGE, Full, Index, StoredSource
from agent_core.store.scripts import Script
from agent_core.text import to_json

REWORD = Script("agent_core.memory", "reword_passage", "book", "adding")
DIGEST_CHARS = 12
REFUSALS = {
    "gone": (NotFound, "There is no such document. It may have been removed."),
    "changed": (Conflict, "That passage has changed since it was read. Read the document again."),
    "full": (Full, "The knowledge is full. Remove a document, or raise memory.max_passages."),
    "last": (InvalidInput, "That is the document's only passage. Remove the document instead."),
}


@dataclass(frozen=True)
class Replaced:
    """`new` counts the passages that need a vector."""

    was_there: bool
    changed: bool
    new: int


def version_of(source: StoredSource | None) -> str:
    """Empty until a first add has ended."""
    return str(source.details.get("version", "")) if source else ""


def passage_id(source: str, text: str) -> str:
    """`source` is an id."""
    return source + _digest(text)


class Library:
    def __init__(self, index: Index) -> None:
        self._index = index

    async def replace(self, book: Book, name: str, passages: Sequence[str]) -> Replaced:
        source = await self._index.source(book, name)
        earlier, version = version_of(source), _digest(to_json(passages))
        if source and source.details.get("edited") and version == earlier:
            # Under the same version, the edited passages would keep their places.
            version = _digest(version)
        stored = {entry["id"]: entry async for entry in self._index.entries(book, name)}
        places = defaultdict(list)
        for place, text in enumerate(passages):
            places[text].append(place)
        entries = []
        for text, own in places.items():
            entry_id = passage_id(source_id(name), text)
            kept = _places(stored.get(entry_id), earlier)
            entries.append(NewEntry(entry_id, text, ({earlier: kept} if kept else {}) | {version: own}))
        changed = version != earlier or not all(_places(stored.get(each.id), version) for each in entries)
        if changed:
            try:
                await self._index.write(book, entries, Source(name, {"version": version}), fill=False)
            except (Full, StoreFull):
                await self._drop_other_versions(book, name)
                raise
        if changed or len(stored) > len(entries):
            left = await self._drop_other_versions(book, name)
            if left != (version, len(entries)):
                raise Conflict("Another command changed this source meanwhile. Add it again.")
        return Replaced(bool(earlier), changed, sum(each.id not in stored for each in entries))

    async def reword(self, book: Book, name: str, place: int, old_id: str, text: str | None) -> None:
        """In one step, if the passage at `place` is still `old_id`. With no text, it is removed."""
        source = source_id(name)
        if not old_id.startswith(source):
            raise InvalidInput("That passage is not of this document.")
        new = text and self._index.encode(NewEntry(passage_id(source, text), text))
        verdict = await self._index.amend(REWORD, book, source=source, place=place, old=old_id, new=new)
        if verdict in REFUSALS:
            refusal, message = REFUSALS[verdict]
            raise refusal(message)

    async def passages(self, book: Book, source: StoredSource) -> list[str]:
        return [entry["text"] for _, entry in await self.placed(book, source)]

    async def placed(self, book: Book, source: StoredSource) -> list[tuple[int, Entry]]:
        """In the document's order."""
        placed = {
            place: entry
            async for entry in self._index.entries(book, source.name)
            for place in _places(entry, version_of(source))
        }
        return [(place, placed[place]) for place in sorted(placed)]

    async def sources(self, book: Book) -> list[StoredSource]:
        """By name."""
        found: dict[str, StoredSource] = {}
        first = 0
        while page := await self._index.sources(book, first, PAGE):
            found |= {source.name: source for source in page}
            first += PAGE
        return [found[name] for name in sorted(found)]

    async def remove(self, book: Book, name: str) -> None:
        await self._index.remove_source(book, name)

    async def _drop_other_versions(self, book: Book, name: str) -> tuple[str, int]:
        """Returns the version that stays, and the count of its entries."""
        if not (version := version_of(await self._index.source(book, name))):
            await self.remove(book, name)
        stays = {each["id"]: bool(_places(each, version)) async for each in self._index.entries(book, name)}
        await self._index.remove(book, [entry_id for entry_id in stays if not stays[entry_id]])
        return version, sum(stays.values())


def _places(entry: Entry | None, version: str) -> list[int]:
    return list(entry.get("details", {}).get(version, ())) if entry else []


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:DIGEST_CHARS]
