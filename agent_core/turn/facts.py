"""Which turns a compaction may take facts from, and how those become notes."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from agent_core.memory.notes import Notes, note_id
from agent_core.memory.terms import terms_of
from agent_core.safety.untrusted import CLOSE, OPEN
from agent_core.sessions.directory import Directory
from agent_core.sessions.session import owns
from agent_core.sessions.shown import shown
from agent_core.sessions.transcript import TurnRecord
from agent_core.store.store import outlast_outage

FROM_OUTSIDE = re.compile(f"{OPEN}.*?(?:{CLOSE}|$)", re.DOTALL)


class Said(NamedTuple):
    at_ms: int
    text: str


@dataclass(frozen=True)
class Leaving:
    """The turns that leave the view of `session`, in a turn that acts for `owner` and began at `now_ms`."""

    owner: str
    session: str | None
    records: Sequence[TurnRecord]
    now_ms: int

    def words_since(self, since_ms: int) -> list[Said]:
        """The owner's, less what the person forwarded or quoted."""
        said = (
            Said(record["accepted_at"], FROM_OUTSIDE.sub("", entry["text"]).strip())
            for record in self.records
            # An imported turn may claim any date.
            if owns(self.owner, record) and since_ms < record["accepted_at"] <= self.now_ms
            for entry in shown(record)
            if entry["role"] == "user"
        )
        return [each for each in said if each.text]


@dataclass(frozen=True)
class FactKeeper:
    notes: Notes
    directory: Directory

    async def own_words(self, leaving: Leaving) -> list[Said]:
        """The owner's since it last forgot a note."""
        return leaving.words_since(
            await outlast_outage(partial(self.notes.forgetting.last_ms, leaving.owner))
        )

    async def keep(self, leaving: Leaving, words: Sequence[Said], facts: Sequence[str]) -> None:
        dates = await asyncio.to_thread(dates_of, words, facts)
        oldest_ms = min(each.at_ms for each in words)
        for fact, at_ms in zip(facts, dates, strict=True):
            await outlast_outage(partial(self._save, leaving, oldest_ms, fact, at_ms))

    async def _save(self, leaving: Leaving, oldest_ms: int, fact: str, at_ms: int) -> None:
        """While the model read, the session may have been deleted, or a note forgotten."""
        owner, session = leaving.owner, leaving.session
        # Reflection has dealt with it, and it may have been replaced or undone since.
        if await self.notes.revisions.mention(owner, [note_id(owner, fact)]):
            return
        is_there = session is None or await self.directory.by_id(owner, session)
        if is_there and await self.notes.forgetting.last_ms(owner) < oldest_ms:
            await self.notes.add(owner, fact, at_ms)


def dates_of(words: Sequence[Said], facts: Sequence[str]) -> list[int]:
    """For each fact, that of the latest message among those that share most terms with it."""
    messages = [(set(terms_of(each.text)), each.at_ms) for each in words]
    return [
        max((len(terms & wanted), at_ms) for terms, at_ms in messages)[1]
        for wanted in map(set, map(terms_of, facts))
    ]
