"""Every operation of the admin API."""

from gateway.api.admin import (
    dead_letters,
    knowledge,
    notes,
    persona,
)

PARTS = [
    dead_letters.routes,
    knowledge.routes,
    notes.routes,
    persona.routes,
]
OPERATIONS = [operation for part in PARTS for operation in part.operations]
