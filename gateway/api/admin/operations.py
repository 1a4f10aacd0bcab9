"""Every operation of the admin API."""

from gateway.api.admin import (
    approvals,
    audit,
    chat,
    conversations,
    dead_letters,
    erasure,
    knowledge,
    notes,
    pairing,
    persona,
    principals,
    settings,
    skills,
    tokens,
    waiting,
)

PARTS = [
    approvals.routes,
    audit.routes,
    conversations.routes,
    chat.routes,
    dead_letters.routes,
    erasure.routes,
    knowledge.routes,
    notes.routes,
    pairing.routes,
    persona.routes,
    principals.routes,
    settings.routes,
    skills.routes,
    tokens.routes,
    waiting.routes,
]
OPERATIONS = [operation for part in PARTS for operation in part.operations]
