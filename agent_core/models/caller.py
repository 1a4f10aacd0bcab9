"""Gets a step from one model: it goes through the keys, and retries. A call is repeated, never its turn."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

import structlog

from agent_core.models.bill import Bill
from agent_core.models.cooldowns import USUAL_SECS, Cooldowns
from agent_core.models.model import Model, Route
from agent_core.models.refusals import Refusal
from agent_core.models.witness import Witness
from agent_core.providers.failures import MISHAPS
from agent_core.providers.protocol import Failure, ModelRequest, ProviderError
from agent_core.sessions.transcript import ModelStep

FIRST_BACKOFF_SECS = 0.5
MAX_BACKOFF_SECS = 8
# A provider that asks for longer would hold the lane for most of a turn's time.
MAX_OBEYED_WAIT_SECS = 60
# How long a model may go on failing while another has yet to be tried.
PATIENCE_SECS = 5
# Another key would fare no better.
OF_THE_SERVER = (Failure.UNREACHABLE, Failure.RETRY)
PASSING = (*OF_THE_SERVER, Failure.RATE_LIMIT)
# A 429 for a request that is larger than a whole minute's allowance.
OVER_THE_WHOLE_RATE = "request too large"
log = structlog.get_logger()


class Deferred(Exception):
    """The model may yet answer, but another should be asked first."""


@dataclass
class _Tries:
    """For one step. `due` has the keys that have failed, each with the time for its retry."""

    routes: list[Route]
    due: dict[Route, float] = field(default_factory=dict)
    retries: int = 0
    error: ProviderError | None = None


class Caller:
    def __init__(
        self,
        model: Model,
        bill: Bill,
        cooldowns: Cooldowns,
        first_key: int,
        witness: Witness | None = None,
        *,
        is_stand_in: bool = False,
    ) -> None:
        self.model = model
        self.is_last_hope = True
        # Whether its next attempt is made even if it is cooling down.
        self.is_recalled = False
        # For the operator: every failed attempt.
        self.causes: list[str] = []
        self._bill = bill
        self._witness = witness
        self._is_stand_in = is_stand_in
        self._cooldowns = cooldowns
        first_key %= len(model.routes)
        self._routes = model.routes[first_key:] + model.routes[:first_key]
        self._tries = _Tries([*self._routes])

    @property
    def ready_in(self) -> float:
        return min(map(self._cooldowns.secs_left, self._tries.routes))

    async def step(
        self,
        request: ModelRequest,
        on_text: Callable[[str], None] = lambda _: None,
        before_attempt: Callable[[], Awaitable[None]] | None = None,
    ) -> ModelStep:
        """Raises ProviderError, or Deferred unless it is the last hope."""
        tries, self._tries = self._tries, _Tries([*self._routes])
        began = time.monotonic()
        while route := self._next(tries):
            wait = self._wait_for(route, tries)
            is_late = tries.error and time.monotonic() + wait > began + PATIENCE_SECS
            # Retries that each keep a reservation would leave the next model no room.
            is_costly = tries.error and self._bill.has_forfeited
            must_ask, self.is_recalled = self.is_last_hope or self.is_recalled, False
            if not must_ask and (is_late or is_costly or self._cooldowns.of(route)):
                self._tries = tries
                self._give_up(tries, request)
                raise Deferred
            tries.retries += route in tries.due
            if before_attempt:
                await before_attempt()
            if tries.error:
                name, cause = self.model.provider_name, tries.error.detail
                log.warning("model_retry", provider=name, wait_secs=round(wait, 2), cause=cause)
            if wait:
                await asyncio.sleep(wait)
            try:
                return await self._attempt(route, request, on_text)
            except ProviderError as error:
                key = f", key {route.number}" if len(self._routes) > 1 else ""
                self.causes.append(f"{self.model.provider_name}{key}: {error.detail}")
                if error.failure is Failure.BAD_REQUEST and _carries_opaque(request):
                    # A stored reasoning signature may have stopped being valid.
                    request = replace(request, with_opaque=False)
                    tries.due.pop(route, None)
                elif isinstance(error, Refusal) or error.failure not in USUAL_SECS:
                    raise
                else:
                    self._note(tries, route, error, request)
        assert tries.error
        self._give_up(tries, request)
        raise tries.error

    async def _attempt(
        self, route: Route, request: ModelRequest, on_text: Callable[[str], None]
    ) -> ModelStep:
        was_cooling = self._cooldowns.of(route)
        attempt = self._bill.attempt(self.model, route, request, on_text)
        step = await (
            self._witness.watch(attempt, self.model, self._is_stand_in) if self._witness else attempt
        )
        if was_cooling:
            self._cooldowns.end(route)
        return step

    def _next(self, tries: _Tries) -> Route | None:
        may_retry = tries.retries < self.model.settings.max_retries
        left = [route for route in tries.routes if may_retry or route not in tries.due]
        return min(
            left, key=lambda route: (self._cooldowns.secs_left(route), route in tries.due), default=None
        )

    def _wait_for(self, route: Route, tries: _Tries) -> float:
        """A short delay that the provider named is waited out. Any other cool-down is only a guess."""
        wait = max(tries.due.get(route, 0) - time.monotonic(), 0)
        cooldown = self._cooldowns.of(route)
        if cooldown and cooldown.asked and cooldown.secs_left <= MAX_OBEYED_WAIT_SECS:
            # Never sooner, and not all turns at once.
            return max(wait, cooldown.secs_left * random.uniform(1, 1.1))
        return wait

    def _note(self, tries: _Tries, route: Route, error: ProviderError, request: ModelRequest) -> None:
        tries.error = error
        failed = [*tries.routes] if error.failure in OF_THE_SERVER else [route]
        backoff = min(FIRST_BACKOFF_SECS * 2**tries.retries, MAX_BACKOFF_SECS) * random.uniform(0.75, 1)
        wait = backoff if error.wait_secs is None else error.wait_secs
        if error.failure in PASSING and wait <= MAX_OBEYED_WAIT_SECS:
            tries.due |= dict.fromkeys(failed, time.monotonic() + wait)
        else:
            tries.routes = [each for each in tries.routes if each not in failed]
        if error.failure not in OF_THE_SERVER and not _is_its_own(error, request):
            self._cooldowns.begin(failed, error)

    def _give_up(self, tries: _Tries, request: ModelRequest) -> None:
        """One bad answer is no outage, so a server cools down only now."""
        if (error := tries.error) and error.failure in OF_THE_SERVER and not _is_its_own(error, request):
            self._cooldowns.begin(self._routes, error)


def _carries_opaque(request: ModelRequest) -> bool:
    return request.with_opaque and any("opaque" in entry for entry in request.entries)


def _is_its_own(error: ProviderError, request: ModelRequest) -> bool:
    """What one request brings about must not set a model aside for everyone."""
    words = error.detail.lower()
    if "image" in words and any(entry.get("photos") for entry in request.entries):
        return True
    # It has usage if the server saw the answer to its end.
    return bool(error.usage) or any(phrase in words for phrase in (*MISHAPS, OVER_THE_WHOLE_RATE))
