"""The gateway of this home: one that the store lists on this machine, or else one of the chat's own."""

import asyncio
import fcntl
import os
import sys
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

import orjson
import typer
from yarl import URL

from agent_core.children.kept import kept
from agent_core.config.loading import find_home
from agent_core.errors import NotFound, SetupError, StoreUnavailable
from agent_core.identity.principals import Grant, Scope
from agent_core.identity.tokens import Tokens
from agent_core.lanes.jobs import DEFAULT_POOL
from agent_core.services import Services, open_services
from agent_core.store.nodes import is_here
from agent_core.text import Json
from gateway.cli.chat.files import chat_folder, private
from gateway.cli.chat.link import Access
from gateway.cli.common import Invocation
from gateway.mcp.bridge.access import LOOPBACK_FOR_ANY

# A gateway that has gone may be restarting, and is given this long before the chat starts its own.
RESTART_SECS = 5
TURN_GRACE_SECS, STOP_SECS = 3, 15
QUICK_STOP = {
    "LANEWAY_LANES__SHUTDOWN_GRACE_SECS": str(TURN_GRACE_SECS),
    "LANEWAY_GATEWAY__DRAIN_DELAY_SECS": "0",
}


@asynccontextmanager
async def local_gateway(invocation: Invocation, principal: str) -> AsyncIterator[Access]:
    # Warnings would be written across the prompt.
    settings = invocation.settings({"log.level": "error"})
    async with open_services(settings, find_home()) as services, AsyncExitStack() as stack:
        await services.tokens.existing_principal(principal)
        token = await stack.enter_async_context(_passing_token(services.tokens, principal))
        yield Access(token, _Finder(services, invocation.config, stack, settings.local_model.enabled).find)


@asynccontextmanager
async def _passing_token(tokens: Tokens, principal: str) -> AsyncIterator[str]:
    """Only this process knows it. A locked file names it, so that the next chat revokes a killed one's."""
    folder = chat_folder()
    for left in folder.glob("*.in-use"):
        with suppress(BlockingIOError, FileNotFoundError), left.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            await _revoke(tokens, left)
    new = await tokens.create(Grant.of(principal, scopes=[Scope.CHAT]))
    marker = folder / f"{new.id}.in-use"
    try:
        with marker.with_suffix(".new").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            marker.with_suffix(".new").rename(marker)
            yield new.token
    finally:
        await _revoke(tokens, marker)


async def _revoke(tokens: Tokens, marker: Path) -> None:
    with suppress(StoreUnavailable):
        with suppress(NotFound):
            await tokens.revoke(marker.stem)
        await asyncio.to_thread(marker.unlink, missing_ok=True)


class _Finder:
    def __init__(
        self, services: Services, config: Path | None, stack: AsyncExitStack, has_model: bool
    ) -> None:
        self._nodes = services.nodes
        self._config = config
        self._stack = stack
        self._has_model = has_model

    async def find(self, lost_at: float | None) -> URL:
        staying = [row for row in await self._nodes.living() if row["state"] != "draining"]
        workers = [row for row in staying if DEFAULT_POOL in row["pools"]]
        # An edge alone would take the message and never answer it.
        for address in await self._nodes.urls_here() if workers else ():
            url = URL(address)
            url = url.with_host(LOOPBACK_FOR_ANY.get(url.host or "", url.host or ""))
            if await _listens(url):
                return url
        if lost_at is not None and time.monotonic() < lost_at + RESTART_SECS:
            raise ConnectionError("it may be restarting")
        # It must not take turns from another machine's workers. One listed here may just have been killed.
        role = "all" if all(is_here(row["replica"]) for row in workers) else "edge"
        if self._has_model and role == "all" and lost_at is None and sys.stderr.isatty():
            typer.echo("Starting the local model. With `laneway serve` running, it stays loaded.", err=True)
        return await self._stack.enter_async_context(_own_gateway(self._config, role))


async def _listens(url: URL) -> bool:
    with suppress(OSError):
        async with asyncio.timeout(RESTART_SECS):
            _, writer = await asyncio.open_connection(url.host, url.port)
        writer.close()
        return True
    return False


@asynccontextmanager
async def _own_gateway(config: Path | None, role: str) -> AsyncIterator[URL]:
    argv = [sys.executable, "-P", "-m", "gateway", "serve", "--json", "--role", role]
    argv += ["--host", "127.0.0.1", "--port", "0", *(["--config", str(config)] if config else [])]
    job = {"argv": argv, "env": os.environ | QUICK_STOP, "cwd": str(Path.cwd())}
    log_file = chat_folder() / "gateway.log"

    async def keep_log(errors: asyncio.StreamReader) -> None:
        with private(log_file, "wb") as log:
            while written := await errors.read(1 << 16):
                log.write(written)
                log.flush()

    async with kept(job | {"reads_input": False, "grace_secs": STOP_SECS}, keep_log) as child:
        assert child.stdout
        announced = asyncio.get_running_loop().create_future()
        reading = asyncio.create_task(_read_output(child.stdout, announced))
        try:
            announcement = await asyncio.shield(announced)
            if "url" not in announcement:
                raise SetupError(announcement.get("error", f"The gateway did not start. See {log_file}."))
            yield URL(announcement["url"])
        finally:
            with suppress(ProcessLookupError):
                child.terminate()
            await reading
            await child.wait()


async def _read_output(output: asyncio.StreamReader, announced: asyncio.Future[Json]) -> None:
    """To its end, since plugins may print, and a full pipe would stall the gateway."""
    with suppress(ValueError):
        while not announced.done() and (line := await output.readline()):
            if line.startswith((b'{"url"', b'{"error"')):
                announced.set_result(orjson.loads(line))
    if not announced.done():
        announced.set_result({})
    while await output.read(1 << 16):
        pass
