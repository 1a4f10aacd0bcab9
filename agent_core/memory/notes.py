"""A principal's notes, ranked by BM25. The principal's name is part of every key."""

import hashlib
from collections import Counter
from typing import TypedDict

from pydantic import Field

from agent_core.config.section import Section
from agent_core.lanes.settings import DAY_SECS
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


class MemorySettings(Section):
    max_notes: int = Field(10_000, ge=1, le=10**9)
    retention_days: int = Field(0, ge=0, le=3650)


class Match(TypedDict):
    id: str
    text: str
    score: float


class Notes:
    def __init__(self, store: Store, settings: MemorySettings) -> None:
        self._store = store
        self._settings = settings

    async def add(self, principal: str, text: str) -> str:
        # The same text is the same note, which makes a repeated call harmless.
        note_id = hashlib.sha256(f"{principal}\n{text}".encode()).hexdigest()[:16]
        terms = terms_of(text)
        stored = await self._store.run(
            STORE,
            memory_slot(principal),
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
        found = await self._store.run(
            RECALL, memory_slot(principal), terms=terms, limit=limit, max_postings=MAX_POSTINGS_READ
        )
        return [{"id": note_id, "text": text, "score": float(score)} for note_id, text, score in found]
