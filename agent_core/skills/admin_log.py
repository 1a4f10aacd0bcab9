"""Puts what an operator reads and changes into the audit log, beside the skill calls."""

import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from agent_core.errors import LanewayError, StoreUnavailable
from agent_core.safety.redaction import Redactor
from agent_core.skills.audit import NAMING, OF_AN_OPERATOR, Audit, AuditEntry
from agent_core.store.keys import as_address
from agent_core.text import Json, shorten, to_json

MAX_DETAIL_CHARS = 1000


class AdminLog:
    def __init__(self, audit: Audit, redact: Redactor) -> None:
        self._audit = audit
        self._redact = redact

    @asynccontextmanager
    async def record(self, who: str, action: str, details: Json, *, changes: bool) -> AsyncIterator[None]:
        """The entry comes first, so nothing happens off the record. The block may add to `details`."""
        began = time.monotonic()
        entry = AuditEntry(
            principal=who,
            skill=OF_AN_OPERATOR + action,
            decision="allowed",
            conversation=None,
            call_id=secrets.token_hex(12),
            arguments=self._summary(details),
            is_action=changes,
        )
        await self._audit.note(entry)
        try:
            yield
            entry.outcome = "ok"
        except LanewayError as error:
            entry.outcome = "unknown" if isinstance(error, StoreUnavailable) else "error"
            raise
        finally:
            entry.arguments = self._summary(details)
            entry.duration_ms = round((time.monotonic() - began) * 1000)
            with suppress(StoreUnavailable):
                await self._audit.note(entry)

    def _summary(self, details: Json) -> str:
        # As they are stored, which is how an erasure looks for them.
        names = {field: as_address(name) for field in NAMING if isinstance(name := details.get(field), str)}
        return shorten(self._redact(to_json(details | names)), MAX_DETAIL_CHARS)
