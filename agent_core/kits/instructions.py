"""The skills through which installed SKILL.md packages are used."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from agent_core.instructions.catalogue import Catalogue, briefing_for
from agent_core.instructions.copying import copying_skill
from agent_core.instructions.reading import reading_skill
from agent_core.instructions.shelf import Entry, Shelf
from agent_core.kits.parts import Parts
from agent_core.skills.protocol import Kit, kit_of
from agent_core.tasks import Tasks

NAMES = ("skill_read", "skill_copy")


@asynccontextmanager
async def open_kit(parts: Parts) -> AsyncIterator[Kit]:
    """It is empty while nothing is installed."""
    kit = kit_of()

    def offer(entries: list[Entry]) -> None:
        read.briefing = briefing_for(entries)
        if bool(entries) != bool(kit):
            kit.clear()
            kit.update(kit_of(read, copy) if entries else {})
            parts.changes.announce()

    shelf = Shelf(parts.services.store)
    catalogue = Catalogue(shelf, offer)
    read = reading_skill(shelf, catalogue, parts.pager)
    copy = copying_skill(shelf, parts.workspaces)
    await catalogue.refresh()
    loops = Tasks()
    loops.keep_running(partial(catalogue.follow, parts.hints))
    try:
        yield kit
    finally:
        await loops.cancel()
