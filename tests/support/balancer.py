"""A proxy on loopback that sends each request to the next replica, and passes the Host on."""

import asyncio
import threading
from io import BytesIO
from itertools import count

import aiohttp
from aiohttp import web

PER_HOP = {"connection", "transfer-encoding", "keep-alive"}


class Balancer:
    """`headers` are added to each request. `served` lists the replica that took each."""

    def __init__(self, replicas, headers=None):
        self.replicas = list(replicas)
        self.served = []
        self._headers = headers or {}
        self._turns = count()

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result(10)
        return self

    def __exit__(self, *exception):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result(10)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        self._http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, force_close=True),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=["Accept", "Accept-Encoding", "Content-Type", "User-Agent"],
        )
        server = web.Server(self._relay, handler_cancellation=True, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"

    async def _stop(self):
        await self._runner.cleanup()
        await self._http.close()

    async def _relay(self, request):
        replica = self.replicas[next(self._turns) % len(self.replicas)]
        self.served.append(replica)
        response = web.StreamResponse(status=502)
        try:
            async with self._http.request(
                request.method,
                replica.url + request.raw_path,
                headers=[*_end_to_end(request.headers), *self._headers.items()],
                data=BytesIO(body) if (body := await request.content.read()) else None,
                allow_redirects=False,
            ) as reply:
                response = web.StreamResponse(status=reply.status, headers=_end_to_end(reply.headers))
                await response.prepare(request)
                async for part in reply.content.iter_any():
                    await response.write(part)
        except (aiohttp.ClientError, ConnectionError):
            response.force_close()
        return response


def _end_to_end(headers):
    return [(name, value) for name, value in headers.items() if name.lower() not in PER_HOP]
