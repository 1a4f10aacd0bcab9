"""The ways to start a workflow from within: its skill, and /run."""

from collections.abc import AsyncIterator, Container
from contextlib import asynccontextmanager
from functools import partial

from agent_core.automation.workflows.commands import RunCommand
from agent_core.automation.workflows.definition import SKILL_PREFIX
from agent_core.automation.workflows.service import Workflows, workflows_of
from agent_core.automation.workflows.tools import Offer, Starter
from agent_core.kits.automation.works import Works
from agent_core.kits.parts import Parts
from agent_core.lanes.children import Children
from agent_core.skills.changes import StoredKit
from agent_core.spawning.rights import Confinement
from agent_core.store.keys import Channel
from agent_core.tasks import Tasks
from agent_core.turn.commands import Command


def workflows_in(parts: Parts) -> Workflows:
    services = parts.services
    return workflows_of(parts.settings, services.shards, services.lanes, services.quotas)


def _starter(parts: Parts) -> Starter:
    workflows, children = workflows_in(parts), Children(parts.services.shards, parts.services.lanes)
    settings, agents = parts.settings, parts.settings.all_agents()
    return Starter(workflows, children, settings.spawning, agents, Confinement(agents, settings.sandbox))


@asynccontextmanager
async def open_kit(parts: Parts, taken: Container[str]) -> AsyncIterator[Offer]:
    offer = Offer(workflows_in(parts), _starter(parts), taken, parts.changes.announce)
    await offer.refresh()
    loops = Tasks()
    loops.keep_running(partial(parts.hints.follow, Channel.WORKFLOWS, offer.refresh))
    try:
        yield offer
    finally:
        await loops.cancel()


def build_kit(parts: Parts, offer: Offer) -> StoredKit:
    offer.start_with(_starter(parts))
    return StoredKit(offer.skills, SKILL_PREFIX, offer.refresh)


def install(works: Works) -> None:
    works.commands.added[Command.RUN] = RunCommand(workflows_in(works.parts), works.parts.services.zones).obey
