"""Joins goals to the lanes and the chat commands."""

from agent_core.approvals.requests import Approvals
from agent_core.automation.goals.commands import GoalCommand
from agent_core.automation.goals.goals import KIND, Goals
from agent_core.automation.goals.handler import GoalHandler
from agent_core.automation.goals.staff import Staff
from agent_core.kits.automation.works import Works
from agent_core.services import Services
from agent_core.settings import CoreSettings
from agent_core.turn.commands import Command


def goals_of(services: Services, settings: CoreSettings) -> Goals:
    return Goals(
        services.shards,
        services.lanes,
        services.ledger,
        services.redact,
        settings.goals,
        settings.autonomy.approval_timeout_secs,
        settings.all_agents().default.profile.pool,
    )


def install(works: Works) -> None:
    services, settings = works.parts.services, works.parts.settings
    goals = goals_of(services, settings)
    staff = Staff(
        services.tokens.principal,
        works.authority,
        settings.all_agents().default,
        works.staffing,
        works.toolbox,
        works.asker,
        works.persona,
        services.redact,
        settings.agent,
        settings.goals,
    )
    handler = GoalHandler(goals, staff, services.lanes, Approvals(services.shards), works.watchers)
    works.runner.handle(KIND, handler, timed=False)
    works.commands.added[Command.GOAL] = GoalCommand(goals)
