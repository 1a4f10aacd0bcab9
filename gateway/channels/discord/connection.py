"""One connection to the Gateway. Only this file needs discord.py.

Its `Client` is left out: that keeps its hosts in globals, cannot resume another process's session, and reads
on whether or not an event has been stored. Here nothing is read until it is asked for, so the only buffer is
the socket's.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any, cast

import aiohttp
from discord import ConnectionClosed, Intents
from discord.gateway import DiscordClientWebSocketResponse, DiscordWebSocket, ReconnectWebSocket
from discord.utils import _ActiveDecompressionContext as Decompression
from yarl import URL

from agent_core.text import Json
from gateway.channels.discord.api import Api
from gateway.channels.discord.sessions import Session
from gateway.channels.errors import NotSent

INTENTS = Intents(guilds=True, guild_messages=True, dm_messages=True)
EVENTS = ("READY", "RESUMED", "MESSAGE_CREATE", "MESSAGE_UPDATE", "INTERACTION_CREATE")
OPEN_SECS = 10
CLOSE_SECS = 0.5
SILENCE_SECS = 110
MAX_FRAME_BYTES = 32 * 2**20
# Unlike 1000 and 1001, it leaves the session open to be resumed.
KEEP_SESSION = 4000
SESSION_OVER = (4007, 4009)
# It takes a very quick acknowledgement for that of the heartbeat before, and warns. `read` judges liveness.
logging.getLogger("discord.gateway").setLevel(logging.ERROR)


class Unreachable(NotSent):
    pass


class Dropped(NotSent):
    def __init__(self, how: str, close_code: int | None = None, *, resumable: bool = True) -> None:
        super().__init__(f"Discord's Gateway {how}.")
        self.close_code = close_code
        self.resumable = resumable and close_code not in SESSION_OVER


@dataclass(frozen=True)
class Frame:
    """`name` is one of EVENTS, "ACK" for a heartbeat's, "MALFORMED", or empty for anything else."""

    name: str
    data: Json
    sequence: int | None


class _Socket(DiscordWebSocket):
    received: int | None = None
    stored: int | None = None

    @property
    def sequence(self) -> int | None:
        """What heartbeats and a resume tell Discord that we have."""
        return self.stored

    @sequence.setter
    def sequence(self, number: int | None) -> None:
        self.received = number


class Connection:
    def __init__(self, websocket: aiohttp.ClientWebSocketResponse, token: str) -> None:
        self._event: tuple[str, Json] = ("", {})
        self._socket = socket = _Socket(websocket, loop=asyncio.get_running_loop())
        # What `DiscordWebSocket.from_client` would take from a Client.
        socket.token = token
        socket.shard_id = socket.shard_count = None
        socket.call_hooks = lambda *_, **__: asyncio.sleep(0)
        socket._initial_identify = True
        socket._max_heartbeat_timeout = SILENCE_SECS
        socket._connection = cast(Any, SimpleNamespace(_activity=None, _status=None, _intents=INTENTS))
        socket._discord_parsers = {name: partial(self._take, name) for name in EVENTS}

    @classmethod
    @asynccontextmanager
    async def opened(cls, url: URL, api: Api, http: aiohttp.ClientSession) -> AsyncIterator["Connection"]:
        """Once Discord has said hello."""
        url = url.with_query(v=10, encoding="json", compress=Decompression.COMPRESSION_TYPE)
        # With this class of socket, even a close that aiohttp makes by itself keeps the session.
        async with aiohttp.ClientSession(
            connector=http.connector, connector_owner=False, ws_response_class=DiscordClientWebSocketResponse
        ) as session:
            try:
                async with asyncio.timeout(OPEN_SECS):
                    websocket = await session.ws_connect(
                        url,
                        autoclose=False,
                        headers={"User-Agent": api.user_agent},
                        max_msg_size=MAX_FRAME_BYTES,
                        timeout=aiohttp.ClientWSTimeout(ws_close=CLOSE_SECS),
                    )
            except (aiohttp.ClientError, OSError) as error:
                cause = f"Cannot connect to Discord's Gateway at {url.host}: {type(error).__name__}"
                raise Unreachable(cause) from None
            connection = cls(websocket, api.bot_token)
            try:
                await connection.read()
                yield connection
            finally:
                await connection._socket.close(KEEP_SESSION)

    async def begin(self, session: Session | None) -> None:
        # If the socket has closed, the next read says why.
        with suppress(ConnectionClosed, aiohttp.ClientError, OSError):
            if session:
                self._socket.session_id, self._socket.stored = session.id, session.sequence
                await self._socket.resume()
            else:
                await self._socket.identify()

    def confirm(self, sequence: int) -> None:
        self._socket.stored = sequence

    async def read(self) -> Frame:
        """Raises Dropped. Other traffic is no proof of life: Discord must answer our heartbeats."""
        socket, heart = self._socket, self._socket._keep_alive
        acked_at = heart._last_ack if heart else time.perf_counter()
        patience = 2 * heart.interval + 1 if heart and heart.interval else OPEN_SECS
        self._event = ("", {})
        try:
            if (secs := acked_at + patience - time.perf_counter()) <= 0:
                raise TimeoutError
            async with asyncio.timeout(secs):
                await socket.poll_event()
        except TimeoutError:
            raise Dropped("stopped answering heartbeats") from None
        except ReconnectWebSocket as error:
            code = socket._close_code or socket.socket.close_code
            if not error.resume:
                raise Dropped("ended the session", resumable=False) from None
            raise Dropped("asked for a new connection" if socket._close_code else _how(code), code) from None
        except ConnectionClosed as error:
            raise Dropped(_how(error.code), error.code) from None
        except (aiohttp.ClientError, OSError):
            raise Dropped(_how(None)) from None
        except ValueError:
            # It would come again with each resume, and hold up all that follows it.
            self._event = ("MALFORMED", {})
        if heart and heart._last_ack != acked_at:
            self._event = ("ACK", {})
        return Frame(*self._event, socket.received)

    def _take(self, name: str, data: Json) -> None:
        self._event = (name, data)


def _how(close_code: int | None) -> str:
    return f"closed the connection with {close_code}" if close_code else "closed the connection"
