"""Runs a plugin's function, plain or async, off the event loop's back."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

MAX_THREADS_PER_FUNCTION = 64


def as_async(function: Callable[..., Any]) -> Callable[..., Awaitable[object]]:
    if inspect.iscoroutinefunction(function):
        return function
    threads = asyncio.Semaphore(MAX_THREADS_PER_FUNCTION)
    return lambda *args, **kwargs: _in_thread(partial(function, *args, **kwargs), threads)


async def _in_thread(call: Callable[[], object], threads: asyncio.Semaphore) -> object:
    """Not an executor's thread: one that hangs would keep the process from ending."""
    loop = asyncio.get_running_loop()
    result: Future[object] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(call())
        except BaseException as error:  # noqa: BLE001 - handed to the caller
            result.set_exception(error if _can_cross(error) else RuntimeError(repr(error)))
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(threads.release)

    await threads.acquire()
    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    value = await asyncio.wrap_future(result)
    # A plain wrapper around an async function returns its coroutine.
    return await value if inspect.isawaitable(value) else value


def _can_cross(error: BaseException) -> bool:
    """Whether an asyncio future can carry it."""
    return isinstance(error, Exception) and not isinstance(error, StopIteration)
