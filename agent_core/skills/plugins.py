"""Finds the skills among what plugins define."""

from collections.abc import Collection
from pathlib import Path

from agent_core.config.faults import Fault
from agent_core.config.plugins import load_plugins
from agent_core.skills.function import skill_of
from agent_core.skills.protocol import Skill


def plugin_skills(home: Path, reserved: Collection[str]) -> tuple[list[Skill], list[Fault]]:
    """The skills, and a fault for each plugin or skill that was left out."""
    values, failures = load_plugins(home)
    skills: dict[str, Skill] = {}
    faults = list(failures)
    for source, value in values:
        found = skill_of(value)
        if found and (found.name in reserved or skills.setdefault(found.name, found) is not found):
            faults.append(Fault(source, f"Another skill is already called {found.name}. Rename this one."))
    return list(skills.values()), faults
