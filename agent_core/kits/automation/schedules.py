"""Joins schedules to the skills, the lanes and the chat commands."""

from agent_core.kits.automation.works import Works
from agent_core.kits.parts import Parts
from agent_core.skills.protocol import Kit

NAMES: tuple[str, ...] = ()


def build_kit(parts: Parts) -> Kit:
    return {}


def install(works: Works) -> None:
    pass
