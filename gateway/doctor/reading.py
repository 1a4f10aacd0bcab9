"""Reads as much of the settings as is valid, so that one fault does not hide the other checks."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from agent_core.config.dotted import is_within
from agent_core.config.faults import ConfigError, Fault
from agent_core.config.references import Secrets
from agent_core.text import Json
from gateway.findings import Finding
from gateway.live.fitting import fit_what_can
from gateway.live.in_force import FIX
from gateway.settings import Settings

OF_NAMED_TABLES = ("providers", "hooks", "channels")


@dataclass(frozen=True)
class Reading:
    """`left_out` names the faulty tables, such as "redis" or "providers.main"."""

    settings: Settings
    faults: list[Fault]
    left_out: set[str]
    about_live: list[Finding] = field(default_factory=list)


def read_what_is_valid(written: Json, secrets: Secrets | None) -> Reading:
    """A faulty table goes whole. Without its misspelt base_url, its key would be sent to another server."""
    faults: list[Fault] = []
    left_out: set[str] = set()
    while True:
        try:
            return Reading(Settings.of(written, secrets), faults, left_out)
        except ConfigError as error:
            faults += error.faults
            if not (tables := {found for each in error.faults if (found := _table_of(each.key, written))}):
                raise
            left_out |= {".".join(table) for table in tables}
            written = _without(written, tables)


def with_live(reading: Reading, live: Json, home: Path) -> Reading:
    """As a replica has them. Those of a table that was left out would make half a table."""
    usable = {
        key: it for key, it in live.items() if not any(is_within(key, each) for each in reading.left_out)
    }
    if not usable:
        return reading
    fitted = fit_what_can(reading.settings, usable, reading.settings.stored_secrets, home)
    found = Finding("ok", f"Live settings over it: {len(live)}. `laneway config get` shows them.")
    if fitted.fault:
        found = Finding("fail", f"Some live settings do not fit, and are left out. {fitted.fault}", f"{FIX}.")
    return replace(reading, settings=fitted.settings, about_live=[found])


def _table_of(key: str, written: Json) -> tuple[str, ...] | None:
    for top, table in written.items():
        named = table if top in OF_NAMED_TABLES and isinstance(table, dict) else ()
        for path in (*((top, name) for name in named), (top,)):
            if f"{key}.".startswith(".".join(path) + "."):
                return path
    return None


def _without(written: Json, tables: set[tuple[str, ...]]) -> Json:
    kept = {top: table for top, table in written.items() if (top,) not in tables}
    for top, *name in tables:
        if name and top in kept:
            kept[top] = {key: table for key, table in kept[top].items() if key != name[0]}
    return kept


def failure(message: str, usual_fix: str) -> Finding:
    """Laneway's errors give the cause, and then the fix if they know one."""
    cause, stop, fix = message.partition(". ")
    return Finding("fail", cause + stop.strip(), fix or usual_fix)


def as_finding(fault: Fault) -> Finding:
    return failure(str(fault), "Correct it in the config, or in the variable that sets it.")
