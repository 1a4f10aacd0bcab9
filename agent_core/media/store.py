"""Photos and documents, kept apart from the transcript and for a shorter time."""

import hashlib
from typing import Literal

from agent_core.media.settings import MediaSettings
from agent_core.sessions.transcript import MediaRef
from agent_core.store.keys import Key, memory_slot
from agent_core.store.scripts import Script
from agent_core.store.store import Store

KEEP = Script(__package__, "keep_media")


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
