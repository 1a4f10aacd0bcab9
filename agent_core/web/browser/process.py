"""The gateway's side of the browser's process, which runs only while it is in use."""

import asyncio
import os
import socket
import sys
import time
from asyncio.subprocess import DEVNULL
from base64 import b64decode
from contextlib import suppress
from dataclasses import asdict

import structlog

from agent_core.egress.client import Egress
from agent_core.skills.protocol import SkillBroken, SkillError
from agent_core.tasks import Tasks
from agent_core.web.browser.link import Link
from agent_core.web.browser.program import find_chromium
from agent_core.web.browser.steps import ACTION_SECS, GONE, START_SECS, Seen, Step, Visitor
from agent_core.web.settings import BrowserSettings

PASSED_ON = ("SSL_CERT_FILE", "SSL_CERT_DIR", "TMPDIR", "PYTHONPATH", "PLAYWRIGHT_NODEJS_PATH")
STOP_SECS = 5
log = structlog.get_logger()


class BrowserProcess:
    def __init__(self, settings: BrowserSettings, egress: Egress) -> None:
        self._settings, self._egress = settings, egress
        self._executable = find_chromium(settings)
        # Later than the process gives up by itself.
        self.longest_secs = START_SECS + egress.settings.timeout_secs + ACTION_SECS + 15
        self._running: asyncio.Task[None] | None = None
        self._link: asyncio.Future[Link] = asyncio.Future()
        self._calls, self._used_at = 0, 0.0
        self._tasks = Tasks()

    async def act(self, visitor: Visitor, step: Step) -> Seen:
        if not self._running:
            if step.action != "navigate":
                raise SkillError(GONE)
            self._link = asyncio.Future()
            self._running = self._tasks.spawn(self._run(self._link))
        running = self._running
        self._calls += 1
        try:
            async with asyncio.timeout(self.longest_secs):
                link = await asyncio.shield(self._link)
                answer = await link.ask({"visitor": visitor, "step": asdict(step)})
        except OSError:
            self._stop(running)
            raise SkillError("The browser crashed or hung, and its pages are gone. Navigate again.") from None
        finally:
            self._calls -= 1
            self._used_at = time.monotonic()
        if "broken" in answer:
            log.error("browser_not_started", cause=answer["broken"])
            raise SkillBroken("Chromium did not start. The log's browser_not_started says why.")
        if "error" in answer:
            raise SkillError(answer["error"])
        return Seen(answer["text"], answer["png"] and b64decode(answer["png"]))

    async def close(self) -> None:
        self._stop(self._running)
        await self._tasks.wait(STOP_SECS + 2)

    def _stop(self, running: asyncio.Task[None] | None) -> None:
        if running and running is self._running:
            self._running = None
            running.cancel()

    async def _run(self, ready: asyncio.Future[Link]) -> None:
        """The process ends, and Chromium with it, when the link closes, even by a kill of this one."""
        this, child = asyncio.current_task(), None
        ours, theirs = socket.socketpair()
        idle = self._tasks.spawn(self._stop_when_idle(this))
        try:
            with theirs:
                child = await self._start(theirs)
            ready.set_result(link := await Link.over(ours))
            await link.serve(self._egress.holds_secret)
        finally:
            idle.cancel()
            if self._running is this:
                self._running = None
            if not ready.done():
                ours.close()
                ready.set_exception(ConnectionResetError())
            if child:
                await _wait_or_kill(child)

    async def _start(self, end: socket.socket) -> asyncio.subprocess.Process:
        settings = (self._settings.model_dump_json(), self._egress.settings.model_dump_json())
        command = (sys.executable, "-P", "-m", f"{__package__}.worker", str(self._executable), *settings)
        environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        # In a session of its own, the child is spared the Ctrl-C that asks the gateway to drain.
        return await asyncio.create_subprocess_exec(
            *command,
            stdin=end.fileno(),
            stdout=DEVNULL,
            stderr=DEVNULL,
            env=environment,
            start_new_session=True,
        )

    async def _stop_when_idle(self, running: asyncio.Task[None] | None) -> None:
        while True:
            await asyncio.sleep(min(self._settings.idle_secs / 2, 10))
            if not self._calls and time.monotonic() - self._used_at > self._settings.idle_secs:
                return self._stop(running)


async def _wait_or_kill(child: asyncio.subprocess.Process) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(child.wait(), STOP_SECS)
    with suppress(ProcessLookupError):
        child.kill()
    if status := await child.wait():
        log.warning("browser_process_died", status=status)
