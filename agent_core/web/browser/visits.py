"""The browser contexts that this replica holds: one for each principal and conversation."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from playwright.async_api import BrowserContext, Page

from agent_core.egress.client import Egress
from agent_core.skills.protocol import SkillError
from agent_core.tasks import Tasks
from agent_core.web.browser.chromium import CLOSE_SECS, Chromium
from agent_core.web.browser.relay import Relay
from agent_core.web.browser.steps import GONE, Visitor
from agent_core.web.settings import BrowserSettings

MAX_WINDOWS = 4
NEW_CONTEXT_SECS = 10


@dataclass
class Visit:
    """`page_id` is new with each navigation, so that an older page on this replica cannot pass for it."""

    context: BrowserContext
    relay: Relay
    page_id: str | None = None
    calls: int = 0
    used_at: float = field(default_factory=time.monotonic)
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Visits:
    def __init__(self, executable: Path, settings: BrowserSettings, egress: Egress) -> None:
        self._settings, self._egress = settings, egress
        self._chromium = Chromium(executable)
        self._visits: dict[Visitor, Visit] = {}
        self._changing = asyncio.Lock()
        self._tasks = Tasks()
        self._tasks.keep_running(self._close_idle)

    @asynccontextmanager
    async def use(self, visitor: Visitor, *, may_open: bool) -> AsyncIterator[Visit]:
        """One call at a time has the visit. Any error but a SkillError ends it, as its state is unknown."""
        async with self._changing:
            if not self._chromium.running:
                await self._close_all()
            if not (visit := self._visits.get(visitor)) and not may_open:
                raise SkillError(GONE)
            visit = visit or await self._open(visitor)
            visit.calls += 1
        try:
            async with visit.turn:
                yield visit
        except SkillError:
            raise
        except BaseException:
            if self._visits.get(visitor) is visit:
                self._tasks.spawn(self._end(self._visits.pop(visitor)))
            raise
        finally:
            visit.calls -= 1
            visit.used_at = time.monotonic()

    async def close(self) -> None:
        await self._tasks.cancel()
        await self._close_all()

    async def _open(self, visitor: Visitor) -> Visit:
        if len(self._visits) >= self._settings.max_contexts:
            await self._end(self._visits.pop(self._least_missed(visitor[0])))
        visit = None
        if self._chromium.running:
            # A Chromium that hangs, or whose driver has died, still seems to run.
            with suppress(Exception):
                visit = await asyncio.wait_for(self._new_visit(), NEW_CONTEXT_SECS)
        if not visit:
            await self._close_all()
            await self._chromium.start()
            visit = await self._new_visit()
        self._visits[visitor] = visit
        return visit

    async def _new_visit(self) -> Visit:
        relay = Relay(self._egress, self._chromium.tls)
        try:
            context = await self._chromium.new_context(relay.port.number)
        except BaseException:
            await relay.close()
            raise
        context.on("page", _limit_windows)
        return Visit(context, relay)

    def _least_missed(self, asker: str) -> Visitor:
        """The oldest visit at rest, unless it is another principal's only one."""
        held = Counter(principal for principal, _ in self._visits)
        spare = [
            visitor
            for visitor, visit in self._visits.items()
            if not visit.calls and (visitor[0] == asker or held[visitor[0]] > 1)
        ]
        if not spare:
            raise SkillError("The browser has as many pages open as it may. Try again later.")
        return min(spare, key=lambda visitor: self._visits[visitor].used_at)

    async def _close_idle(self) -> None:
        while True:
            await asyncio.sleep(min(self._settings.idle_secs / 2, 10))
            async with self._changing:
                for visitor, visit in list(self._visits.items()):
                    if not visit.calls and time.monotonic() - visit.used_at > self._settings.idle_secs:
                        self._visits.pop(visitor, None)
                        await self._end(visit)

    async def _end(self, visit: Visit) -> None:
        await visit.relay.close()
        with suppress(Exception):
            await asyncio.wait_for(visit.context.close(), CLOSE_SECS)

    async def _close_all(self) -> None:
        while self._visits:
            await self._visits.popitem()[1].relay.close()
        await self._chromium.stop()


async def _limit_windows(page: Page) -> None:
    if len(page.context.pages) > MAX_WINDOWS:
        with suppress(Exception):
            await page.close()
