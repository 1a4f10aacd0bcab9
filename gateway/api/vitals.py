"""The replica's last known state, kept fresh in the background so that /health never waits on Redis."""

import asyncio
import time
from collections.abc import Iterable

import structlog

from agent_core.errors import StoreUnavailable
from agent_core.services import Services
from agent_core.telemetry.metrics import Metrics
from gateway.channels.listeners import ListenerState, listener_state

log = structlog.get_logger()


class Vitals:
    def __init__(self, services: Services, metrics: Metrics, channels: Iterable[str]) -> None:
        self.started = time.monotonic()
        self.paired = False
        self.redis_up = True
        self.draining = False
        self.channels = {name: ListenerState("starting") for name in channels}
        self._services = services
        self._channel_up = metrics.channel_up
        metrics.redis_up.set_function(lambda: self.redis_up)

    async def refresh(self) -> None:
        try:
            await self._services.store.probe()
            self.paired = await self._services.tokens.any_exist()
            for name in self.channels:
                self.channels[name] = state = await listener_state(self._services.posts, name)
                self._channel_up.labels(name).set(state.status == "ok")
        except StoreUnavailable as error:
            if self.redis_up:
                log.error("redis_away", cause=repr(error.__cause__))
            self.redis_up = False
        else:
            if not self.redis_up:
                log.info("redis_back")
            self.redis_up = True

    async def keep_fresh(self) -> None:
        while True:
            await asyncio.sleep(1)
            await self.refresh()
