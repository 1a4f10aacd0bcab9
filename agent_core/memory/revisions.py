"""Changes to a principal's notes that are recorded as they are made, so that each can be undone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NotRequired, TypedDict

import orjson

from agent_core.errors import Conflict, NotFound
from agent_core.memory.entries import Book, Corpus, NewEntry
from agent_core.memory.index import Full, Index
from agent_core.store.keys import Key, memory_slot
from agent_core.store.scripts import Script
from agent_core.store.store import Store

REVISE = Script(__package__, "revise", "book", "adding", "revisions")
UNDO = Script(__package__, "undo", "book", "adding", "revisions")
READ = Script(__package__, "read_revisions", "revisions")
DROP = Script(__package__, "drop_revisions", "revisions")
MAX_KEPT = 500
# In the details of a note that an undo brought back: when.
RESTORED = "restored_at"


class Version(TypedDict):
    id: str
    text: str
    at: int


class Revision(TypedDict):
    """`note` took the place of those `replaced`. Unless it `is_new`, it was there before."""

    id: str
    session: str
    note: Version
    is_new: bool
    replaced: list[Version]
    at: NotRequired[int]
    lapses_at: NotRequired[int]
    undone_at: NotRequired[int]


@dataclass(frozen=True)
class Stretch:
    """The records of a session from `start` up to `end`. None of its words is older than `oldest_ms`."""

    session: str
    start: int
    end: int
    oldest_ms: int | None = None


class Revisions:
    def __init__(self, store: Store, index: Index) -> None:
        self._store = store
        self._index = index

    async def read_up_to(self, principal: str, session: str) -> int:
        key = memory_slot(principal).key(Key.REFLECTED, session)
        return int(await self._store.call(lambda client: client.get(key)) or 0)

    async def make(
        self, principal: str, stretch: Stretch, revisions: Sequence[Revision], record_secs: int
    ) -> bool:
        """In one step with marking the stretch as read. False, with nothing done, if they are out of date.

        Raises Full.
        """
        changes = [
            {"record": _stored(each), "new": self._encode(each["note"]), "old": each["replaced"]}
            for each in revisions
        ]
        verdict = await self._amend(
            REVISE, principal, stretch=vars(stretch), changes=changes, record_secs=record_secs, kept=MAX_KEPT
        )
        return verdict == "done"

    async def all(self, principal: str) -> list[Revision]:
        """Newest first."""
        stored = map(orjson.loads, await self._store.run(READ, memory_slot(principal)))
        found: list[Revision] = [each | orjson.loads(each.pop("body")) for each in stored]
        return sorted(found, key=lambda each: (each["at"], each["id"]), reverse=True)

    async def undo(self, principal: str, revision_id: str) -> Revision:
        """Safe to repeat. Raises NotFound, Full, or Conflict if its note has changed since."""
        revision = await self._find(principal, revision_id)
        old = [*map(self._encode, revision["replaced"])]
        verdict = await self._amend(UNDO, principal, id=revision_id, old=old, restored=RESTORED)
        if verdict != "changed":
            return await self._find(principal, revision_id)
        for later in await self.all(principal):
            if "undone_at" not in later and revision["note"] in later["replaced"]:
                raise Conflict(f"The change {later['id']} has replaced that note since. Undo that one first.")
        raise Conflict("That note has been saved again or removed since, so nothing was undone.")

    async def mention(self, principal: str, note_ids: Sequence[str]) -> bool:
        wanted = set(note_ids)
        notes = (note for each in await self.all(principal) for note in (each["note"], *each["replaced"]))
        return any(note["id"] in wanted for note in notes)

    async def drop(self, principal: str, note_ids: Sequence[str]) -> None:
        """The records of these notes, and of their earlier and later versions."""
        await self._store.run(DROP, memory_slot(principal), replicated=True, ids=note_ids)

    async def drop_session(self, principal: str, session: str) -> None:
        await self._store.run(DROP, memory_slot(principal), replicated=True, session=session)

    async def drop_all(self, principal: str) -> None:
        await self._store.run(DROP, memory_slot(principal), replicated=True)

    async def _find(self, principal: str, revision_id: str) -> Revision:
        for revision in await self.all(principal):
            if revision["id"] == revision_id:
                return revision
        raise NotFound(f"{principal} has no such change. It may have expired, or its note been forgotten.")

    async def _amend(self, script: Script, principal: str, **args: object) -> str:
        verdict = await self._index.amend(script, Book(principal, Corpus.NOTES), **args)
        if verdict == "full":
            raise Full("Memory is full. Forget some notes, or raise memory.max_notes.")
        return verdict

    def _encode(self, note: Version) -> dict[str, object]:
        return self._index.encode(NewEntry(note["id"], note["text"], at_ms=note["at"]))


def _stored(revision: Revision) -> dict[str, object]:
    """The scripts leave the body as text, since Lua would make an object of an empty list."""
    return {"id": revision["id"], "body": orjson.dumps(revision).decode()}
