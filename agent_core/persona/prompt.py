"""What the documents add to a turn's system prompt."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from agent_core.errors import StoreUnavailable
from agent_core.persona.documents import IN_PROMPTS, USER, Documents
from agent_core.persona.texts import without_front_matter
from agent_core.safety.redaction import Redactor
from agent_core.store.hints import Hints
from agent_core.store.keys import Channel
from agent_core.store.store import outlast_outage

MAX_KNOWN_WITHOUT = 10_000
INTRODUCTIONS = {USER: "About the person whom you are talking to"}
FROM_OPERATOR = "From your operator"


class Persona:
    """A replica keeps the shared documents, and who has no USER.md. It keeps no USER.md, so none outlives
    its erasure.
    """

    def __init__(self, documents: Documents, redact: Redactor) -> None:
        self._documents = documents
        self._redact = redact
        self._shared: list[str] = []
        self._without: set[str] = set()

    async def refresh(self) -> None:
        with suppress(StoreUnavailable):
            await self._read()

    async def follow(self, hints: Hints) -> None:
        await hints.follow(Channel.PERSONA, self._read)

    async def briefings(self, principal: str | None) -> list[str]:
        """With no principal, only what everyone may hear."""
        # An answer that a push has overtaken goes into a set that is no longer in use.
        without = self._without
        if principal is None or principal in without:
            return self._shared
        if own := await outlast_outage(lambda: self._documents.private(principal, [USER])):
            return [*self._shared, *self._worded(own)]
        if len(without) < MAX_KNOWN_WITHOUT:
            without.add(principal)
        return self._shared

    async def _read(self) -> None:
        self._without = set()
        shared = await self._documents.shared()
        self._shared = await asyncio.to_thread(self._worded, shared) if shared else []

    def _worded(self, documents: Mapping[str, str]) -> list[str]:
        # A value may have become a secret since it was pushed.
        return [
            f"[{INTRODUCTIONS.get(name, FROM_OPERATOR)}: {name}]\n{self._redact.known_only(body)}"
            for name in IN_PROMPTS
            if (body := without_front_matter(documents.get(name, "")).strip())
        ]
