"""Changes to knowledge whose content comes with the call. Nothing here reads a path or a URL."""

import asyncio

from agent_core.errors import Conflict, InvalidInput, NotFound
from agent_core.knowledge.adding import Outcome, store_document
from agent_core.knowledge.documents import Files, Format
from agent_core.knowledge.library import Library
from agent_core.knowledge.names import chosen_name
from agent_core.knowledge.passages import tidy
from agent_core.media.errors import Unusable
from agent_core.memory.entries import Book
from agent_core.memory.index import StoredSource
from agent_core.memory.memory import Memory
from agent_core.safety.redaction import Redactor

MAX_EDITED_CHARS = 2000


class Curator:
    def __init__(self, memory: Memory, redact: Redactor) -> None:
        self.library = Library(memory.index)
        self._memory = memory
        self._redact = redact
        self._files = Files()

    async def source(self, book: Book, identifier: str) -> StoredSource:
        if not (source := await self._memory.index.source_by_id(book, identifier)):
            raise NotFound("There is no such document. It may have been removed.")
        return source

    async def add(self, book: Book, name: str, data: bytes, kind: Format | None, *, replace: bool) -> Outcome:
        if not await self._memory.index.source(book, name):
            name = chosen_name(name)
            if self._redact(name) != name:
                raise InvalidInput("That name looks like a secret, and whoever recalls a passage sees it.")
        elif not replace:
            raise Conflict(
                "A document has that name already. Replace it, or choose another name.", code="exists"
            )
        try:
            document = await self._files.of_file(data, kind)
        except Unusable as error:
            raise InvalidInput(error.message) from None
        outcome = await store_document(self.library, book, name, document, self._redact)
        if self._memory.vectors.embeddings:
            await self._memory.vectors.fill_soon(book)
        return outcome

    async def edit(self, book: Book, identifier: str, place: int, passage_id: str, text: str | None) -> str:
        """With no text, the passage is removed. Returns what was stored."""
        source = await self.source(book, identifier)
        if text is not None:
            text = await asyncio.to_thread(lambda: self._redact(tidy(text or "")))
            if not text.strip() or "\0" in text:
                raise InvalidInput("A passage is text that is not all blank, and has no NUL.")
        await self.library.reword(book, source.name, place, passage_id, text)
        return text or ""
