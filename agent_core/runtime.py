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
from agent_core.errors import SetupError, StoreUnavailable
from agent_core.kits.assembly import open_toolbox
from agent_core.kits.automation import assembly as automation
from agent_core.kits.automation.workflow_triggers import workflows_in
from agent_core.kits.automation.works import Works
from agent_core.kits.parts import Parts
from agent_core.knowledge.curating import Curator
from agent_core.lanes.claims import Claims
from agent_core.lanes.feed import Feeds
from agent_core.lanes.relay import Relay
from agent_core.lanes.runner import Runner
from agent_core.lanes.settings import DAY_SECS
from agent_core.lanes.specs import RELAY
from agent_core.lanes.worker import Worker
from agent_core.media.store import MediaStore
from agent_core.memory import messages, sweep, vectors
from agent_core.models.budget import Budget
from agent_core.models.chain import Chain
from agent_core.models.choices import Choices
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
from agent_core.skills import direct
from agent_core.skills.admin_log import AdminLog
from agent_core.skills.plugins import plugin_hooks
from agent_core.skills.toolbox import Toolbox
from agent_core.skills.watchers import Watchers
from agent_core.spawning import turns as sub_turns
from agent_core.store.embedded import EmbeddedRedis
from agent_core.store.hints import Hints
from agent_core.store.keys import Channel
from agent_core.store.store import Store
from agent_core.tasks import Tasks
from agent_core.telemetry.metrics import Metrics
from agent_core.turn import chat, titling
from agent_core.turn.accounts import Accounts
from agent_core.turn.facts import FactKeeper
from agent_core.turn.handler import TurnHandler
from agent_core.turn.memory_commands import MemoryCommands
from agent_core.turn.model_commands import ModelCommands
from agent_core.turn.queued_commands import QueuedCommands
from agent_core.turn.remembering import Remembering
from agent_core.turn.routing import Router
from agent_core.turn.session_commands import SessionCommands
from agent_core.turn.staffing import Staffing
from agent_core.turn.summaries import Summariser
from agent_core.workspace.workspaces import Workspaces

log = structlog.get_logger()


@dataclass(frozen=True)
class Runtime:
    services: Services
    metrics: Metrics
    hints: Hints
    worker: Worker
    feeds: Feeds
    model: Model | None
    chat: chat.Chat
    toolbox: Toolbox
    asker: Asker
    approvals: Approvals
    direct_calls: direct.DirectCalls
    http: aiohttp.ClientSession
    runner: Runner
    turns: TurnHandler
    media: MediaStore
    resources: Resources
    settings: CoreSettings
    authority: Authority
    admin_log: AdminLog
    curator: Curator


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
        staffing = await stack.enter_async_context(open_staffing(settings, home, services, http, metrics))
        model = staffing.roster.default
        _log_choice(settings.choose_provider(), model)
        toolbox = await stack.enter_async_context(
            open_toolbox(parts, watchers, metrics, model.window if model else None)
        )
        asker = Asker(services.shards, settings.autonomy.approval_timeout_secs, services.redact)
        approvals = Approvals(services.shards)
        media = MediaStore(services.store, settings.media)
        titles = titling.Titling(services.sessions, staffing)
        persona = Persona(Documents(services.store), services.redact)
        await persona.refresh()
        router = Router(settings.all_agents(), settings.routing, services.redact)
        models = ModelCommands(staffing, router.agents.default)
        commands = QueuedCommands(
            Accounts(services.people, services.strangers),
            SessionCommands(services.sessions),
            MemoryCommands(services.memory, services.sessions),
            models,
        )
        turns = TurnHandler(
            staffing,
            router,
            toolbox,
            asker,
            watchers,
            settings.agent,
            settings.sessions,
            media,
            commands,
            partial(_build_summariser, settings, services),
            Remembering(services.memory, titles, services.redact),
            persona,
            services.redact,
        )
        shards, lanes = services.shards, services.lanes
        claims = Claims(shards)
        runner = Runner(shards, claims, services.tokens.principal, settings.lanes, metrics)
        runner.handle(chat.KIND, turns)
        runner.handle(sub_turns.KIND, sub_turns.SubTurns(turns))
        runner.handle(direct.KIND, direct.SkillCallHandler(toolbox, asker, services.store))
        runner.handle(RELAY, Relay(lanes, settings.lanes))
        memory = services.memory
        if memory.vectors.embeddings:
            memory.vectors.embeddings.choose()
        reindexing = sweep.Sweep(services.store, lanes, services.sessions, memory.messages, memory.vectors)
        runner.handle(messages.KIND, memory.messages, timed=False)
        runner.handle(vectors.KIND, memory.vectors, timed=False)
        runner.handle(titling.KIND, titles)
        runner.handle(sweep.KIND, reindexing, timed=False)
        worker = Worker(shards, lanes, claims, runner, metrics, settings.lanes)
        feeds = Feeds(shards, lanes, hints)
        direct_calls = direct.DirectCalls(
            toolbox, worker, lanes, services.store, settings.autonomy.approval_timeout_secs
        )
        resources = Resources(
            families_of(services.sessions, memory, workflows_in(parts).runs),
            toolbox.audit,
            services.redact,
        )

        loops, authority = Tasks(), Authority(turns)
        automation.install(
            Works(
                parts,
                runner,
                authority,
                turns,
                commands,
                toolbox,
                asker,
                staffing,
                metrics,
                loops,
                watchers,
                persona,
            )
        )
        loops.keep_running(hints.run)
        loops.keep_running(partial(persona.follow, hints))
        loops.keep_running(partial(worker.mind_leases, hints))
        loops.keep_running(reindexing.start_if_due)
        loops.keep_running(partial(hints.follow, Channel.COOLING, staffing.roster.cooldowns.refresh))
        if settings.budget.caps_money:
            loops.keep_running(partial(_warn_of_unpriced, staffing.roster))
        if services.embedded:
            loops.keep_running(partial(_keep_alive, services.embedded, services.store))
        try:
            yield Runtime(
                services,
                metrics,
                hints,
                worker,
                feeds,
                model,
                chat.Chat(worker, lanes, approvals, models, router),
                toolbox,
                asker,
                approvals,
                direct_calls,
                http,
                runner,
                turns,
                media,
                resources,
                settings,
                authority,
                AdminLog(toolbox.audit, services.redact),
                Curator(memory, services.redact),
            )
        finally:
            await worker.drain(grace_secs=0)
            await loops.cancel()


@asynccontextmanager
async def open_staffing(
    settings: CoreSettings, home: Path, services: Services, http: aiohttp.ClientSession, metrics: Metrics
) -> AsyncIterator[Staffing]:
    lineup, budget = settings.lineup(), settings.budget
    services.redact.add([secret for each in lineup.providers.values() for secret in each.secrets()])
    async with aclosing(Cooldowns(services.store)) as cooldowns:
        yield Staffing(
            Roster(lineup, Workshop(home, http, services.secret_key, metrics), cooldowns),
            Budget(
                budget,
                services.ledger,
                metrics,
                call_secs=settings.lanes.turn_timeout_secs,
                turn_secs=DAY_SECS + settings.autonomy.approval_timeout_secs,
                session_secs=(settings.sessions.retention_days or budget.retention_days) * DAY_SECS,
            ),
            Choices(services.shards, lineup, settings.roles.member.models),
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


def _build_summariser(settings: CoreSettings, services: Services, chain: Chain) -> Summariser:
    autonomy = settings.autonomy
    # Where the agent may not save a note unasked, neither may a compaction.
    saves_notes = autonomy.level != "readonly" and "memory_store" not in autonomy.always_ask
    return Summariser(
        chain,
        # Two models that stall must still leave the turn time to answer.
        settings.lanes.turn_timeout_secs / 3,
        FactKeeper(services.memory.notes, services.sessions.directory) if saves_notes else None,
        services.redact,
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
