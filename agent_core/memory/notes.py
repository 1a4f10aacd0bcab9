"""A principal's notes, ranked by BM25. The principal's name is part of every key."""

import asyncio
import hashlib
import math
from collections import Counter
from collections.abc import Sequence

import structlog
from pydantic import Field
from typing_extensions import TypedDict  # the only kind that pydantic can describe on Python 3.11

from agent_core.config.section import Section
from agent_core.lanes.settings import DAY_SECS
from agent_core.memory.embedder import NONE, Embedder
from agent_core.memory.terms import terms_of
from agent_core.skills.protocol import SkillError
from agent_core.store.keys import memory_slot
from agent_core.store.scripts import Script
from agent_core.store.store import Store

STORE = Script(__package__, "store_note")
RECALL = Script(__package__, "recall_notes")
# Together these bound the time for which one recall holds Redis.
MAX_QUERY_TERMS = 64
MAX_POSTINGS_READ = 8000
# The index takes far more memory than the text, so long notes fill a memory sooner.
POSTINGS_PER_NOTE = 50
RERANKED = 30
EMBED_SECS = 10
log = structlog.get_logger()


class MemorySettings(Section):
    max_notes: int = Field(10_000, ge=1, le=10**9)
    retention_days: int = Field(0, ge=0, le=3650)
    embedder: str = NONE


class Match(TypedDict):
    id: str
    text: str
    score: float


class Notes:
    def __init__(self, store: Store, settings: MemorySettings, embedder: Embedder | None = None) -> None:
        self._embedder = embedder
        self._store = store
        self._settings = settings

    async def add(self, principal: str, text: str) -> str:
        # The same text is the same note, which makes a repeated call harmless.
        note_id = hashlib.sha256(f"{principal}\n{text}".encode()).hexdigest()[:16]
        terms = terms_of(text)
        stored = await self._store.run(
            STORE,
            memory_slot(principal),
            principal=principal,
            id=note_id,
            text=text,
            counts=Counter(terms),
            length=len(terms),
            max_notes=self._settings.max_notes,
            max_postings=self._settings.max_notes * POSTINGS_PER_NOTE,
            keep_secs=self._settings.retention_days * DAY_SECS,
        )
        if not stored:
            raise SkillError(
                f"Memory is full: it takes {self._settings.max_notes} notes, or fewer long ones."
            )
        return note_id

    async def recall(self, principal: str, query: str, limit: int) -> list[Match]:
        terms = list(dict.fromkeys(terms_of(query)))[:MAX_QUERY_TERMS]
        wanted = max(limit, RERANKED) if self._embedder else limit
        found = await self._store.run(
            RECALL, memory_slot(principal), terms=terms, limit=wanted, max_postings=MAX_POSTINGS_READ
        )
        matches = [Match(id=note_id, text=text, score=float(score)) for note_id, text, score in found]
        if self._embedder and matches:
            try:
                matches = await _reranked(matches, query, self._embedder)
            except Exception:
                log.warning("embedder_failed", exc_info=True)
        return matches[:limit]


async def _reranked(matches: list[Match], query: str, embedder: Embedder) -> list[Match]:
    """By the sum of the keyword score, as a share of the best, and the likeness to the query."""
    async with asyncio.timeout(EMBED_SECS):
        asked, *vectors = await embedder.embed([query, *(match["text"] for match in matches)])
    best = matches[0]["score"] or 1
    rescored = [
        match | {"score": match["score"] / best + _cosine(asked, vector)}
        for match, vector in zip(matches, vectors, strict=True)
    ]
    return sorted(rescored, key=lambda match: -match["score"])


def _cosine(one: Sequence[float], other: Sequence[float]) -> float:
    product = math.fsum(a * b for a, b in zip(one, other, strict=True))
    return product / (math.hypot(*one) * math.hypot(*other) or 1)
