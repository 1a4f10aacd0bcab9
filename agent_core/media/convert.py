"""Turns a sender's bytes into a photo or a text that a model can take."""

import asyncio
import io
import signal
import sys
from asyncio.subprocess import PIPE
from contextlib import suppress

import structlog

from agent_core.media import decoder
from agent_core.media.errors import Unusable
from agent_core.text import well_formed

MAX_CHILDREN = 2
DEADLINE_SECS = 30
CUT_NOTE = "\n[The rest of this document was cut.]"
NOT_TEXT = "I can read only photos, PDF files and text saved as UTF-8."
EMPTY = "This file is empty; I can read photos, PDF files and text saved as UTF-8."
TOO_SLOW = "This file takes too long to read."
FAILED = "I could not read this file just now."
log = structlog.get_logger()


class Converter:
    def __init__(self, deadline_secs: float = DEADLINE_SECS) -> None:
        self._deadline_secs = deadline_secs
        self._slots = asyncio.Semaphore(MAX_CHILDREN)

    async def image(self, data: bytes) -> bytes:
        """An upright JPEG without metadata, small enough for every provider."""
        return await self._decode(data, "image")

    async def pdf(self, data: bytes, max_chars: int) -> str:
        output = await self._decode(data, "pdf", str(max_chars))
        return _cut(well_formed(output.decode(errors="surrogatepass")), max_chars)

    async def text(self, data: bytes, max_chars: int) -> str:
        try:
            # Only what is kept is decoded, so a large file does not hold up the loop.
            text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read(max_chars + 1)
        except UnicodeDecodeError:
            raise Unusable(NOT_TEXT) from None
        if "\0" in text:
            raise Unusable(NOT_TEXT)
        if not text.strip():
            raise Unusable(EMPTY)
        return _cut(text, max_chars)

    async def _decode(self, data: bytes, *arguments: str) -> bytes:
        try:
            async with self._slots, asyncio.timeout(self._deadline_secs):
                status, output, errors = await _run_decoder(data, arguments)
        except TimeoutError:
            raise Unusable(TOO_SLOW) from None
        except OSError as error:
            log.warning("decoder_failed", cause=str(error))
            raise Unusable(FAILED) from error
        if status == 0:
            return output
        if status == decoder.REFUSED:
            raise Unusable(output.decode())
        if status == -signal.SIGXCPU:
            raise Unusable(TOO_SLOW)
        log.warning("decoder_failed", status=status, cause=errors[-1000:].decode(errors="replace"))
        raise Unusable(FAILED)


async def _run_decoder(data: bytes, arguments: tuple[str, ...]) -> tuple[int, bytes, bytes]:
    # -P keeps this folder's modules from shadowing a library's.
    command = (sys.executable, "-P", decoder.__file__, *arguments)
    # In a session of its own, the child is spared the Ctrl-C that asks the gateway to drain.
    child = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env={}, start_new_session=True
    )
    try:
        output, errors = await child.communicate(data)
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        status = await child.wait()
    return status, output, errors


def _cut(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else text[:max_chars] + CUT_NOTE
