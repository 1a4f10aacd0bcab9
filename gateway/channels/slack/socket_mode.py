"""One Socket Mode connection. slack-sdk holds it and pings, and the listener opens the next."""

import asyncio
import json
import logging
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import ClientError
from slack_sdk.socket_mode.aiohttp import SocketModeClient

from agent_core.tasks import Tasks
from agent_core.text import Json, to_json
from gateway.channels.errors import NotSent

CONNECT_SECS = 10
PING_SECS = 5
CLOSE_SECS = 1
LOOK_SECS = 0.25
MAX_WAITING_FRAMES = 64


class _Client(SocketModeClient):
    """Left to itself it would handle frames all at once, retry for ever, and log the address's ticket."""

    def __init__(self, url: str) -> None:
        self.frames: asyncio.Queue[str] = asyncio.Queue(MAX_WAITING_FRAMES)
        self.trouble: str | None = None
        # Outside the tree of loggers, so that nothing but the kind of an exception gets out.
        logger = logging.Logger("slack_sdk", logging.ERROR)
        logger.addFilter(self._note_trouble)
        super().__init__("", logger, auto_reconnect_enabled=False, ping_interval=PING_SECS)
        self.wss_uri = url
        # Laneway's other calls heed no proxy variable either.
        self.proxy = None

    async def enqueue_message(self, message: str) -> None:
        await self.frames.put(message)

    def _note_trouble(self, record: logging.LogRecord) -> bool:
        self.trouble = type(sys.exception()).__name__
        return False


class Socket:
    def __init__(self, client: _Client) -> None:
        self._client = client

    async def receive(self) -> Json:
        """The next frame, or an empty one if there is none just now and Slack still answers pings."""
        with suppress(TimeoutError):
            async with asyncio.timeout(LOOK_SECS):
                return _read(await self._client.frames.get())
        if self._client.frames.empty() and not await self._client.is_connected():
            raise NotSent("Slack's socket closed, or stopped answering pings.")
        return {}

    async def acknowledge(self, envelope_id: str, answer: Json | None) -> None:
        frame = {"envelope_id": envelope_id} | ({"payload": answer} if answer else {})
        try:
            await self._client.send_message(to_json(frame))
        except (ClientError, ConnectionError):
            raise NotSent("Slack's socket closed before an event was acknowledged.") from None


@asynccontextmanager
async def open_socket(url: str) -> AsyncIterator[Socket]:
    client, tasks = _Client(url), Tasks()
    try:
        connecting = tasks.spawn(client.connect())  # type: ignore[no-untyped-call]
        with suppress(TimeoutError):
            async with asyncio.timeout(CONNECT_SECS):
                while not (connecting.done() or client.trouble):
                    await asyncio.wait([connecting], timeout=LOOK_SECS)
        if not connecting.done():
            raise NotSent(f"Cannot open Slack's socket: {client.trouble or 'it did not answer'}.")
        yield Socket(client)
    finally:
        await tasks.cancel()
        await _close(client)


async def _close(client: _Client) -> None:
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(CLOSE_SECS):
                await client.disconnect()  # type: ignore[no-untyped-call]
    finally:
        await client.close()  # type: ignore[no-untyped-call]


def _read(frame: str) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(frame), dict):
            return value
    return {}
