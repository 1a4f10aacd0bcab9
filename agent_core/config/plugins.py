"""Imports the home's `plugins` folder and the entry points `laneway.plugins`."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import cache, partial
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from agent_core.config.faults import Fault

GROUP = "laneway.plugins"
PACKAGE = "laneway_plugins"


@cache
def load_plugins(home: Path) -> tuple[list[tuple[str, object]], list[Fault]]:
    """Each value that a plugin defines with its source, and a fault for each plugin that was left out."""
    values: list[tuple[str, object]] = []
    faults = []
    for source, load in _sources(home / "plugins"):
        try:
            # Standard output belongs to the command, whose --json promises one value there.
            with redirect_stdout(sys.stderr):
                loaded = load()
        except (Exception, SystemExit) as error:  # noqa: BLE001 - one plugin must not stop the rest
            faults.append(Fault(source, _explain(error, source)))
            continue
        defined = vars(loaded).values() if isinstance(loaded, ModuleType) else [loaded]
        values += [(source, value) for value in defined]
    return values, faults


def _sources(folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    # The folder acts as one package, so that its files can import one another.
    package = sys.modules[PACKAGE] = ModuleType(PACKAGE)
    package.__path__ = [str(folder)]
    for file in sorted([*folder.glob("[!._]*.py"), *folder.glob("[!._]*/__init__.py")]):
        name = file.relative_to(folder).parts[0].removesuffix(".py")
        yield str(file), partial(import_module, f"{PACKAGE}.{name}")
    for entry_point in sorted(entry_points(group=GROUP), key=lambda entry_point: entry_point.name):
        yield f"{GROUP}:{entry_point.name}", entry_point.load


def _explain(error: BaseException, source: str) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == source]
    place = f" at line {lines[-1]}" if lines else ""
    fix = ""
    if isinstance(error, ModuleNotFoundError):
        fix = (
            f". Install it with `{sys.executable} -m pip`, "
            "or for a file beside this one write `from .name import`."
        )
    return f"It failed to load{place}: {type(error).__name__}: {error}{fix}"
