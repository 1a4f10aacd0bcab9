"""The skills that reach the web."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agent_core.kits.parts import Parts
from agent_core.skills.protocol import Kit, kit_of

NAMES = ("web_fetch", "http_request", "web_search", "browser")


@asynccontextmanager
async def open_kit(parts: Parts) -> AsyncIterator[Kit]:
    yield kit_of()
