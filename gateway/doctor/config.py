"""The faults that settings can have though each value is valid. `laneway config check` lists them too."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from agent_core.config.faults import ConfigError, Fault
from agent_core.config.secret_key import read_secret_key
from agent_core.kits import remotes, web, workspace
from agent_core.memory.embedding.choice import choose_embedder
from agent_core.memory.settings import NONE
from agent_core.providers.kinds import plugged_in_provider
from agent_core.safety.redaction import Redactor
from agent_core.skills.plugins import plugin_hooks
from gateway.channels.configured import configure_channels
from gateway.live.fitting import price_faults, skill_faults
from gateway.settings import Settings


def find_faults(settings: Settings, home: Path, *, tries_sandbox: bool = True) -> list[Fault]:
    """Blocks. It loads the plugins and tries the sandbox, and touches neither Redis nor a model."""
    faults: list[Fault] = []
    steps: list[Callable[[], object]] = [
        settings.check_bind,
        settings.all_agents,
        settings.lineup,
        lambda: _check_prices(settings, home),
        lambda: read_secret_key(home),
        lambda: configure_channels(settings, home),
        lambda: plugin_hooks(home),
        lambda: (
            settings.memory.embedder == NONE
            or choose_embedder(settings.memory, home, settings.all_providers())
        ),
        *(partial(plugged_in_provider, *each, home) for each in settings.providers.items()),
    ]
    for step in steps:
        try:
            step()
        except ConfigError as error:
            faults += error.faults
    faults += workspace.check(settings, home) if tries_sandbox else []
    faults += [*web.check(settings, home), *remotes.check(settings)]
    stopping = {fault.key for fault in faults}
    faults += [fault for fault in skill_faults(settings, home) if fault.key not in stopping]
    redact = Redactor(settings.secrets())
    return [Fault(fault.key, redact(fault.message)) for fault in dict.fromkeys(faults)]


def _check_prices(settings: Settings, home: Path) -> None:
    if faults := asyncio.run(price_faults(settings, home)):
        raise ConfigError(*faults)
