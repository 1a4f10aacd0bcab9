"""Puts stored media in the place of its references, for one turn's requests to a model."""

from collections.abc import Sequence

from agent_core.media.store import MediaStore
from agent_core.safety.untrusted import as_untrusted
from agent_core.sessions.transcript import Entry, MediaRef, UserMessage
from agent_core.store.store import outlast_outage
from agent_core.text import to_json

# The newest are shown, so that a request stays within what providers take however long the session is.
MAX_PHOTOS = 10
MAX_DOCUMENT_CHARS = 200_000
NOTHING_READ = "[Something was attached here, which was not read.]"


class MediaView:
    def __init__(self, store: MediaStore, *, with_photos: bool) -> None:
        self.with_photos = with_photos
        self._store = store
        self._loaded: dict[str, str | None] = {}

    async def fill(self, entries: Sequence[Entry]) -> list[Entry]:
        room = {"photo": MAX_PHOTOS if self.with_photos else 0, "document": MAX_DOCUMENT_CHARS}
        filled: list[Entry] = []
        for entry in reversed(entries):
            if entry["role"] == "user" and ("media" in entry or not entry["text"]):
                entry = await self._fill(entry, room)
            filled.append(entry)
        return filled[::-1]

    async def _fill(self, message: UserMessage, room: dict[str, int]) -> UserMessage:
        texts, photos = [message["text"]], []
        for ref in message.get("media", ()):
            room[ref["kind"]] -= 1 if ref["kind"] == "photo" else ref["chars"]
            content = await self._load(ref) if room[ref["kind"]] >= 0 else None
            if content is None:
                texts.append(f"[A {ref['kind']} was attached here, which you cannot see.]")
            elif ref["kind"] == "photo":
                photos.append(content)
            else:
                texts.append(f"[Attached document {to_json(ref['name'])}]\n{as_untrusted(content)}")
        text = "\n\n".join(filter(None, texts)) or ("" if photos else NOTHING_READ)
        return {"role": "user", "text": text, "photos": photos}

    async def _load(self, ref: MediaRef) -> str | None:
        if ref["id"] not in self._loaded:
            self._loaded[ref["id"]] = await outlast_outage(lambda: self._store.load(ref))
        return self._loaded[ref["id"]]
