"""Imports the home's `plugins` folder, and the entry points `laneway.plugins` and `laneway.guards`."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from functools import cache, partial
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from agent_core.config.faults import ConfigError, Fault

GROUP = "laneway.plugins"
GUARD_GROUP = "laneway.guards"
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


def plugin_classes(home: Path, base: type) -> Iterator[tuple[str, type[Any]]]:
    """The subclasses of `base` that name a `kind` of their own, each with its source."""
    for source, value in load_plugins(home)[0]:
        if inspect.isclass(value) and base in value.__mro__[1:] and "kind" in vars(value):
            yield source, value


def plugin_kinds(home: Path, base: type) -> dict[str, type[Any]]:
    return {found.kind: found for _, found in plugin_classes(home, base)}


def plugin_kind(home: Path, base: type, kind: str, key: str, built_in: Iterable[str]) -> type[Any]:
    """The class for a `kind` that the setting `key` names, and that is not built in."""
    kinds = plugin_kinds(home, base)
    if kind not in kinds:
        fix = f"Set it to one of: {', '.join([*built_in, *kinds])}."
        raise ConfigError(Fault(key, f"No kind is called {kind}, here or in a plugin that loads. {fix}"))
    return kinds[kind]


def _sources(folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    # The folder acts as one package, so that its files can import one another.
    package = sys.modules[PACKAGE] = ModuleType(PACKAGE)
    package.__path__ = [str(folder)]
    for file in sorted([*folder.glob("[!._]*.py"), *folder.glob("[!._]*/__init__.py")]):
        name = file.relative_to(folder).parts[0].removesuffix(".py")
        yield str(file), partial(import_module, f"{PACKAGE}.{name}")
    installed = entry_points()
    for group in (GROUP, GUARD_GROUP):
        for entry_point in sorted(installed.select(group=group), key=lambda entry_point: entry_point.name):
            yield f"{group}:{entry_point.name}", entry_point.load


def _explain(error: BaseException, source: str) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == source]
    place = f" at line {lines[-1]}" if lines else ""
    fix = ""
    if isinstance(error, ModuleNotFoundError) and str(error.name).startswith(f"{PACKAGE}."):
        fix = f". The plugins folder has no {str(error.name).partition('.')[2].replace('.', '/')}.py."
    elif isinstance(error, ModuleNotFoundError):
        fix = (
            f". Install it with `{sys.executable} -m pip`, "
            "or for a file beside this one write `from .name import`."
        )
    return f"It failed to load{place}: {type(error).__name__}: {error}{fix}"
