"""Finds skills in the home's `plugins` folder and in the entry points `laneway.plugins`."""

import importlib.util
import sys
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import redirect_stdout
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from agent_core.config.faults import Fault
from agent_core.skills.function import skill_of
from agent_core.skills.protocol import Skill

GROUP = "laneway.plugins"


def load_plugins(home: Path, reserved: Collection[str]) -> tuple[list[Skill], list[Fault]]:
    """The skills, and a fault for each plugin or skill that was left out."""
    skills: dict[str, Skill] = {}
    faults = []
    for source, load in _sources(home):
        try:
            # Standard output belongs to the command, whose --json promises one value there.
            with redirect_stdout(sys.stderr):
                loaded = load()
        except (Exception, SystemExit) as error:  # noqa: BLE001 - one plugin must not stop the rest
            faults.append(Fault(source, _explain(error, source)))
            continue
        values = vars(loaded).values() if isinstance(loaded, ModuleType) else [loaded]
        for found in filter(None, map(skill_of, values)):
            if found.name in reserved or skills.setdefault(found.name, found) is not found:
                faults.append(
                    Fault(source, f"Another skill is already called {found.name}. Rename this one.")
                )
    return list(skills.values()), faults


def _sources(home: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    for file in sorted((home / "plugins").glob("[!._]*.py")):
        yield str(file), partial(_import_file, file)
    for entry_point in sorted(entry_points(group=GROUP), key=lambda entry_point: entry_point.name):
        yield f"{GROUP}:{entry_point.name}", entry_point.load


def _import_file(file: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"laneway_plugin_{file.stem.replace('.', '_')}", file)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _explain(error: BaseException, source: str) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == source]
    place = f" at line {lines[-1]}" if lines else ""
    return f"It failed to load{place}: {type(error).__name__}: {error}"
