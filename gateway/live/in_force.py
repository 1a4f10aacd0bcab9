"""The settings in force in one process: its own file, with the live values over it."""

import asyncio
from collections.abc import Callable
from pathlib import Path

import structlog

from agent_core.config.faults import ConfigError
from agent_core.config.plugins import load_plugins
from agent_core.config.secret_key import KeyReplaced
from agent_core.live.stored import State, StoredSettings
from agent_core.services import Services
from gateway.live.fitting import Fitted, fit, fit_what_can, try_plugins
from gateway.live.listing import Setting, listed
from gateway.settings import Settings

FIX = "`laneway config unset KEY` or `laneway config revert` takes a value back"
log = structlog.get_logger()


class InForce:
    """`version` is the last that fitted, and `fault` says why the one in `state` does not."""

    def __init__(self, base: Settings, home: Path, services: Services) -> None:
        self.base = base
        self.home = home
        self.services = services
        self.stored = StoredSettings(services.store, services.secret_key)
        self.fitted = Fitted(base, {})
        self.state = State()
        self.version = 0
        self.fault: str | None = None
        # A replica's. It may raise as `fit` does, if it has then changed nothing.
        self.adopt: Callable[[Fitted], None] | None = None
        self._has_begun = False
        self._refreshing = asyncio.Lock()
        # Here, since a plugin may need the main thread.
        load_plugins(home)

    @property
    def settings(self) -> Settings:
        return self.fitted.settings

    def listed(self) -> list[Setting]:
        return listed(self.fitted, self.services.redact)

    async def refresh(self) -> None:
        async with self._refreshing:
            state = await self.stored.read()
            if self._has_begun and state.id == self.state.id and not self.fault:
                return
            making = (self.base, state.values, await self.services.vault.values(), self.home)
            try:
                fitted = await asyncio.to_thread(fit, *making)
                try_plugins(fitted.settings, state.values, self.home)
                if self.adopt:
                    self.adopt(fitted)
            except (ConfigError, KeyReplaced) as error:
                fault = self.services.redact(error.message)
                if not self._has_begun:
                    self.fitted = fit_what_can(*making)
                if state.values and (fault, state.id) != (self.fault, self.state.id):
                    log.error("live_settings_do_not_fit", version=state.version, cause=fault, fix=FIX)
                self.fault = fault
            else:
                self.fitted, self.version, self.fault = fitted, state.version, None
                if self.adopt:
                    log.info("live_settings_adopted", version=state.version)
            self.state, self._has_begun = state, True
            channels = (each.settings for each in self.fitted.channels.values())
            sections = [self.settings, *channels]
            self.services.redact.add(secret for section in sections for secret in section.secrets())
