"""One MCP session with a server, in whichever revision of the protocol it speaks."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version

import anyio._backends._asyncio  # noqa: F401 - anyio would import it on the loop
from mcp import Client, types

from agent_core.remotes.answering import answering
from agent_core.remotes.bearer import Bearer
from agent_core.remotes.chatter import Chatter
from agent_core.remotes.http import open_http
from agent_core.remotes.listing import past_the_sdks_checks
from agent_core.remotes.results import in_few_blocks
from agent_core.remotes.settings import ServerSettings
from agent_core.remotes.stdio import open_stdio

LANEWAY = types.Implementation(name="laneway", version=version("laneway"))
# These log a server's faults without limit, with its text and its address. Laneway reports them itself.
for logger in ("client", "mcp.client"):
    logging.getLogger(logger).setLevel(logging.CRITICAL)


@asynccontextmanager
async def open_session(
    name: str,
    settings: ServerSettings,
    bearer: Bearer | None,
    chatter: Chatter,
    on_change: Callable[[], None],
    *,
    probe: bool,
) -> AsyncIterator[Client]:
    """Without `probe` it begins with the older revisions' handshake. It offers the server nothing of ours."""

    async def on_message(message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            on_change()

    async with Client(
        answering(open_http(name, settings, bearer) if settings.url else open_stdio(settings, chatter)),
        mode="auto" if probe else "legacy",
        client_info=LANEWAY,
        message_handler=on_message,
        middleware=[past_the_sdks_checks, in_few_blocks],
        cache=None,
        # That would run the server's own patterns on the loop.
        validate_tool_results=False,
    ) as client:
        yield client
