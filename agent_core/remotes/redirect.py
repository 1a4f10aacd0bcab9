"""Where a browser comes back to after a login. From another machine, a person carries the address over."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import parse_qsl

from aiohttp import web

from agent_core.errors import SetupError

WAIT_SECS = 600


class Redirect:
    def __init__(self) -> None:
        self.state = secrets.token_urlsafe(32)
        self.port = 0
        self._query: asyncio.Future[dict[str, str]] = asyncio.get_running_loop().create_future()

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.port}/callback"

    def take(self, address: str) -> bool:
        """False for an address that is no answer to this login, which any web page could send."""
        query = dict(parse_qsl(address.strip().strip("\"'<>").partition("?")[2].partition("#")[0]))
        if not secrets.compare_digest(query.get("state", "").encode(errors="replace"), self.state.encode()):
            return False
        if not self._query.done():
            self._query.set_result(query)
        return True

    async def arrival(self) -> dict[str, str]:
        try:
            return await asyncio.wait_for(self._query, WAIT_SECS)
        except TimeoutError:
            raise SetupError(f"Nobody finished the login in {WAIT_SECS // 60} minutes.") from None


@asynccontextmanager
async def await_redirect(port: int) -> AsyncIterator[Redirect]:
    redirect = Redirect()

    async def answer(request: web.BaseRequest) -> web.Response:
        if redirect.take(request.raw_path):
            return web.Response(text="Laneway has the answer. Go back to the terminal.")
        return web.Response(status=400, text="This is not the login that Laneway is waiting for.")

    runner = web.ServerRunner(web.Server(answer, access_log=None), shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError:
            raise SetupError(f"Cannot listen on port {port}. Choose another with --port.") from None
        redirect.port = runner.addresses[0][1]
        yield redirect
    finally:
        await runner.cleanup()
