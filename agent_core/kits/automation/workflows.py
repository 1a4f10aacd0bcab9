"""Joins workflows to the skills, the lanes and the chat commands."""

from agent_core.kits.automation.works import Works


def install(works: Works) -> None:
    pass
