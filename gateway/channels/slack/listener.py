"""Receives by Socket Mode: one socket at a time, and each envelope acknowledged once it is stored."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import suppress

import structlog

from agent_core.tasks import Tasks, import_apart
from agent_core.text import Json
from gateway.channels.errors import PlatformError
from gateway.channels.events import Event
from gateway.channels.protocol import CHECK_SECS
from gateway.channels.slack.api import OPEN_SOCKET, Misconfigured, WebApi
from gateway.channels.slack.inbound import Inbound, notice_for

MIN_SECS_BETWEEN_SOCKETS = 1
ALIVE_SECS = 30
FATAL = {
    "link_disabled": "Socket Mode is off in the app's settings. Turn it on, or remove app_token.",
    "too_many_websockets": "The app has too many sockets open. Stop the other programs that use it.",
}
log = structlog.get_logger()


async def listen_by_socket(
    api: WebApi, inbound: Inbound, check: Callable[[], Awaitable[None]]
) -> AsyncGenerator[Sequence[Event], Sequence[str]]:
    await import_apart("gateway.channels.slack.socket_mode")
    from gateway.channels.slack.socket_mode import open_socket

    await check()
    tasks = Tasks()
    # Apart from the loop, since Slack waits only three seconds for an acknowledgement.
    watch = tasks.spawn(_until_misconfigured(check))
    try:
        while True:
            opened_at = alive_at = time.monotonic()
            async with open_socket((await api.call(OPEN_SOCKET))["url"]) as socket:
                while (frame := await socket.receive()).get("type") != "disconnect":
                    if "envelope_id" in frame:
                        outcomes = yield await inbound.read(frame.get("payload", {}))
                        answer = notice_for(outcomes) if frame.get("accepts_response_payload") else None
                        await socket.acknowledge(frame["envelope_id"], answer)
                    elif frame or time.monotonic() - alive_at > ALIVE_SECS:
                        _warn_of_rivals(frame)
                        alive_at = time.monotonic()
                        yield []
                    if watch.done():
                        raise watch.result()
            if cause := FATAL.get(str(frame.get("reason"))):
                raise Misconfigured(cause)
            await asyncio.sleep(max(0, opened_at + MIN_SECS_BETWEEN_SOCKETS - time.monotonic()))
    finally:
        await tasks.cancel()


async def _until_misconfigured(check: Callable[[], Awaitable[None]]) -> Misconfigured:
    """A passing failure of the Web API is no reason to stop receiving."""
    while True:
        await asyncio.sleep(CHECK_SECS)
        with suppress(PlatformError):
            try:
                await check()
            except Misconfigured as error:
                return error


def _warn_of_rivals(hello: Json) -> None:
    if (count := hello.get("num_connections", 1)) != 1:
        fix = "Unless a replica has just died, another program uses this app and gets some of its events."
        log.warning("slack_has_other_sockets", sockets=count, fix=fix)
