"""Whether live values make a whole, working configuration with this machine's file."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from agent_core.config.dotted import is_within, split_key
from agent_core.config.faults import ConfigError, Fault
from agent_core.config.references import Secrets
from agent_core.kits.assembly import find_plugin_skills, refuse_unasked
from agent_core.live.overlay import provider_names
from agent_core.live.stored import secrets_named
from agent_core.models.model import unpriced
from agent_core.providers.kinds import plugged_in_provider
from agent_core.text import Json
from gateway.channels.configured import Configured, configure_channels
from gateway.live.keys import is_live
from gateway.settings import Settings

NAMED_TABLES = ("providers", "agents", "channels", "hooks")


@dataclass(frozen=True)
class Fitted:
    settings: Settings
    channels: dict[str, Configured]
    # Why some live values were left out.
    fault: str | None = None


def fit(base: Settings, live: Json, secrets: Secrets | None, home: Path) -> Fitted:
    """The checks of a start. Raises ConfigError."""
    if faults := [fault for key in live if (fault := _out_of_place(key, base))]:
        raise ConfigError(*faults)
    if secrets is not None:
        # What only the file names stays as it was at the start: a channel has registered with it.
        named = secrets_named(live.values())
        started_with = (base.stored_secrets or {}).items()
        secrets = {**secrets, **{name: value for name, value in started_with if name not in named}}
    settings = base.with_live(live, secrets)
    settings.lineup()
    settings.all_agents()
    for name, provider in settings.providers.items():
        plugged_in_provider(name, provider, home)
    if "autonomy.always_ask" in live:
        refuse_unasked(skill_faults(settings, home), home)
    return Fitted(settings, configure_channels(settings, home))


def fit_what_can(base: Settings, live: Json, secrets: Secrets | None, home: Path) -> Fitted:
    """Leaves out the tables that are at fault, so that one bad provider does not lift a budget."""
    why = None
    while live:
        try:
            fitted = fit(base, live, secrets, home)
            if secrets is not None:
                try_plugins(fitted.settings, live, home)
            return replace(fitted, fault=why)
        except ConfigError as error:
            why = why or error.message
            tables = {_table_of(fault.key) for fault in error.faults}
            # A check of two keys together blames their whole table.
            rest = {key: it for key, it in live.items() if not tables & {_table_of(key), split_key(key)[:1]}}
            if rest == live:
                # The fault is in the file's own key, which names a model that a live value has changed.
                rest = {key: value for key, value in live.items() if not is_within(key, "providers")}
            live = {} if rest == live else rest
    with suppress(ConfigError):
        return replace(fit(base, {}, secrets, home), fault=why)
    return Fitted(base, {}, why)


def try_plugins(settings: Settings, live: Json, home: Path) -> None:
    """A plugin's provider may refuse its settings only as it is built."""
    for name in provider_names(live):
        if plugged_in := plugged_in_provider(name, settings.providers[name], home):
            try:
                plugged_in(settings.providers[name].for_each_key()[0])
            except Exception as error:  # noqa: BLE001 - the replica must outlive any live value
                cause = f"Its plugin failed: {type(error).__name__}: {error}"
                raise ConfigError(Fault(f"providers.{name}", cause)) from None


def skill_faults(settings: Settings, home: Path) -> list[Fault]:
    listed = {f"hooks.{name}.skills": hook.skills for name, hook in settings.hooks.items()}
    listed |= {f"agents.{name}.skills": agent.skills or [] for name, agent in settings.agents.items()}
    return find_plugin_skills(settings, home, listed)[1]


async def price_faults(settings: Settings, home: Path) -> list[Fault]:
    providers = settings.all_providers() if settings.budget.caps_money else {}
    return await unpriced(
        {name: it for name, it in providers.items() if name != settings.memory.embedder}, home
    )


async def doubts(settings: Settings, home: Path) -> list[Fault]:
    """What `laneway config check` reports, though a replica starts with it."""
    return [*await asyncio.to_thread(skill_faults, settings, home), *await price_faults(settings, home)]


def restart_reason(key: str, base: Settings) -> str | None:
    """Why a key cannot be live here. The embedder and the sandboxes are set up once."""
    if not is_live(key):
        return "It takes a restart"
    match split_key(key):
        case ("providers", name, "kind" | "base_url" | "api_key" | "api_keys") if (
            name == base.memory.embedder
        ):
            return "This provider is also memory.embedder, so it takes a restart"
        case ("agents", name, "pool") if name in base.agents and base.agents[name].sandbox:
            return "This agent has a sandbox of its own, so it takes a restart"
        case ("channels" | "hooks" as table, name, _) if name not in getattr(base, table):
            known = ", ".join(getattr(base, table)) or "none"
            return f"The config has no [{table}.{name}], and adding one takes a restart (it has: {known})"
    return None


def _out_of_place(key: str, base: Settings) -> Fault | None:
    reason = restart_reason(key, base)
    return Fault(key, f"{reason}. Set it in config.toml, and restart the replicas.") if reason else None


def _table_of(key: str) -> tuple[str, ...]:
    """A provider goes whole, or its address would meet the file's key."""
    path = split_key(key)
    return path[:2] if path and path[0] in (*NAMED_TABLES, "agent", "autonomy") else path[:1]
