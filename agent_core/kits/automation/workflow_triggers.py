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


@asynccontextmanager
async def open_kit(parts: Parts, taken: Container[str]) -> AsyncIterator[StoredKit]:
    workflows, children = workflows_in(parts), Children(parts.services.shards, parts.services.lanes)
    settings, agents = parts.settings, parts.settings.all_agents()
    starter = Starter(workflows, children, settings.spawning, agents, Confinement(agents, settings.sandbox))
    offer = Offer(workflows, starter, taken, parts.changes.announce)
    await offer.refresh()
    loops = Tasks()
    loops.keep_running(partial(parts.hints.follow, Channel.WORKFLOWS, offer.refresh))
    try:
        yield StoredKit(offer.skills, SKILL_PREFIX, offer.refresh)
    finally:
        await loops.cancel()


def install(works: Works) -> None:
    works.commands.added[Command.RUN] = RunCommand(workflows_in(works.parts), works.parts.services.zones).obey
