"""Every kind of background work."""

from collections.abc import Container

from agent_core.automation import errands
from agent_core.kits.automation import (
    goals,
    notifications,
    pulse,
    reflection,
    schedules,
    workflow_triggers,
    workflows,
)
from agent_core.kits.automation.works import Works
from agent_core.kits.parts import Parts
from agent_core.skills.protocol import Kit

# Every role has their skills.
FOR_ALL = (schedules, notifications)
NAMES = tuple(name for family in FOR_ALL for name in family.NAMES)


def kit_for_all(parts: Parts, taken: Container[str]) -> Kit:
    """A plugin's skill keeps a name that it has `taken`."""
    kits = (family.build_kit(parts) for family in FOR_ALL)
    return {name: skill for kit in kits for name, skill in kit.items() if name not in taken}


def install(works: Works) -> None:
    works.runner.handle(errands.KIND, errands.Errands(works.turns, works.authority))
    for family in (notifications, schedules, workflows, workflow_triggers, goals, pulse, reflection):
        family.install(works)
