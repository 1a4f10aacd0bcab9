"""Joins the pulse to the schedules and the chat commands."""

from agent_core.automation.pulse.beat import Beat
from agent_core.automation.pulse.command import PulseCommand
from agent_core.automation.pulse.pulse import PULSE, Pulse
from agent_core.automation.pulse.told import Told
from agent_core.kits.automation.schedules import offer, schedules_of
from agent_core.kits.automation.works import Works
from agent_core.persona.documents import Documents
from agent_core.services import Services
from agent_core.settings import CoreSettings
from agent_core.turn.commands import Command


def pulse_of(services: Services, settings: CoreSettings) -> Pulse:
    told = Told(services.store, settings.pulse.repeat_secs)
    return Pulse(schedules_of(services, settings), Documents(services.store), told)


def install(works: Works) -> None:
    services, settings = works.parts.services, works.parts.settings
    pulse = pulse_of(services, settings)
    offer(works, PULSE, Beat(pulse, services.zones, settings.pulse, services.redact))
    works.commands.added[Command.PULSE] = PulseCommand(pulse)
