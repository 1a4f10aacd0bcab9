"""The persona's documents in Redis. One that is empty does not exist."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

import orjson

from agent_core.errors import Conflict
from agent_core.store.keys import SKILLS, Slot, memory_slot
from agent_core.store.scripts import Script
from agent_core.store.store import Store

READ = Script(__package__, "read")
WRITE = Script(__package__, "write")
# In the prompt's order.
SHARED = ("IDENTITY.md", "SOUL.md", "AGENTS.md", "TOOLS.md")
USER = "USER.md"
IN_PROMPTS = (*SHARED, USER)
HEARTBEAT = "HEARTBEAT.md"
PRIVATE = (USER, HEARTBEAT)
DOCUMENTS = (*SHARED, *PRIVATE)
MAX_DOCUMENT_BYTES = 32_000


class Edit(TypedDict):
    old: str
    new: str


class Documents:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def shared(self) -> dict[str, str]:
        return await self._read(SKILLS, SHARED)

    async def private(self, principal: str, names: Sequence[str] = PRIVATE) -> dict[str, str]:
        return await self._read(memory_slot(principal), names)

    async def write(self, principal: str, edits: Mapping[str, Edit]) -> None:
        """Raises Conflict if a document no longer has its `old` text."""
        for slot, names in ((SKILLS, SHARED), (memory_slot(principal), PRIVATE)):
            here = {name: edits[name] for name in names if name in edits}
            if here and (changed := await self._store.run(WRITE, slot, replicated=True, edits=here)):
                raise Conflict(f"{', '.join(sorted(changed))} changed during this push. Push again.")

    async def _read(self, slot: Slot, names: Sequence[str]) -> dict[str, str]:
        records = zip(names, await self._store.run(READ, slot, names=names), strict=True)
        return {name: orjson.loads(record)["text"] for name, record in records if record}
