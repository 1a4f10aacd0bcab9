"""Stores a plan: its secrets in the vault and the rest in the config, or else none of it."""

import itertools
import os
import tempfile
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import uvloop

from agent_core.config.dotted import is_within
from agent_core.config.faults import ConfigError, Fault
from agent_core.config.loading import read_values
from agent_core.config.references import Secrets
from agent_core.errors import LanewayError, SetupError
from agent_core.live.overlay import provider_names
from agent_core.live.stored import StoredSettings
from agent_core.local_model.provider import with_local_provider
from agent_core.services import Services
from agent_core.text import Json
from gateway.channels.configured import configure_channels
from gateway.doctor.store import OpenedStore, open_store
from gateway.onboarding.choices import LOCAL, ModelChoice, Plan, key_variable
from gateway.onboarding.config_file import PROVIDER, ConfigFile
from gateway.settings import Settings

TOKEN_NAME = "telegram_bot_token"
# The log of a first start would bury the questions.
QUIET = {"log.level": "error"}


@dataclass(frozen=True)
class Saved:
    backup: Path | None
    secrets: list[str]


def check_room(file: ConfigFile, home: Path, *, for_local: bool) -> None:
    """Before the first question: raises if no answer could give a config that works."""
    if file.text is not None:
        read_values(Settings, home, file.path, {})
    settings = Settings.of(planned(file, Plan(ModelChoice(LOCAL if for_local else "ollama")), home))
    store = uvloop.run(_look_at_store(settings, home))
    if store.secrets is None:
        raise SetupError(f"{store.findings[-1].detail}\n{store.findings[-1].fix}")
    outranking = [key for key in store.live if is_within(key, f"providers.{PROVIDER}")]
    outranking += ["agent.provider"] * (store.live.get("agent.provider", PROVIDER) != PROVIDER)
    if outranking:
        fix = "Take it back with `laneway config unset`, or change the model with `laneway config set`."
        raise ConfigError(
            *(Fault(key, f"Its live value would outrank what is saved. {fix}") for key in outranking)
        )


async def _look_at_store(settings: Settings, home: Path) -> OpenedStore:
    async with AsyncExitStack() as stack:
        return await open_store(settings, home, stack)


def planned(file: ConfigFile, plan: Plan, home: Path) -> Json:
    """The values that a replica would read once the plan is saved. Raises ConfigError for any fault."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".toml") as draft:
        draft.write(file.with_plan(plan, plan.model.key and "key", TOKEN_NAME))
        draft.flush()
        written = read_values(Settings, home, Path(draft.name), QUIET)
    outranking = ["LANEWAY_LOCAL_MODEL__"]
    outranking += [f"LANEWAY_PROVIDERS__{PROVIDER.upper()}__"] * (plan.model.kind != LOCAL)
    outranking += ["LANEWAY_AGENT__PROVIDER"] * (
        plan.model.kind != LOCAL and os.environ.get("LANEWAY_AGENT__PROVIDER") != PROVIDER
    )
    outranking += ["LANEWAY_CHANNELS__TELEGRAM__BOT_TOKEN"] * bool(plan.telegram)
    if names := [name for name in sorted(os.environ) if name.startswith(tuple(outranking))]:
        fix = "Unset it, in the home's .env too, and run this again."
        raise ConfigError(*(Fault(name, f"It would outrank what is saved. {fix}") for name in names))
    if plan.model.kind == LOCAL:
        written = with_local_provider(written)
    settings = Settings.of(written)
    settings.lineup()
    configure_channels(settings, home)
    return written


async def save(file: ConfigFile, plan: Plan, services: Services) -> Saved:
    stored = await services.vault.values()
    key, token = plan.model.key, plan.telegram.token if plan.telegram else None
    has_others = bool(
        provider_names((await StoredSettings(services.store, services.secret_key).read()).values)
    )
    key_name = key and _name_for(key_variable(plan.model.kind).lower(), key, stored)
    token_name = token and _name_for(TOKEN_NAME, token, stored)
    wanted = {name: value for name, value in ((key_name, key), (token_name, token)) if name and value}
    new = [name for name in wanted if name not in stored]
    try:
        for name in new:
            await services.vault.set(name, wanted[name])
        # With no await in it, Ctrl-C cannot come between the file's change and the return.
        return Saved(
            file.write(file.with_plan(plan, key_name, token_name, has_others=has_others)), list(wanted)
        )
    except BaseException:
        for name in new:
            with suppress(LanewayError):
                await services.vault.remove(name)
        raise


def _name_for(usual: str, value: str, stored: Secrets) -> str:
    """Never one that holds another value, which the earlier config or another replica may need."""
    names = itertools.chain([usual], (f"{usual}_{number}" for number in itertools.count(2)))
    return next(name for name in names if stored.get(name, value) == value)
