"""Turns a message's attachments into words, or into references to stored media."""

import asyncio
import base64

import structlog

from agent_core.errors import TooLarge
from agent_core.media.convert import Converter
from agent_core.media.errors import Unusable
from agent_core.media.settings import MediaSettings, TranscriptionSettings
from agent_core.media.transcription import Transcriber
from agent_core.runtime import Runtime
from agent_core.sessions.transcript import MediaRef
from agent_core.store.store import outlast_outage
from gateway.channels.calls import CALL_SECS, DOWNLOAD_SECS
from gateway.channels.errors import PlatformError, Refused
from gateway.channels.events import Attachment
from gateway.channels.line import Line

NO_PHOTOS = "I cannot see photos with the model that I use."
DOWNLOAD_TRIES = 3
# Each holds a whole file in memory.
MAX_READ_AT_ONCE = 8
log = structlog.get_logger()


class Attachments:
    def __init__(self, runtime: Runtime, media: MediaSettings, transcription: TranscriptionSettings) -> None:
        self._settings = media
        self._store = runtime.media
        self._runtime = runtime
        self._converter = Converter()
        self._transcriber = Transcriber(transcription, runtime.http)
        self._room = asyncio.Semaphore(MAX_READ_AT_ONCE)

    async def read(self, line: Line, attachment: Attachment, owner: str) -> str | MediaRef:
        """A voice note's words, or else a reference. Raises Unusable."""
        kind = self._usable_kind(attachment)
        async with self._room:
            data = await self._download(line, attachment)
            if kind == "voice":
                return await self._transcriber.transcribe(data, attachment.mime_type)
            if kind == "photo":
                content = base64.b64encode(await self._converter.image(data)).decode()
            elif attachment.mime_type == "application/pdf" or data.startswith(b"%PDF-"):
                content = await self._converter.pdf(data, self._settings.max_document_chars)
            else:
                content = await self._converter.text(data, self._settings.max_document_chars)
        name = attachment.name[:255]
        return await outlast_outage(
            lambda: self._store.keep(owner, "photo" if kind == "photo" else "document", name, content)
        )

    def _usable_kind(self, attachment: Attachment) -> str:
        """Refuses before the download whatever can be."""
        kind: str = attachment.kind
        if kind == "document" and attachment.mime_type != "image/svg+xml":
            kind = {"image": "photo", "audio": "voice"}.get((attachment.mime_type or "").split("/")[0], kind)
        if kind == "other":
            raise Unusable(f"I cannot use this {attachment.name or 'kind of message'}.")
        if kind == "photo" and not ((model := self._runtime.model) and model.takes_photos):
            raise Unusable(NO_PHOTOS)
        if kind == "voice":
            self._transcriber.check_ready()
        if (attachment.size or 0) > self._settings.max_file_bytes:
            raise self._too_large()
        return kind

    async def _download(self, line: Line, attachment: Attachment) -> bytes:
        for tried in range(DOWNLOAD_TRIES):
            await asyncio.sleep(tried / 2)
            try:
                download = line.channel.download(attachment, self._settings.max_file_bytes)
                data = await line.call(download, CALL_SECS + DOWNLOAD_SECS)
            except TooLarge:
                raise self._too_large() from None
            except PlatformError as error:
                log.warning("download_failed", channel=line.name, cause=error.message)
                if isinstance(error, Refused):
                    break
            else:
                if len(data) > self._settings.max_file_bytes:
                    raise self._too_large()
                return data
        raise Unusable("I could not download this file. Send it again.")

    def _too_large(self) -> Unusable:
        return Unusable(
            f"This file is larger than my limit of {self._settings.max_file_bytes / 2**20:.3g} MB."
        )
