"""Every operation of the admin API."""

from gateway.api.admin import (
    approvals,
    audit,
    conversations,
    dead_letters,
    erasure,
    knowledge,
    notes,
    pairing,
    persona,
    principals,
    skills,
    tokens,
)

PARTS = [
    approvals.routes,
    audit.routes,
    conversations.routes,
    dead_letters.routes,
    erasure.routes,
    knowledge.routes,
    notes.routes,
    pairing.routes,
    persona.routes,
    principals.routes,
    skills.routes,
    tokens.routes,
]
OPERATIONS = [operation for part in PARTS for operation in part.operations]
