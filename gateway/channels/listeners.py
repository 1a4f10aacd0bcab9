"""Runs each channel's listener on one replica, restarts it with backoff, and reports how it is."""

import asyncio
import random
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import asdict, dataclass
from functools import partial
from typing import Literal

import structlog

from agent_core.errors import LanewayError
from agent_core.lanes.posts import Posts
from agent_core.store.nodes import this_replica
from agent_core.store.store import outlast_outage
from agent_core.telemetry.metrics import Metrics
from gateway.channels.errors import NotSent
from gateway.channels.events import Event
from gateway.channels.intake import Intake
from gateway.channels.line import Line
from gateway.channels.troubles import post_of

SILENCE_SECS = 120
MAX_BACKOFF_SECS = 60
log = structlog.get_logger()


@dataclass
class ListenerState:
    status: Literal["starting", "ok", "down"]
    replica: str | None = None
    restarts: int = 0
    error: str | None = None


async def listener_state(posts: Posts, channel: str) -> ListenerState:
    report = await posts.report(post_of(channel))
    return ListenerState(**report) if report else ListenerState("down", error="No replica is listening.")


class Listener:
    def __init__(self, line: Line, intake: Intake, posts: Posts, metrics: Metrics) -> None:
        self._line = line
        self._intake = intake
        self._posts = posts
        self._restarts = metrics.listener_restarts.labels(line.name)
        self._state = ListenerState("starting", replica=this_replica())

    async def stand_by(self) -> None:
        await self._posts.keep(post_of(self._line.name), self._keep_listening, lambda: asdict(self._state))

    async def _keep_listening(self) -> None:
        log.info("listener_started", channel=self._line.name)
        backoff = 1.0
        try:
            while True:
                began = time.monotonic()
                try:
                    await self._listen()
                except LanewayError as error:
                    if time.monotonic() - began > MAX_BACKOFF_SECS:
                        backoff = 1
                    asked = error.wait_secs if isinstance(error, NotSent) else None
                    wait = max(asked or 0, backoff * random.uniform(0.75, 1))
                    self._note_failure(error.message, wait)
                    backoff = min(2 * backoff, MAX_BACKOFF_SECS)
                    await asyncio.sleep(wait)
        finally:
            self._state.status, self._state.error = "starting", None

    async def _listen(self) -> None:
        async with aclosing(self._line.channel.listen()) as batches:
            events = await self._line.call(anext(batches, None), SILENCE_SECS)
            while events is not None:
                if self._state.status != "ok":
                    log.info("channel_up", channel=self._line.name)
                self._state.status, self._state.error = "ok", None
                store = partial(self._intake.store, self._line, events)
                outcomes = await self._line.call(outlast_outage(store), SILENCE_SECS)
                events = await self._line.call(_next_after(batches, outcomes), SILENCE_SECS)
        raise LanewayError("The listener ended by itself.")

    def _note_failure(self, cause: str, wait_secs: float) -> None:
        self._state.status, self._state.error = "down", cause
        self._state.restarts += 1
        self._restarts.inc()
        log.error("channel_down", channel=self._line.name, cause=cause, retry_secs=round(wait_secs, 1))


async def _next_after(
    batches: AsyncGenerator[Sequence[Event], Sequence[str]], outcomes: Sequence[str]
) -> Sequence[Event] | None:
    try:
        return await batches.asend(outcomes)
    except StopAsyncIteration:
        return None
