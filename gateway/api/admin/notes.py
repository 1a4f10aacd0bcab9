"""The notes of a principal or a group."""

from typing import Annotated

from pydantic import AfterValidator, Field

from agent_core.errors import NotFound
from agent_core.memory.entries import Book, Corpus, Entry
from agent_core.memory.notes import MAX_NOTE_BYTES, NO_SUCH_NOTE, NoteText
from agent_core.sessions.session import check_owner
from agent_core.store.keys import as_address
from agent_core.text import iso_time
from gateway.api.admin.call import Call
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked, Done, Shape

routes = AdminRoutes()
UNKNOWN = {404: "That principal has no such note."}


def _as_stored(typed: str) -> str:
    check_owner(name := as_address(typed))
    return name


Holder = Annotated[str, Field(min_length=1, max_length=512), AfterValidator(_as_stored)]
SearchWords = Annotated[str, Field(min_length=1, max_length=1000)]


class WhoseNotes(Asked):
    principal: Holder = Field(description="A principal or a group.")


class NotesQuery(WhoseNotes):
    q: SearchWords | None = Field(
        None, exclude=True, description="Words to search for. The best matches are one page."
    )
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,15}-[0-9]{1,15}$", description="A page's `next`.")
    limit: int = Field(50, ge=1, le=100, description="The most notes on a page.")


class NoteDraft(WhoseNotes):
    text: NoteText = Field(description=f"Up to {MAX_NOTE_BYTES:,} bytes. Secrets are masked.")


class StoredNote(Shape):
    id: str
    text: str
    at: str


class NotesPage(Shape):
    notes: list[StoredNote]
    total: int | None = Field(description="All the principal's notes. A search does not count them.")
    next: str | None


class SavedNote(Shape):
    id: str = Field(description="It follows from the words, so an edit may change it.")
    masked: bool = Field(description="Whether a secret in the text was masked.")


@routes.get("/notes")
async def list_notes(call: Call, query: NotesQuery) -> NotesPage:
    """List a principal's notes, newest first, or search them."""
    memory = call.services.memory
    if query.q:
        hits = await memory.search.best([Book(query.principal, Corpus.NOTES)], query.q, query.limit)
        return NotesPage(notes=[_shown(call, hit.entry) for hit in hits], total=None, next=None)
    notes = rest = await memory.notes.newest_first(query.principal)
    if query.cursor:
        last = tuple(map(int, query.cursor.split("-")))
        rest = [note for note in notes if (note["at"], note["number"]) < last]
    page = rest[: query.limit]
    following = f"{page[-1]['at']}-{page[-1]['number']}" if len(rest) > len(page) else None
    return NotesPage(notes=[_shown(call, note) for note in page], total=len(notes), next=following)


@routes.post("/notes", {409: "The principal's memory is full."})
async def add_note(call: Call, body: NoteDraft) -> SavedNote:
    """Save a note. It replaces one that says the same."""
    call.noted["principal"] = body.principal
    text = call.services.redact(body.text)
    call.noted["note_id"] = saved = await call.services.memory.notes.save(body.principal, text)
    return SavedNote(id=saved, masked=text != body.text)


@routes.put("/notes/{note_id}", UNKNOWN)
async def edit_note(call: Call, note_id: str, body: NoteDraft) -> SavedNote:
    """Reword a note and index it again, in one step."""
    call.noted["principal"] = body.principal
    text = call.services.redact(body.text)
    call.noted["new_id"] = saved = await call.services.memory.notes.reword(body.principal, note_id, text)
    return SavedNote(id=saved, masked=text != body.text)


@routes.delete("/notes/{note_id}", UNKNOWN)
async def delete_note(call: Call, note_id: str, query: WhoseNotes) -> Done:
    """Erase a note."""
    if not await call.services.memory.notes.forget(query.principal, note_id):
        raise NotFound(NO_SUCH_NOTE)
    return Done()


def _shown(call: Call, note: Entry) -> StoredNote:
    # A value may have become a secret since it was saved.
    text = call.services.redact.known_only(note["text"])
    return StoredNote(id=note["id"], text=text, at=iso_time(note["at"]))
