"""Joins notifications to the skills, the lanes and the chat commands."""

from agent_core.automation.notifications import held, skills
from agent_core.automation.notifications.commands import Commands
from agent_core.automation.notifications.courier import Courier
from agent_core.automation.notifications.service import Notifications
from agent_core.chats.notifications import KIND
from agent_core.kits.automation.works import Works
from agent_core.kits.parts import Parts
from agent_core.services import Services
from agent_core.settings import CoreSettings
from agent_core.skills.protocol import Kit
from agent_core.turn.commands import Command

NAMES = skills.NAMES


def notifications_of(services: Services, settings: CoreSettings) -> Notifications:
    return Notifications(
        settings.notifications,
        services.shards,
        services.lanes,
        services.people,
        services.zones,
        services.redact,
    )


def build_kit(parts: Parts) -> Kit:
    notifications = notifications_of(parts.services, parts.settings)
    return skills.notification_skills(notifications, parts.settings.lanes.retention_secs)


def install(works: Works) -> None:
    services = works.parts.services
    notifications = notifications_of(services, works.parts.settings)
    courier = Courier(notifications, services.lanes, services.people, services.redact)
    for kind in (KIND, held.KIND):
        # It waits for nothing but Redis, and no outage may turn a held message into a failure.
        works.runner.handle(kind, courier, timed=False)
    commands = Commands(notifications)
    works.commands.added |= {Command.DND: commands.dnd, Command.TIMEZONE: commands.timezone}
