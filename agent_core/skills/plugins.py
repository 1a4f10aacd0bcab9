"""Finds the skills, hooks and guards among what plugins define."""

from collections.abc import Collection
from pathlib import Path

from agent_core.config.faults import ConfigError, Fault
from agent_core.config.plugins import GUARD_GROUP, announces_guards, load_plugins
from agent_core.skills.function import skill_of
from agent_core.skills.hooks import Hook, hooks_of
from agent_core.skills.protocol import Kit

NO_START = "It may hold a guard, so Laneway does not start without it."
UNANNOUNCED = (
    "If it ever failed to load, the guard {name} would go unnoticed. Write it in this file under "
    f"`@guard(...)`, or name its package in the entry point group {GUARD_GROUP}."
)


def plugin_skills(home: Path, reserved: Collection[str]) -> tuple[Kit, list[Fault]]:
    """The skills, and a fault for each plugin or skill that was left out."""
    values, failures = load_plugins(home)
    skills: Kit = {}
    faults = list(failures)
    for source, value in values:
        found = skill_of(value)
        if found and (found.name in reserved or skills.setdefault(found.name, found) is not found):
            faults.append(Fault(source, f"Another skill is already called {found.name}. Rename this one."))
    return skills, faults


def plugin_hooks(home: Path) -> list[Hook]:
    """Raises ConfigError if a guard may be missing."""
    values, failures = load_plugins(home)
    faults = [
        Fault(each.key, f"{each.message}\n{NO_START}") for each in failures if announces_guards(each.key)
    ]
    sources: dict[Hook, list[str]] = {}
    for source, value in values:
        for hook in hooks_of(value):
            sources.setdefault(hook, []).append(source)
    for hook, where in sources.items():
        if hook.guards and not any(map(announces_guards, where)):
            faults.append(Fault(where[0], UNANNOUNCED.format(name=hook.name)))
    if faults:
        raise ConfigError(*faults)
    return list(sources)
