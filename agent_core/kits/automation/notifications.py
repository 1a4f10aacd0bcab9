"""Joins notifications to the skills, the lanes and the chat commands."""

from agent_core.automation.notifications import jobs
from agent_core.automation.notifications.courier import Courier
from agent_core.kits.automation.works import Works
from agent_core.kits.parts import Parts
from agent_core.skills.protocol import Kit

NAMES: tuple[str, ...] = ()


def build_kit(parts: Parts) -> Kit:
    return {}


def install(works: Works) -> None:
    works.runner.handle(jobs.KIND, Courier(works.parts.services))
