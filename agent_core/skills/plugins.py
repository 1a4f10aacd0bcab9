"""Finds the skills, hooks and guards among what plugins define."""

import fnmatch
import os
import re
import sys
from collections.abc import Collection, Iterator
from importlib.metadata import entry_points
from pathlib import Path

from agent_core.config.faults import ConfigError, Fault
from agent_core.config.plugins import GUARD_GROUP, load_plugins
from agent_core.skills.function import skill_of
from agent_core.skills.hooks import DECLARED, Hook
from agent_core.skills.protocol import Kit

GUARD_LINE = re.compile(rb"(?:^|[\r\n])[ \t]*@(?:agent_core\.)?guard\b")
NOT_IMPORTED = (
    "It has a guard, but no plugin that loads imports it. Import it, or put it in the plugins folder itself "
    "under a name that does not start with _."
)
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
    """Raises ConfigError if a guard may be missing, or could go missing unnoticed."""
    failures = load_plugins(home)[1]
    # A module that fails halfway leaves sys.modules.
    hooks = [hook for hook in DECLARED if hook.module in sys.modules]
    guards = {Path(sys.modules[hook.module].__file__ or ""): hook for hook in hooks if hook.guards}
    expected = set(filter(_announces_guards, _source_files(home / "plugins")))
    packages = {point.module.partition(".")[0] for point in entry_points(group=GUARD_GROUP)}

    faults = []
    for failure in failures:
        source = Path(failure.key)
        part = source.parent if source.name == "__init__.py" else source
        lost = {file for file in expected if file.is_relative_to(part)}
        if lost or failure.key.startswith(GUARD_GROUP):
            faults.append(Fault(failure.key, f"{failure.message}\n{NO_START}"))
            expected -= lost
            guards = {file: guard for file, guard in guards.items() if file not in lost}
    faults += [Fault(str(file), NOT_IMPORTED) for file in sorted(expected - guards.keys())]
    for file, guard in guards.items():
        if file not in expected and guard.module.partition(".")[0] not in packages:
            faults.append(Fault(str(file), UNANNOUNCED.format(name=guard.name)))
    if faults:
        raise ConfigError(*faults)
    return hooks


def _source_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in fnmatch.filter(names, "[!.]*.py"))


def _announces_guards(file: Path) -> bool:
    """Told without importing it, since it is a file that cannot be imported of which we must know."""
    try:
        # Without its zeros, a file that fails for being UTF-16 is seen through too.
        return bool(GUARD_LINE.search(file.read_bytes().replace(b"\0", b"")))
    except OSError:
        return True
