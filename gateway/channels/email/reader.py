"""Has mail read in a child process, since hostile mail can keep a parser busy for minutes."""

import json
from typing import cast

from agent_core.children.parser import Parser
from gateway.channels.email import child
from gateway.channels.email.reading.letter import MAX_HEAD_BYTES, UNWANTED, Letter, Unwanted
from gateway.channels.email.settings import EmailSettings
from gateway.channels.errors import NotSent

MEMORY_BYTES = 1024 * 1024 * 1024
DEADLINE_SECS = 20


class Reader:
    """Its methods raise Unwanted for the mail's faults, and NotSent for this machine's."""

    def __init__(self, settings: EmailSettings) -> None:
        self._parser = Parser(child.__file__, MEMORY_BYTES, DEADLINE_SECS)
        self._whom = (settings.authserv_id, settings.address, *settings.aliases)

    async def letter(self, raw: bytes) -> Letter:
        return cast(Letter, json.loads(await self._run(raw, "letter", *self._whom)))

    async def headers(self, raw: bytes) -> Letter:
        return cast(Letter, json.loads(await self._run(raw[: MAX_HEAD_BYTES + 1], "headers", *self._whom)))

    async def file(self, raw: bytes, number: int) -> bytes:
        return await self._run(raw, "file", str(number))

    async def _run(self, raw: bytes, *arguments: str) -> bytes:
        try:
            ended = await self._parser.run(raw, *arguments)
        except TimeoutError:
            raise Unwanted("unreadable", "It takes too long to read.") from None
        except OSError as error:
            raise NotSent(f"The process that reads mail did not start: {error}") from None
        if ended.returncode == UNWANTED:
            raise Unwanted(*json.loads(ended.stdout))
        if ended.returncode < 0:
            raise Unwanted("unreadable", "It takes too much time or memory to read.")
        if ended.returncode:
            raise NotSent(
                f"The process that reads mail failed: {ended.stderr[-300:].decode(errors='replace')}"
            )
        return ended.stdout
