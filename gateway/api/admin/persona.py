"""The persona's documents."""

from typing import Literal

from pydantic import Field

from agent_core.identity.principals import FIRST_OWNER
from agent_core.persona.documents import MAX_DOCUMENT_BYTES, SHARED
from agent_core.persona.texts import digest_of
from gateway.api.admin.call import Call
from gateway.api.admin.notes import Holder
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked, Shape

routes = AdminRoutes()
# JSON may write a byte as six.
MAX_BODY_BYTES = 8 * MAX_DOCUMENT_BYTES


class WhosePersona(Asked):
    principal: Holder = Field(FIRST_OWNER, description="Whose USER.md and HEARTBEAT.md. A group has neither.")


class PersonaDraft(WhosePersona):
    name: Literal["IDENTITY.md", "SOUL.md", "AGENTS.md", "TOOLS.md", "USER.md", "HEARTBEAT.md"]
    text: str = Field(description=f"Up to {MAX_DOCUMENT_BYTES:,} bytes. An empty one removes the document.")
    version: str = Field(max_length=64, description="That of the document as it was read.")


class PersonaDocument(Shape):
    name: str
    shared: bool
    text: str
    version: str


class PersonaDocuments(Shape):
    documents: list[PersonaDocument]
    max_bytes: int = MAX_DOCUMENT_BYTES


class PersonaSaved(Shape):
    document: PersonaDocument
    masked: bool = Field(description="Whether a secret in the text was masked.")
    warnings: list[str]


@routes.get("/persona")
async def read_persona(call: Call, query: WhosePersona) -> PersonaDocuments:
    """Read the shared documents and a principal's own. One that does not exist is empty."""
    texts = await call.services.plain_files.documents(query.principal)
    return PersonaDocuments(documents=[_shown(call, name, text) for name, text in texts.items()])


@routes.put("/persona", {409: "The document has changed since it was read."}, max_body_bytes=MAX_BODY_BYTES)
async def save_persona(call: Call, body: PersonaDraft) -> PersonaSaved:
    """Store a document for every replica, with the checks of `laneway workspace push`."""
    call.noted.update(name=body.name, principal=None if body.name in SHARED else body.principal)
    text, report = await call.services.plain_files.save(body.principal, body.name, body.text, body.version)
    document = _shown(call, body.name, text)
    return PersonaSaved(document=document, masked=bool(report.masked), warnings=report.warnings)


def _shown(call: Call, name: str, text: str) -> PersonaDocument:
    # A value may have become a secret since it was stored.
    masked = call.services.redact.known_only(text)
    return PersonaDocument(name=name, shared=name in SHARED, text=masked, version=digest_of(text))
