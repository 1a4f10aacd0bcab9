"""The passages of the knowledge base: read, found, reworded and removed."""

from pydantic import Field

from agent_core.knowledge.curating import MAX_EDITED_CHARS
from agent_core.knowledge.library import passage_id
from agent_core.memory.entries import source_id
from gateway.api.admin.call import Call
from gateway.api.admin.knowledge import UNKNOWN, KnowledgeDocument, KnowledgeQuery, WhoseKnowledge, listed
from gateway.api.admin.notes import SearchWords
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Done, Shape

routes = AdminRoutes()
CHANGED = UNKNOWN | {409: "The passage has changed meanwhile, or the knowledge is full."}


class KnowledgeReading(KnowledgeQuery):
    passage: str | None = Field(
        None, max_length=64, description="A passage's id to begin at, if it is there."
    )


class KnowledgeSearch(WhoseKnowledge):
    q: SearchWords = Field(exclude=True, description="Words to search for.")
    limit: int = Field(20, ge=1, le=100, description="The most passages.")


class PassageMeant(WhoseKnowledge):
    place: int = Field(ge=0, le=10**9, description="The passage's `place`, as it was read.")
    passage: str = Field(max_length=64, description="Its `id`, as it was read.")


class PassageDraft(PassageMeant):
    text: str = Field(min_length=1, max_length=MAX_EDITED_CHARS)


class KnowledgePassage(Shape):
    id: str
    place: int
    text: str


class KnowledgeText(Shape):
    document: KnowledgeDocument
    passages: list[KnowledgePassage]
    first: int
    next: int | None


class KnowledgeHit(Shape):
    id: str
    text: str
    score: float
    document_id: str
    document: str


class KnowledgeHits(Shape):
    results: list[KnowledgeHit]


@routes.get("/knowledge-search")
async def search_knowledge(call: Call, query: KnowledgeSearch) -> KnowledgeHits:
    """Find passages, best first."""
    hits = await call.services.memory.search.best([query.book], query.q, query.limit)
    masked = call.services.redact.known_only
    results = [
        KnowledgeHit(
            id=hit.entry["id"],
            text=masked(hit.entry["text"]),
            score=round(hit.score, 4),
            document_id=source_id(hit.entry["source"]),
            document=masked(hit.entry["source"]),
        )
        for hit in hits
    ]
    return KnowledgeHits(results=results)


@routes.get("/knowledge/{document_id}", UNKNOWN)
async def read_knowledge(call: Call, document_id: str, query: KnowledgeReading) -> KnowledgeText:
    """Read a document's passages, in order."""
    source = await call.runtime.curator.source(query.book, document_id)
    placed = await call.runtime.curator.library.placed(query.book, source)
    first = next((at for at, (_, each) in enumerate(placed) if each["id"] == query.passage), query.first)
    end, masked = first + query.limit, call.services.redact.known_only
    return KnowledgeText(
        document=listed(call, source),
        passages=[
            KnowledgePassage(id=entry["id"], place=place, text=masked(entry["text"]))
            for place, entry in placed[first:end]
        ],
        first=first,
        next=end if end < len(placed) else None,
    )


@routes.put("/knowledge/{document_id}/passage", CHANGED)
async def edit_passage(call: Call, document_id: str, body: PassageDraft) -> KnowledgePassage:
    """Reword a passage and index it again, unless it has changed since it was read."""
    call.noted.update(principal=body.principal, place=body.place)
    text = await call.runtime.curator.edit(body.book, document_id, body.place, body.passage, body.text)
    return KnowledgePassage(id=passage_id(document_id, text), place=body.place, text=text)


@routes.delete("/knowledge/{document_id}/passage", CHANGED)
async def delete_passage(call: Call, document_id: str, query: PassageMeant) -> Done:
    """Remove a passage, unless it has changed since it was read."""
    await call.runtime.curator.edit(query.book, document_id, query.place, query.passage, None)
    return Done()
