"""The documents of the knowledge base. Their content comes in the request, never from a path or a URL."""

import asyncio
import binascii
from pathlib import PurePath
from typing import Literal, Self

from pydantic import Field, model_validator

from agent_core.errors import InvalidInput
from agent_core.knowledge.documents import MAX_CHARS, MAX_FILE_BYTES, Format, format_of
from agent_core.knowledge.finding import book_of
from agent_core.knowledge.library import version_of
from agent_core.memory.entries import Book, source_id
from agent_core.memory.index import StoredSource
from agent_core.text import iso_time
from gateway.api.admin.call import Call
from gateway.api.admin.notes import Holder
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked, Done, Shape
from gateway.guards.bodies import SMALL_BODY_BYTES

routes = AdminRoutes()
UNKNOWN = {404: "That knowledge has no such document."}
# Base64 takes four bytes for three.
MAX_UPLOAD_BYTES = MAX_FILE_BYTES * 4 // 3 + SMALL_BODY_BYTES


class WhoseKnowledge(Asked):
    principal: Holder | None = Field(
        None, description="A principal or a group. Left out, the shared knowledge."
    )

    @property
    def book(self) -> Book:
        return book_of(self.principal, shared=self.principal is None)


class KnowledgeQuery(WhoseKnowledge):
    first: int = Field(0, ge=0, le=10**9, description="How many to skip: a page's `next`.")
    limit: int = Field(50, ge=1, le=100, description="The most on a page.")


class KnowledgeFile(Asked):
    name: str = Field(max_length=1000, description="Its ending tells the format. No file is opened by it.")
    base64: str = Field(description=f"The content, of up to {MAX_FILE_BYTES >> 20} MiB.")


class KnowledgeDraft(WhoseKnowledge):
    name: str = Field(min_length=1, max_length=4096, description="Whoever recalls a passage sees it.")
    text: str | None = Field(None, description=f"Markdown or text, of up to {MAX_CHARS:,} characters.")
    file: KnowledgeFile | None = Field(None, description="Markdown, text, HTML or PDF, in place of `text`.")
    replace: bool = Field(False, description="Whether it may take the place of a document of that name.")

    @model_validator(mode="after")
    def _one_content(self) -> Self:
        if (self.text is None) == (self.file is None):
            raise ValueError("Give either text or file")
        return self


class KnowledgeDocument(Shape):
    id: str
    name: str
    passages: int
    updated_at: str | None = Field(description="Null if its first add was cut short.")
    edited: bool = Field(description="Whether a passage has been changed since it was added.")


class KnowledgePage(Shape):
    documents: list[KnowledgeDocument]
    next: int | None


class KnowledgeAdded(Shape):
    id: str
    status: Literal["added", "updated", "unchanged"]
    passages: int


@routes.get("/knowledge")
async def list_knowledge(call: Call, query: KnowledgeQuery) -> KnowledgePage:
    """List documents, the last added first."""
    sources = await call.services.memory.index.sources(query.book, query.first, query.limit + 1)
    following = query.first + query.limit if len(sources) > query.limit else None
    return KnowledgePage(documents=[listed(call, each) for each in sources[: query.limit]], next=following)


@routes.post(
    "/knowledge", {409: "The name is taken, or the knowledge is full."}, max_body_bytes=MAX_UPLOAD_BYTES
)
async def add_knowledge(call: Call, body: KnowledgeDraft) -> KnowledgeAdded:
    """Add a document, or replace one. The earlier version stays until the new one is stored whole."""
    call.noted.update(principal=body.principal, name=body.name)
    book = body.book
    data, kind = await asyncio.to_thread(_content_of, body)
    done = await call.runtime.curator.add(book, body.name, data, kind, replace=body.replace)
    return KnowledgeAdded.model_validate({**vars(done), "id": source_id(done.source)})


@routes.delete("/knowledge/{document_id}", UNKNOWN)
async def delete_knowledge(call: Call, document_id: str, query: WhoseKnowledge) -> Done:
    """Remove a document."""
    source = await call.runtime.curator.source(query.book, document_id)
    call.noted["name"] = source.name
    await call.runtime.curator.library.remove(query.book, source.name)
    return Done()


def _content_of(draft: KnowledgeDraft) -> tuple[bytes, Format | None]:
    if draft.file is None:
        return (draft.text or "").encode(), Format.MARKDOWN
    try:
        return binascii.a2b_base64(draft.file.base64, strict_mode=True), format_of(PurePath(draft.file.name))
    except ValueError:
        raise InvalidInput("file.base64 should be standard base64, padded and on one line.") from None


def listed(call: Call, source: StoredSource) -> KnowledgeDocument:
    return KnowledgeDocument(
        id=source_id(source.name),
        name=call.services.redact.known_only(source.name),
        passages=source.entries,
        updated_at=iso_time(source.at_ms) if version_of(source) else None,
        edited=bool(source.details.get("edited")),
    )
