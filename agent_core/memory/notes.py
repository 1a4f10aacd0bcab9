"""A principal's notes."""

import hashlib
from typing import Annotated

from pydantic import AfterValidator

from agent_core.errors import NotFound
from agent_core.memory.entries import Book, Corpus, Entry, NewEntry
from agent_core.memory.gist import gist_of
from agent_core.memory.index import Full, Index
from agent_core.memory.revisions import Revisions
from agent_core.sessions.forgetting import Forgetting
from agent_core.skills.protocol import SkillError
from agent_core.store.scripts import Script

REWORD = Script(__package__, "reword_note", "book", "adding")
MAX_NOTE_BYTES = 8000
NO_SUCH_NOTE = "There is no such note. It may have been reworded or forgotten meanwhile."


def _within_bounds(text: str) -> str:
    # Not a maxLength in the schema: llama.cpp cannot build a grammar from one this large.
    if not text.strip() or len(text.encode()) > MAX_NOTE_BYTES:
        raise ValueError(f"it takes 1 to {MAX_NOTE_BYTES} bytes of text, not all blank")
    return text


NoteText = Annotated[str, AfterValidator(_within_bounds)]


def note_id(principal: str, text: str) -> str:
    """The same for notes that say the same, so the newer wording takes the older one's place."""
    return hashlib.sha256(f"{principal}\n{gist_of(text)}".encode()).hexdigest()[:16]


class Notes:
    def __init__(self, index: Index, forgetting: Forgetting, revisions: Revisions) -> None:
        self._index = index
        self.forgetting = forgetting
        self.revisions = revisions

    async def add(self, principal: str, text: str, at_ms: int | None = None) -> str:
        """For skills and turns, to which a full memory is a SkillError."""
        try:
            return await self.save(principal, text, at_ms)
        except Full as error:
            raise SkillError(error.message) from None

    async def save(self, principal: str, text: str, at_ms: int | None = None) -> str:
        """`at_ms` is when it was said, if not now. It then leaves a later note that says the same alone."""
        note = NewEntry(note_id(principal, text), text, at_ms=at_ms)
        if at_ms is not None and (known := await self.find(principal, note.id)) and known["at"] >= at_ms:
            return note.id
        await self._index.write(Book(principal, Corpus.NOTES), [note])
        return note.id

    async def reword(self, principal: str, identifier: str, text: str) -> str:
        """In one step, so one wording is always there. The old one is forgotten as by `forget`."""
        note = NewEntry(note_id(principal, text), text)
        if not await self.find(principal, identifier):
            raise NotFound(NO_SUCH_NOTE)
        if note.id != identifier:
            await self.forgetting.mark(principal)
            await self.revisions.drop(principal, [identifier])
        book, new = Book(principal, Corpus.NOTES), self._index.encode(note)
        if await self._index.amend(REWORD, book, old=identifier, new=new) == "gone":
            raise NotFound(NO_SUCH_NOTE)
        return note.id

    async def forget(self, principal: str, *ids: str) -> int:
        """How many there were. One that reflection has replaced is there for as long as an undo is."""
        for identifier in ids:
            if await self.find(principal, identifier):
                break
        else:
            if not (ids and await self.revisions.mention(principal, ids)):
                return 0
        await self.forgetting.mark(principal)
        await self.revisions.drop(principal, ids)
        return await self._index.remove(Book(principal, Corpus.NOTES), ids) or 1

    async def forget_all(self, principal: str) -> int:
        await self.forgetting.mark(principal)
        await self.revisions.drop_all(principal)
        return await self._index.erase(Book(principal, Corpus.NOTES))

    async def find(self, principal: str, identifier: str) -> Entry | None:
        return next(iter(await self._index.read(Book(principal, Corpus.NOTES), [identifier])), None)

    async def page(self, principal: str, cursor: str | None, size: int) -> tuple[list[Entry], str | None]:
        return await self._index.page(Book(principal, Corpus.NOTES), cursor, size)

    async def all(self, principal: str) -> list[Entry]:
        """Oldest first."""
        notes = {note["id"]: note async for note in self._index.entries(Book(principal, Corpus.NOTES))}
        return sorted(notes.values(), key=lambda note: note["number"])

    async def newest_first(self, principal: str) -> list[Entry]:
        return sorted(await self.all(principal), key=lambda note: (note["at"], note["number"]), reverse=True)
