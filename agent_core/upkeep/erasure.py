"""Removes a person. What a step has not yet removed can be found again, so it can be repeated."""

import asyncio
from pathlib import Path

from agent_core.automation.holders import Holders
from agent_core.memory.entries import Book, Corpus
from agent_core.services import Services
from agent_core.skills.audit import Audit
from agent_core.upkeep.access import end_erasure
from agent_core.upkeep.folders import remove_folder
from agent_core.upkeep.holdings import Holdings
from agent_core.upkeep.keyspace import unlink

MAX_PASSES = 5


async def erase(services: Services, audit: Audit, volume: Path, name: str) -> Holdings:
    """Returns what there was."""
    found = first = await Holdings.of(services, name, volume)
    await first.access.cut_off(services.store)
    if await first.work.stop(services):
        # A turn that is stopped leaves a record, and starts further jobs.
        found = await Holdings.find(services, first.person, volume)
    await _remove(services, audit, found)
    # For what the replicas wrote meanwhile. A job that ends can start another, such as a notification.
    for _ in range(MAX_PASSES):
        found = await Holdings.find(services, found.person, volume)
        await _remove(services, audit, found)
        if not found.work.jobs:
            break
    await audit.unname(first.person.names)
    await end_erasure(services.store, first.person)
    return first


async def _remove(services: Services, audit: Audit, found: Holdings) -> None:
    await found.access.cut_off(services.store)
    await found.work.stop(services)
    await found.work.drop_jobs(services.shards)
    for name in found.person.names:
        # At once, which spares each session the removal of its entries.
        for corpus in Corpus:
            await services.memory.index.erase(Book(name, corpus))
        await audit.erase(name)
    for session in found.sessions:
        await services.sessions.delete(session)
    for turns in found.turns:
        await turns.remove(services)
    await found.work.drop_traces(services.shards)
    await unlink(services.store, found.keys)
    await Holders(services.store).forget(found.person.names)
    for folder in found.folders:
        await asyncio.to_thread(remove_folder, folder)
