"""Background tasks that have an owner, so that none is lost or fails in silence."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar

import structlog

T = TypeVar("T")
_importing = threading.Lock()
log = structlog.get_logger()


class Tasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._ended)
        return task

    def keep_running(self, loop: Callable[[], Awaitable[None]]) -> None:
        """Start `loop` again whenever it fails, so that a replica is never left half alive."""

        async def supervise() -> None:
            while True:
                try:
                    return await loop()
                except Exception:
                    log.exception("loop_failed")
                    await asyncio.sleep(1)

        self.spawn(supervise())

    async def wait(self, secs: float) -> None:
        if self._running:
            await asyncio.wait(self._running, timeout=secs)

    async def cancel(self) -> None:
        for task in self._running:
            task.cancel()
        await self.wait(1)

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and task.exception():
            log.error("task_failed", exc_info=task.exception())


async def wait_for_event(event: asyncio.Event, secs: float) -> bool:
    """Whether the event was set within the time."""
    with suppress(TimeoutError):
        async with asyncio.timeout(secs):
            await event.wait()
    return event.is_set()


async def import_apart(module: str) -> None:
    """Off the loop, and one at a time: two threads that enter one package by different modules can fail."""

    def in_turn() -> None:
        with _importing:
            import_module(module)

    await asyncio.to_thread(in_turn)
