"""The readable text of a page, made in a child process."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress

from agent_core.skills.protocol import SkillError
from agent_core.web import extractor

MAX_CHILDREN = 2
DEADLINE_SECS = 30


class Readable:
    def __init__(self, deadline_secs: float = DEADLINE_SECS) -> None:
        self._deadline_secs = deadline_secs
        self._slots = asyncio.Semaphore(MAX_CHILDREN)

    async def text(self, html: str, url: str) -> str:
        try:
            async with asyncio.timeout(self._deadline_secs), self._slots:
                return await _extract(html, url)
        except TimeoutError:
            raise SkillError("This page took too long to read.") from None


async def _extract(html: str, url: str) -> str:
    # -P keeps this folder's modules from shadowing a library's. The session spares it the gateway's Ctrl-C.
    command = (sys.executable, "-P", extractor.__file__, url)
    child = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env={}, start_new_session=True
    )
    try:
        output, _ = await child.communicate(html.encode())
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        status = await child.wait()
    if status:
        raise SkillError("This page is too complex to read.")
    return output.decode()
