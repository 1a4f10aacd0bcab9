"""Takes what a server's program prints to the log, in bounded amounts."""

import asyncio
import time

import structlog

from agent_core.cuts import clip
from agent_core.safety.redaction import Redactor

LINES_A_MINUTE = 100
MAX_LINE_CHARS = 1000
# Enough for a whole secret that begins within the part that is kept.
SCRUBBED_BYTES = 20_000
log = structlog.get_logger()


class Chatter:
    """It outlives a connection, so that a program that keeps dying gets no more room than another."""

    def __init__(self, server: str, redact: Redactor) -> None:
        self.last_line = ""
        self._server = server
        self._redact = redact
        self._minute_ends = 0.0
        self._room = 0

    async def follow(self, stream: asyncio.StreamReader) -> None:
        self.last_line, rest = "", b""
        while chunk := await stream.read(65_536):
            *lines, rest = (rest + chunk).split(b"\n")
            rest = rest[:SCRUBBED_BYTES]
            for line in lines[: LINES_A_MINUTE + 1]:
                self.note(line)
            # A program that prints without end is slowed, and the replica is not.
            await asyncio.sleep(0.005)
        self.note(rest)

    def note(self, line: bytes) -> None:
        if (now := time.monotonic()) > self._minute_ends:
            self._minute_ends, self._room = now + 60, LINES_A_MINUTE
        if self._room and line.strip():
            text = self._redact(line[:SCRUBBED_BYTES].decode(errors="replace")).strip()
            self.last_line = clip(text, MAX_LINE_CHARS)
            log.info("mcp_server_output", server=self._server, line=self.last_line)
            self._room -= 1
            if not self._room:
                log.warning("mcp_server_output_cut", server=self._server, lines_a_minute=LINES_A_MINUTE)
