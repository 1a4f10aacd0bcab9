"""All that follows from the live settings. A change makes a new crew, and a running job keeps its own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from agent_core.approvals.asking import Asker
from agent_core.approvals.requests import Approvals
from agent_core.automation.authority import Authority
from agent_core.kits.automation import assembly as automation
from agent_core.kits.automation.works import Works
from agent_core.kits.parts import Parts
from agent_core.lanes.runner import Runner
from agent_core.lanes.settings import DAY_SECS
from agent_core.lanes.worker import Worker
from agent_core.media.store import MediaStore
from agent_core.models.budget import Budget
from agent_core.models.chain import Chain
from agent_core.models.choices import Choices
from agent_core.models.cooldowns import Cooldowns
from agent_core.models.model import Workshop
from agent_core.models.roster import Roster
from agent_core.persona.prompt import Persona
from agent_core.providers.window import Window
from agent_core.services import Services
from agent_core.settings import CoreSettings
from agent_core.skills import direct
from agent_core.skills.toolbox import Toolbox
from agent_core.skills.watchers import Watchers
from agent_core.spawning import turns as sub_turns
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


@dataclass(frozen=True)
class Crew:
    settings: CoreSettings
    staffing: Staffing
    toolbox: Toolbox
    asker: Asker
    turns: TurnHandler
    authority: Authority
    chat: chat.Chat
    direct_calls: direct.DirectCalls


@dataclass(frozen=True)
class Quarters:
    """What outlasts a crew: whatever holds a connection, a process or a job."""

    parts: Parts
    workshop: Workshop
    cooldowns: Cooldowns
    build_toolbox: Callable[[CoreSettings, Window | None], Toolbox]
    watchers: Watchers
    persona: Persona
    media: MediaStore
    approvals: Approvals
    runner: Runner
    worker: Worker

    def engage(self, settings: CoreSettings, earlier: Crew | None = None) -> Crew:
        """Jobs go to the new crew from now on. If the settings are at fault, nothing has changed."""
        services, runner = self.parts.services, self.runner
        router = Router(settings.all_agents(), settings.routing, services.redact)
        roster = earlier.staffing.roster if earlier else None
        staffing = build_staffing(settings, services, self.workshop, self.cooldowns, roster)
        model = staffing.roster.default
        toolbox = self.build_toolbox(settings, model.window if model else None)
        approval_secs = settings.autonomy.approval_timeout_secs
        asker = Asker(services.shards, approval_secs, services.redact)
        titles = titling.Titling(services.sessions, staffing)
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
            self.watchers,
            settings.agent,
            settings.sessions,
            self.media,
            commands,
            partial(_build_summariser, settings, services),
            Remembering(services.memory, titles, services.redact),
            self.persona,
            services.redact,
        )
        authority = Authority(turns)
        services.shards.adopt(settings.lanes)
        runner.handle(chat.KIND, turns)
        runner.handle(sub_turns.KIND, sub_turns.SubTurns(turns))
        runner.handle(direct.KIND, direct.SkillCallHandler(toolbox, asker, services.store))
        runner.handle(titling.KIND, titles)
        automation.install(
            Works(
                replace(self.parts, settings=settings),
                runner,
                authority,
                turns,
                commands,
                toolbox,
                asker,
                staffing,
                self.workshop.metrics,
                self.watchers,
                self.persona,
            )
        )
        return Crew(
            settings,
            staffing,
            toolbox,
            asker,
            turns,
            authority,
            chat.Chat(self.worker, services.lanes, self.approvals, models, router),
            direct.DirectCalls(toolbox, self.worker, services.lanes, services.store, approval_secs),
        )


def build_staffing(
    settings: CoreSettings,
    services: Services,
    workshop: Workshop,
    cooldowns: Cooldowns,
    earlier: Roster | None = None,
) -> Staffing:
    lineup, budget = settings.lineup(), settings.budget
    services.redact.add([secret for each in lineup.providers.values() for secret in each.secrets()])
    return Staffing(
        Roster(lineup, workshop, cooldowns, earlier or ()),
        Budget(
            budget,
            services.ledger,
            workshop.metrics,
            call_secs=settings.lanes.turn_timeout_secs,
            turn_secs=DAY_SECS + settings.autonomy.approval_timeout_secs,
            session_secs=(settings.sessions.retention_days or budget.retention_days) * DAY_SECS,
        ),
        Choices(services.shards, lineup, settings.roles.member.models),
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
