"""Every operation of the admin API."""

from gateway.api.admin import (
    dead_letters,
)

PARTS = [
    dead_letters.routes,
]
OPERATIONS = [operation for part in PARTS for operation in part.operations]
