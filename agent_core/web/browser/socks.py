"""A SOCKS5 port on loopback that connects nowhere: it hands each connection to an HTTP server of ours."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress

from agent_core.tasks import Tasks

NO_AUTHENTICATION = b"\x05\x00"
CONNECT_TO_A_NAME = b"\x05\x01\x00\x03"
CONNECTED = b"\x05\x00\x00\x01" + bytes(6)
TLS_HANDSHAKE = b"\x16"
GREETING_SECS = 20
MAX_GREETINGS = 256


class SocksPort:
    def __init__(self, serve: Callable[[], asyncio.Protocol], tls: ssl.SSLContext) -> None:
        self._serve, self._tls = serve, tls
        self._loop = asyncio.get_running_loop()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=MAX_GREETINGS)
        self._listener.setblocking(False)
        self.number: int = self._listener.getsockname()[1]
        self._greetings = asyncio.Semaphore(MAX_GREETINGS)
        self._tasks = Tasks()
        self._tasks.keep_running(self._accept)

    async def close(self) -> None:
        await self._tasks.cancel()
        self._listener.close()

    async def _accept(self) -> None:
        while True:
            async with self._greetings:
                connection, _ = await self._loop.sock_accept(self._listener)
            self._tasks.spawn(self._greet(connection))

    async def _greet(self, connection: socket.socket) -> None:
        # Whatever is not SOCKS followed by HTTP or TLS, such as WebRTC's, ends here or at the server.
        with connection, suppress(OSError):
            async with self._greetings, asyncio.timeout(GREETING_SECS):
                await self._read(connection, (await self._read(connection, 2))[1])
                await self._loop.sock_sendall(connection, NO_AUTHENTICATION)
                # Chromium sends an address as a name too. Each request's Host header says it again.
                if await self._read(connection, 4) != CONNECT_TO_A_NAME:
                    return
                await self._read(connection, (await self._read(connection, 1))[0] + 2)
                await self._loop.sock_sendall(connection, CONNECTED)
                tls = self._tls if await self._peek(connection) == TLS_HANDSHAKE else None
                await self._loop.connect_accepted_socket(self._serve, connection.dup(), ssl=tls)

    async def _read(self, connection: socket.socket, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (piece := await self._loop.sock_recv(connection, size - len(data))):
                raise ConnectionResetError
            data += piece
        return data

    async def _peek(self, connection: socket.socket) -> bytes:
        readable = asyncio.Event()
        self._loop.add_reader(connection.fileno(), readable.set)
        try:
            await readable.wait()
        finally:
            self._loop.remove_reader(connection.fileno())
        return connection.recv(1, socket.MSG_PEEK)
