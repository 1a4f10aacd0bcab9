"""The skills through which installed SKILL.md packages are read."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agent_core.kits.parts import Parts
from agent_core.skills.protocol import Kit, kit_of

NAMES = ("skill_read", "skill_copy")


@asynccontextmanager
async def open_kit(parts: Parts) -> AsyncIterator[Kit]:
    yield kit_of()
