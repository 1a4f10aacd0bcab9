"""Memory notes as resources."""

import re

import orjson

from agent_core.lanes.jobs import pair_up
from agent_core.resources.family import Listed
from agent_core.store.keys import Key, memory_slot
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.text import iso_time

LIST = Script(__package__, "list_notes")


class NoteResources:
    name = "notes"
    description = "A note in your memory, by the id that memory_store or memory_recall gave."
    template = "{id}"
    media_type = "text/plain"
    place = re.compile(r"[0-9]{1,19}")

    def __init__(self, store: Store) -> None:
        self._store = store

    async def page(self, principal: str, place: str | None, size: int) -> tuple[list[Listed], str | None]:
        cursor, stored = await self._store.run(LIST, memory_slot(principal), cursor=place or "0", count=size)
        notes = {note_id: orjson.loads(note) for note_id, note in pair_up(stored).items()}
        listed = [
            Listed(note_id, note["text"], f"A note saved at {iso_time(note['at'])}.")
            for note_id, note in sorted(notes.items(), key=lambda pair: -pair[1]["number"])
        ]
        return listed, None if cursor == "0" else cursor

    async def read(self, principal: str, item: str, query: dict[str, str]) -> str | None:
        key = memory_slot(principal).key(Key.NOTES)
        note = await self._store.call(lambda client: client.hget(key, item))
        return str(orjson.loads(note)["text"]) if note else None

    async def suggest(self, principal: str) -> list[str]:
        return [note.item for note in (await self.page(principal, None, 100))[0]]

    def items_in(self, details: str) -> list[str]:
        return [details]
