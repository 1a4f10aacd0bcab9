"""Lays the live values over those of the file, the variables and the flags."""

from copy import deepcopy

from pydantic import SecretStr

from agent_core.config.dotted import split_key
from agent_core.config.faults import ConfigError, Fault
from agent_core.providers.environment import provider_from_environment
from agent_core.text import Json


def laid_over(written: Json, live: Json) -> Json:
    if not live:
        return written
    values = deepcopy(written)
    if not written.get("providers"):
        values["providers"] = {
            name: table for name, table in providers_beneath(written).items() if _stays(name, live)
        }
    for key, value in live.items():
        *tables, last = split_key(key)
        table = values
        for name in tables:
            if not isinstance(table := table.setdefault(name, {}), dict):
                raise ConfigError(Fault(key, "Unknown key. Another release may have stored it."))
        table[last] = value
    return values


def providers_beneath(written: Json) -> dict[str, Json]:
    """The file's tables, or else one for the provider that a variable such as OPENAI_API_KEY sets up."""
    if written.get("providers") or not (chosen := provider_from_environment()):
        return dict(written.get("providers", {}))
    given = {key: getattr(chosen.settings, key) for key in chosen.settings.model_fields_set}
    table = {
        key: it.get_secret_value() if isinstance(it, SecretStr) else str(it) for key, it in given.items()
    }
    return {chosen.name: table}


def provider_names(live: Json) -> set[str]:
    return {path[1] for path in map(split_key, live) if path[0] == "providers"}


def _stays(name: str, live: Json) -> bool:
    """A variable's provider gives way to one that was set up live, unless it has a part beside that."""
    names = provider_names(live)
    if name in names or live.get("agent.provider"):
        return True
    if not names:
        return bool(live.get("agent.fallback"))
    return all(live.get(f"providers.{each}.tier") == "light" for each in names)
