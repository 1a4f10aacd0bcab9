"""Moves the documents and a principal's notes between Redis and Markdown texts."""

import asyncio

from agent_core.errors import Conflict, InvalidInput
from agent_core.memory.entries import Book, Corpus, Entry
from agent_core.memory.index import Full
from agent_core.memory.memory import Memory
from agent_core.persona.document_changes import NOTHING, DocumentChanges
from agent_core.persona.documents import DOCUMENTS, IN_PROMPTS, SHARED, Documents, Edit
from agent_core.persona.exchange import BASE_FILE, Base, Exchange, Report
from agent_core.persona.note_changes import NoteChanges
from agent_core.providers.sizes import size_of_text
from agent_core.safety.redaction import Redactor
from agent_core.sessions.session import check_owner, is_group
from agent_core.vault.vault import Vault

LARGE_SHARE = 0.25
MAX_CONFLICTS_NAMED = 20


class PlainFiles:
    """Both ways bring the exchange's `base` and `report` up to date. After an error, discard them."""

    def __init__(
        self,
        documents: Documents,
        memory: Memory,
        max_notes: int,
        vault: Vault,
        redact: Redactor,
        window_tokens: int | None,
    ) -> None:
        self._documents = documents
        self._memory = memory
        self._max_notes = max_notes
        self._vault = vault
        self._redact = redact
        self._window_tokens = window_tokens

    async def push(self, exchange: Exchange) -> None:
        """One that is cut short is finished by the next."""
        principal = exchange.base.principal
        documents, notes = await self._stored(principal)
        edits = await asyncio.to_thread(DocumentChanges(exchange, documents, self._redact).to_push)
        writes, forgets = await asyncio.to_thread(
            lambda: NoteChanges(exchange, notes, self._redact).to_push()
        )
        _settle(exchange, "push", "To see the store's version, pull into another folder")
        count = len({note["id"] for note in notes} - set(forgets) | {note.id for note in writes})
        if count > max(self._max_notes, len(notes)):
            raise Full(
                f"Nothing was changed: {count:,} notes are more than memory.max_notes, {self._max_notes:,}."
            )
        await self._write(exchange, documents, edits)
        await self._memory.notes.forget(principal, *forgets)
        if writes:
            try:
                await self._memory.index.write(Book(principal, Corpus.NOTES), writes)
            except Full as error:
                raise Full(
                    f"{error.message} Only a part was pushed. Raise memory.max_notes and push again."
                ) from None

    async def pull(self, exchange: Exchange) -> dict[str, str]:
        """The files to write, by name."""
        base = exchange.base
        documents, notes = await self._stored(base.principal)
        if not documents and not notes and (len(base.notes) > 1 or set(base.documents.values()) - {NOTHING}):
            exchange.conflicts.append(
                f"the store is empty, and so would the files be (to fill it, remove {BASE_FILE} and push)"
            )
        files = await asyncio.to_thread(DocumentChanges(exchange, documents, self._redact).to_pull)
        files |= await asyncio.to_thread(lambda: NoteChanges(exchange, notes, self._redact).to_pull())
        _settle(exchange, "pull", "To get the store's version of a file, move yours aside")
        return files

    async def documents(self, principal: str) -> dict[str, str]:
        """All that the principal can have. One that does not exist is empty."""
        stored = await self._stored_documents(principal)
        return {name: stored.get(name, "") for name in (SHARED if is_group(principal) else DOCUMENTS)}

    async def save(self, principal: str, name: str, text: str, version: str) -> tuple[str, Report]:
        """A push of one document, whose digest was `version` when it was read. Returns what is stored."""
        documents = await self.documents(principal)
        if name not in documents:
            raise InvalidInput(f"A group has no {name}: its turns get only the shared documents.")
        if "\0" in text:
            raise InvalidInput(f"{name} holds NUL bytes, as UTF-16 does.")
        exchange = Exchange({name: text}, Base(principal=principal, documents={name: version}))
        edits = await asyncio.to_thread(DocumentChanges(exchange, documents, self._redact).to_push)
        overtaken = Conflict(f"{name} has changed since it was read, so nothing was saved.")
        if exchange.conflicts or exchange.report.behind:
            raise overtaken
        try:
            await self._write(exchange, documents, edits)
        except Conflict:
            raise overtaken from None
        return documents[name], exchange.report

    async def _write(self, exchange: Exchange, documents: dict[str, str], edits: dict[str, Edit]) -> None:
        """It brings `documents` up to date."""
        await self._documents.write(exchange.base.principal, edits)
        documents |= {name: edit["new"] for name, edit in edits.items()}
        size = size_of_text("".join(documents.get(name, "") for name in IN_PROMPTS))
        if self._window_tokens and size > self._window_tokens * LARGE_SHARE:
            exchange.report.warnings.append(
                f"The documents take about {size:,} of the model's {self._window_tokens:,} tokens in every "
                "prompt. Shorten them, or use a model with a larger context_window."
            )

    async def _stored(self, principal: str) -> tuple[dict[str, str], list[Entry]]:
        return await self._stored_documents(principal), await self._memory.notes.all(principal)

    async def _stored_documents(self, principal: str) -> dict[str, str]:
        check_owner(principal)
        # This teaches the redactor the stored secrets.
        await self._vault.values()
        return await self._documents.shared() | await self._documents.private(principal)


def _settle(exchange: Exchange, verb: str, advice: str) -> None:
    conflicts = exchange.conflicts
    if conflicts and not exchange.force:
        named = [f"  {conflict}" for conflict in conflicts[:MAX_CONFLICTS_NAMED]]
        if len(conflicts) > len(named):
            named.append(f"  and {len(conflicts) - len(named)} more")
        opening = f"Nothing was changed, since this {verb} would overwrite newer changes:"
        raise Conflict("\n".join([opening, *named, f"{advice}. To {verb} anyway, add --force."]))
    exchange.report.overwritten = conflicts
