"""The replica's last known state, kept fresh in the background so that /health never waits on Redis."""

import asyncio
import time

import structlog

from agent_core.errors import StoreUnavailable
from agent_core.identity.tokens import Tokens
from agent_core.telemetry.metrics import Metrics

log = structlog.get_logger()


class Vitals:
    def __init__(self, tokens: Tokens, metrics: Metrics) -> None:
        self.started = time.monotonic()
        self.paired = False
        self.redis_up = True
        self.draining = False
        self._tokens = tokens
        metrics.redis_up.set_function(lambda: self.redis_up)

    async def refresh(self) -> None:
        try:
            self.paired = await self._tokens.any_exist()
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
