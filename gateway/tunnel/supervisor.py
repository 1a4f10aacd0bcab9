"""Keeps a tunnel's program running for as long as the replica does, and reads its address."""

import asyncio
import re
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog

from agent_core.children.kept import kept
from agent_core.errors import SetupError
from agent_core.safety.redaction import Redactor
from agent_core.tasks import wait_for_event
from gateway.tunnel.programs import Program

OPENING_SECS = 90
# Tailscale, for one, may be waiting for its user to follow a link.
QUIET_SECS = 5
STEADY_SECS = 60
LONGEST_PAUSE_SECS = 60
LAST_LINES = 8
MAX_LINE_BYTES = 2000
ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
log = structlog.get_logger()


class Tunnel:
    """With a `fixed_url`, what the program prints is not searched for an address."""

    def __init__(self, program: Program, local_url: str, fixed_url: str | None, redact: Redactor) -> None:
        self.program = program
        self.url = ""
        self._fixed_url = fixed_url
        self._job = program.job(local_url)
        self._redact = redact
        self._lines: deque[str] = deque(maxlen=LAST_LINES)
        self._open = asyncio.Event()
        self._moved = asyncio.Event()

    @asynccontextmanager
    async def running(self) -> AsyncIterator["Tunnel"]:
        """Enters once there is an address. A program that gives none at its first try is a SetupError."""
        keeping, opened = asyncio.create_task(self._keep_alive()), asyncio.create_task(self._open.wait())
        try:
            await asyncio.wait([keeping, opened], return_when=asyncio.FIRST_COMPLETED)
            if keeping.done():
                keeping.result()
            yield self
        finally:
            keeping.cancel()
            opened.cancel()
            await asyncio.wait([keeping, opened])

    async def moved_from(self, url: str) -> str:
        """Waits until the address is another, and gives it."""
        while self.url == url:
            self._moved.clear()
            await self._moved.wait()
        return self.url

    async def _keep_alive(self) -> None:
        pause = 0
        while True:
            began = time.monotonic()
            try:
                outcome = await self._run()
            except OSError as error:
                outcome = f"could not be started: {error.strerror}"
            if not self.url:
                said = f" Its last words:\n{self._last_words()}" if self._lines else " It printed nothing."
                raise SetupError(f"The tunnel did not open: {self.program.name} {outcome}.{said}")
            pause = 0 if time.monotonic() - began > STEADY_SECS else pause
            log.error("tunnel_down", cause=outcome, last_words=self._last_words(), restart_in_secs=pause)
            await asyncio.sleep(pause)
            pause = min(2 * pause + 1, LONGEST_PAUSE_SECS)

    async def _run(self) -> str:
        """Returns how it ended."""
        self._lines.clear()
        self._open.clear()
        async with kept(self._job, self._follow) as child:
            assert child.stdout
            if self._fixed_url:
                self._take(self._fixed_url)
            output, late = asyncio.create_task(self._follow(child.stdout)), asyncio.create_task(self._late())
            # A program may close its output and go on.
            ending = asyncio.create_task(child.wait())
            try:
                await asyncio.wait([ending, late], return_when=asyncio.FIRST_COMPLETED)
                if not ending.done():
                    return f"printed no https:// address in {OPENING_SECS} seconds"
                await asyncio.wait([output], timeout=1)
                return f"ended with status {ending.result()}"
            finally:
                for task in (output, late, ending):
                    task.cancel()
                await asyncio.wait([output, late, ending])

    async def _late(self) -> None:
        """Returns only if no address comes in time."""
        if not await wait_for_event(self._open, QUIET_SECS):
            log.warning("tunnel_has_no_address_yet", last_words=self._last_words())
        if await wait_for_event(self._open, OPENING_SECS - QUIET_SECS):
            await asyncio.Future()

    async def _follow(self, stream: asyncio.StreamReader) -> None:
        rest = b""
        while chunk := await stream.read(65_536):
            *lines, rest = re.split(rb"[\r\n]", rest + chunk)
            rest = rest[:MAX_LINE_BYTES]
            for line in lines:
                self._hear(line)
        self._hear(rest)

    def _hear(self, raw: bytes) -> None:
        if not (line := ESCAPES.sub("", raw[:MAX_LINE_BYTES].decode(errors="replace")).strip()):
            return
        self._lines.append(line)
        # Only a run's first address counts: a later one may be from a visitor's request, in its log.
        if not self._open.is_set() and (url := self.program.address_in(line)):
            self._take(url)

    def _take(self, url: str) -> None:
        log.info("tunnel_up", program=self.program.name, url=url)
        self.url = url
        self._open.set()
        self._moved.set()

    def _last_words(self) -> str:
        return self._redact("\n".join(self._lines))
