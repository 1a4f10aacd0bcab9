"""Runs a chat so that its token and its own gateway are cleared away, whichever signal ends it."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import TypeVar

import typer

from gateway.cli.chat.link import Access, Link

T = TypeVar("T")


def run(gateway: AbstractAsyncContextManager[Access], link: Link, talk: Callable[[Link], Awaitable[T]]) -> T:
    status, clearing = 1, False

    async def main() -> T:
        nonlocal clearing
        task = asyncio.current_task()
        assert task

        def end(number: int) -> None:
            nonlocal status, clearing
            # A closing terminal sends several, and a second would cut the clearing short.
            if not clearing:
                status, clearing = 128 + number, True
                task.cancel()

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, end, number)
        async with gateway as access, link.opened(access):
            try:
                return await talk(link)
            finally:
                clearing = True

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise typer.Exit(status) from None
