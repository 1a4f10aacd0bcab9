"""Builds the running agent from the settings and the store's services."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import aiohttp
import structlog

from agent_core.approvals.asking import Asker
from agent_core.approvals.requests import Approvals
from agent_core.automation.authority import Authority
from agent_core.conversations import earlier
from agent_core.crew import Crew, Quarters, build_staffing
from agent_core.errors import SetupError, StoreUnavailable
from agent_core.kits.assembly import open_skills
from agent_core.kits.automation.workflow_triggers import workflows_in
from agent_core.kits.parts import Parts
from agent_core.knowledge.curating import Curator
from agent_core.lanes.claims import Claims
from agent_core.lanes.feed import Feeds
from agent_core.lanes.relay import Relay
from agent_core.lanes.runner import Runner
from agent_core.lanes.specs import RELAY
from agent_core.lanes.worker import Worker
from agent_core.media.store import MediaStore
from agent_core.memory import messages, sweep, vectors
from agent_core.models.cooldowns import Cooldowns
from agent_core.models.model import Model, Workshop
from agent_core.models.refusals import PriceUnknown
from agent_core.models.roster import Roster
from agent_core.persona.documents import Documents
from agent_core.persona.prompt import Persona
from agent_core.providers.environment import HOW_TO_SET_UP
from agent_core.providers.settings import ChosenProvider
from agent_core.resources.families import families_of
from agent_core.resources.registry import Resources
from agent_core.services import Services
from agent_core.settings import CoreSettings
from agent_core.skills.admin_log import AdminLog
from agent_core.skills.direct import DirectCalls
from agent_core.skills.plugins import plugin_hooks
from agent_core.skills.toolbox import Toolbox
from agent_core.skills.watchers import Watchers
from agent_core.store.embedded import EmbeddedRedis
from agent_core.store.hints import Hints
from agent_core.store.keys import Channel
from agent_core.store.store import Store
from agent_core.tasks import Tasks
from agent_core.telemetry.metrics import Metrics
from agent_core.turn.chat import Chat
from agent_core.turn.handler import TurnHandler
from agent_core.turn.staffing import Staffing
from agent_core.workspace.workspaces import Workspaces

log = structlog.get_logger()


@dataclass
class Runtime:
    """What comes from the `crew` changes with the live settings, so read it for each use."""

    services: Services
    metrics: Metrics
    hints: Hints
    worker: Worker
    feeds: Feeds
    approvals: Approvals
    http: aiohttp.ClientSession
    runner: Runner
    media: MediaStore
    resources: Resources
    admin_log: AdminLog
    curator: Curator
    quarters: Quarters
    crew: Crew

    def adopt(self, settings: CoreSettings) -> None:
        self.crew = self.quarters.engage(settings, self.crew)
        self.quarters.parts.changes.announce()

    @property
    def model(self) -> Model | None:
        return self.staffing.roster.default

    @property
    def settings(self) -> CoreSettings:
        return self.crew.settings

    @property
    def staffing(self) -> Staffing:
        return self.crew.staffing

    @property
    def chat(self) -> Chat:
        return self.crew.chat

    @property
    def toolbox(self) -> Toolbox:
        return self.crew.toolbox

    @property
    def asker(self) -> Asker:
        return self.crew.asker

    @property
    def direct_calls(self) -> DirectCalls:
        return self.crew.direct_calls

    @property
    def turns(self) -> TurnHandler:
        return self.crew.turns

    @property
    def authority(self) -> Authority:
        return self.crew.authority


@asynccontextmanager
async def open_runtime(settings: CoreSettings, home: Path, services: Services) -> AsyncIterator[Runtime]:
    """It runs no turn until `worker.start_claiming()`."""
    metrics = Metrics()
    watchers = Watchers(plugin_hooks(home), settings.skills.hook_timeout_secs)
    # The lanes bound the number of calls, and no principal's cookies may reach another's request.
    connector = aiohttp.TCPConnector(limit=0)
    async with (
        aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar()) as http,
        AsyncExitStack() as stack,
    ):
        hints = Hints(services.store)
        parts = Parts(settings, home, services, hints, Workspaces(settings.workspace, home, services.store))
        workshop = Workshop(home, http, services.secret_key, metrics)
        cooldowns = await stack.enter_async_context(aclosing(Cooldowns(services.store)))
        build_toolbox = await stack.enter_async_context(open_skills(parts, watchers, metrics))
        approvals = Approvals(services.shards)
        media = MediaStore(services.store, settings.media)
        persona = Persona(Documents(services.store), services.redact)
        await persona.refresh()
        shards, lanes = services.shards, services.lanes
        claims = Claims(shards)
        runner = Runner(shards, claims, services.tokens.principal, settings.lanes, metrics)
        runner.handle(RELAY, Relay(lanes, settings.lanes))
        memory = services.memory
        if memory.vectors.embeddings:
            memory.vectors.embeddings.choose()
        reindexing = sweep.Sweep(services.store, lanes, services.sessions, memory.messages, memory.vectors)
        runner.handle(messages.KIND, memory.messages, timed=False)
        runner.handle(vectors.KIND, memory.vectors, timed=False)
        runner.handle(sweep.KIND, reindexing, timed=False)
        runner.handle(earlier.KIND, earlier.Earlier(services), timed=False)
        worker = Worker(shards, lanes, claims, runner, metrics, settings.lanes)
        feeds = Feeds(shards, lanes, hints)
        quarters = Quarters(
            parts, workshop, cooldowns, build_toolbox, watchers, persona, media, approvals, runner, worker
        )
        crew = quarters.engage(settings)
        _log_choice(settings.choose_provider(), crew.staffing.roster.default)
        resources = Resources(
            families_of(services.sessions, memory, workflows_in(parts).runs),
            crew.toolbox.audit,
            services.redact,
        )

        loops = Tasks()
        loops.keep_running(hints.run)
        loops.keep_running(partial(persona.follow, hints))
        loops.keep_running(partial(worker.mind_leases, hints))
        loops.keep_running(reindexing.start_if_due)
        loops.keep_running(partial(hints.follow, Channel.COOLING, cooldowns.refresh))
        if settings.budget.caps_money:
            loops.keep_running(partial(_warn_of_unpriced, crew.staffing.roster))
        if services.embedded:
            loops.keep_running(partial(_keep_alive, services.embedded, services.store))
        try:
            yield Runtime(
                services,
                metrics,
                hints,
                worker,
                feeds,
                approvals,
                http,
                runner,
                media,
                resources,
                AdminLog(crew.toolbox.audit, services.redact),
                Curator(memory, services.redact),
                quarters,
                crew,
            )
        finally:
            await worker.drain(grace_secs=0)
            await loops.cancel()


@asynccontextmanager
async def open_staffing(
    settings: CoreSettings, home: Path, services: Services, http: aiohttp.ClientSession, metrics: Metrics
) -> AsyncIterator[Staffing]:
    async with aclosing(Cooldowns(services.store)) as cooldowns:
        yield build_staffing(
            settings, services, Workshop(home, http, services.secret_key, metrics), cooldowns
        )


def _log_choice(chosen: ChosenProvider | None, model: Model | None) -> None:
    if chosen and model:
        endpoint = chosen.settings.endpoint if model.preset else None
        log.info("provider_chosen", source=chosen.source, model=model.name, endpoint=endpoint)
    else:
        log.warning("no_provider", fix=HOW_TO_SET_UP)


async def _warn_of_unpriced(roster: Roster) -> None:
    for model in roster:
        if await model.pricing.rates() is None:
            log.error(
                "price_unknown", provider=model.provider_name, fix=PriceUnknown(model.provider_name).detail
            )


async def _keep_alive(embedded: EmbeddedRedis, store: Store) -> None:
    while True:
        await asyncio.sleep(0.5)
        try:
            await store.ping()
        except StoreUnavailable:
            try:
                await asyncio.to_thread(embedded.revive)
            except SetupError as error:
                log.error("embedded_redis_down", cause=error.message)
