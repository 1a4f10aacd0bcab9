"""Photos and documents, kept apart from the transcript and for a shorter time."""

import hashlib
from typing import Literal

from pydantic import Field

from agent_core.config.section import Section
from agent_core.lanes.settings import DAY_SECS, MAX_RETENTION_SECS
from agent_core.sessions.transcript import MediaRef
from agent_core.store.keys import Key, memory_slot
from agent_core.store.scripts import Script
from agent_core.store.store import Store

KEEP = Script(__package__, "keep_media")


class MediaSettings(Section):
    max_file_bytes: int = Field(20 * 1024 * 1024, ge=1, le=20 * 1024 * 1024)
    max_document_chars: int = Field(50_000, ge=100, le=200_000)
    max_files: int = Field(50, ge=10, le=10**6)
    retention_secs: int = Field(7 * DAY_SECS, ge=1, le=MAX_RETENTION_SECS)


class MediaStore:
    def __init__(self, store: Store, settings: MediaSettings) -> None:
        self._store = store
        self._settings = settings

    async def keep(self, owner: str, kind: Literal["photo", "document"], name: str, content: str) -> MediaRef:
        media_id = hashlib.sha256(content.encode()).hexdigest()[:32]
        await self._store.run(
            KEEP,
            memory_slot(owner),
            id=media_id,
            content=content,
            secs=self._settings.retention_secs,
            most=self._settings.max_files,
        )
        return {"id": media_id, "owner": owner, "kind": kind, "name": name, "chars": len(content)}

    async def load(self, ref: MediaRef) -> str | None:
        key = memory_slot(ref["owner"]).key(Key.MEDIA, ref["id"])
        content = await self._store.call(lambda client: client.get(key))
        return None if content is None else str(content)
