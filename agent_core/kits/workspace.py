"""The skills that work on files, and those that run programs."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agent_core.kits.parts import Parts
from agent_core.skills.protocol import Kit, kit_of

NAMES = ("file_read", "file_write", "file_edit", "glob", "grep", "git", "shell", "code_run")


@asynccontextmanager
async def open_kit(parts: Parts) -> AsyncIterator[Kit]:
    yield kit_of()
