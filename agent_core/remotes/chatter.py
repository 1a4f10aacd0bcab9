"""Takes what a server's program prints to the log, in bounded amounts."""

import asyncio
import math
import re
import time

import structlog

from agent_core.cuts import clip
from agent_core.safety.redaction import Redactor

LINES_A_MINUTE = 100
MAX_LINE_CHARS = 1000
# Enough for a whole secret that begins within the part that is kept.
SCRUBBED_BYTES = 20_000
# Node follows the cause with a stack trace and its own version.
ERROR = re.compile(r"\w*Error\b")
TRACE_LINES = 30
log = structlog.get_logger()


class Chatter:
    """It outlives a connection, so that a program that keeps dying gets no more room than another."""

    def __init__(self, server: str, redact: Redactor) -> None:
        self.last_words = ""
        self._lines_since_error = math.inf
        self._server = server
        self._redact = redact
        self._minute_ends = 0.0
        self._room = 0

    async def follow(self, stream: asyncio.StreamReader) -> None:
        self.last_words, self._lines_since_error, rest = "", math.inf, b""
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
            text = clip(text, MAX_LINE_CHARS)
            self._lines_since_error = 0 if ERROR.match(text) else self._lines_since_error + 1
            if not 0 < self._lines_since_error <= TRACE_LINES:
                self.last_words = text
            log.info("mcp_server_output", server=self._server, line=text)
            self._room -= 1
            if not self._room:
                log.warning("mcp_server_output_cut", server=self._server, lines_a_minute=LINES_A_MINUTE)
