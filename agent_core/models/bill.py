"""A turn's spending. Each attempt at a model is reserved if a cap applies, and settled after."""

import asyncio
import random
import secrets
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from agent_core.models.accounts import of_turn
from agent_core.models.budget import Budget, Payer
from agent_core.models.ledger import Call, NoRoom
from agent_core.models.model import Model, Route
from agent_core.models.prices import Rates
from agent_core.models.refusals import refusal_for
from agent_core.models.spent import NANOS_A_USD, Spent
from agent_core.providers.protocol import Failure, ModelRequest, ProviderError
from agent_core.sessions.transcript import ModelStep, Usage

FIRST_POLL_SECS = 0.05
MAX_POLL_SECS = 1
# No call has more, and a server's wild figure must not overflow the sums.
MAX_TOKENS = 10**8
# A router answers 200 at once, and sends these in the stream.
TURNED_AWAY = (Failure.RATE_LIMIT, Failure.QUOTA, Failure.AUTH, Failure.UNKNOWN_MODEL)
# What a call that failed is taken to have written beside its text: reasoning, and skills' arguments.
UNSEEN_TOKENS_A_SEC = 100


class Bill:
    def __init__(self, budget: Budget, payer: Payer) -> None:
        self._budget = budget
        self._ledger = budget.ledger
        self._payer = payer
        # By this holder of the turn.
        self.spent = Spent()
        # Whether a call has kept some of its reservation.
        self.has_forfeited = False

    async def in_all(self) -> Spent:
        """With what the turn's earlier holders and its sub-agents spent."""
        await self._ledger.flush()
        return max(self.spent, await self._ledger.total(of_turn(self._payer.turn)))

    async def attempt(
        self, model: Model, route: Route, request: ModelRequest, on_text: Callable[[str], None]
    ) -> ModelStep:
        """Raises ProviderError, which is a Refusal if nothing was sent."""
        model.pricing.prepare()
        at = datetime.now(UTC)
        call = Call(secrets.token_hex(8), model.row, self._budget.accounts(self._payer, model, at.date()))
        if call.caps:
            call, request = await self._reserve(call, model, request, at)
        # So it stands if the turn is stopped, or an adapter crashes.
        used, in_doubt, most_output = Spent(calls=1), True, None
        began, spoken_bytes = time.monotonic(), 0

        def pass_on(text: str) -> None:
            nonlocal spoken_bytes
            spoken_bytes += len(text.encode(errors="replace"))
            on_text(text)

        try:
            step = await model.attempt(route, request, pass_on)
            used = await _priced(model, step.get("usage"), at, step.get("model"))
            in_doubt = not used.tokens
            if used.cost_usd is not None:
                step["cost_usd"] = used.cost_usd
            return step
        except ProviderError as error:
            was_turned_away = error.failure in TURNED_AWAY and not spoken_bytes
            in_doubt = error.may_be_billed and not (error.usage or was_turned_away)
            # Not for a stopped turn: some servers write on, and anyone could then spend past a cap at will.
            most_output = spoken_bytes + int((time.monotonic() - began) * UNSEEN_TOKENS_A_SEC)
            used = await _priced(model, error.usage, at) if error.usage else Spent(calls=int(in_doubt))
            raise
        finally:
            self._enter(call, model, used, most_output, in_doubt=in_doubt)

    async def _reserve(
        self, call: Call, model: Model, request: ModelRequest, at: datetime
    ) -> tuple[Call, ModelRequest]:
        budget = self._budget
        call, bound = await budget.bound(call, model, request, at)
        if not call.caps:
            return call, request
        deadline, pause = time.monotonic() + budget.settings.wait_secs, FIRST_POLL_SECS
        try:
            while isinstance(room := await self._ledger.reserve(call, bound, budget.call_secs), NoRoom):
                is_worth_a_wait = room.why == "busy" and not any(cap.row for cap in room.caps)
                if not is_worth_a_wait or time.monotonic() >= deadline:
                    cap, refusal = refusal_for(room, bound, at.date())
                    budget.metrics.budget_refusals.labels(cap.whose).inc()
                    refusal.cap = cap
                    raise refusal
                await asyncio.sleep(pause * random.uniform(0.5, 1))
                pause = min(pause * 2, MAX_POLL_SECS)
        except asyncio.CancelledError:
            # The hold may have been made.
            self._ledger.settle(call, Spent(), in_doubt=False)
            raise
        bounds_output = any(cap.measure != "calls" for cap in call.caps)
        call = replace(call, bound=bound, output=room)
        return call, replace(request, max_tokens=room) if bounds_output else request

    def _enter(
        self, call: Call, model: Model, used: Spent, most_output: int | None, *, in_doubt: bool
    ) -> None:
        self.has_forfeited |= in_doubt and bool(call.caps)
        if in_doubt and not (call.caps or model.pricing.is_free):
            # No reservation stands for its cost.
            used = used._replace(unpriced_calls=1)
        if used.calls or call.caps:
            self._ledger.settle(call, used, in_doubt=in_doubt, most_output=most_output)
        self.spent = Spent.total([self.spent, used])
        metrics, name = self._budget.metrics, model.provider_name
        metrics.tokens.labels(name, "input").inc(used.input_tokens)
        metrics.tokens.labels(name, "output").inc(used.output_tokens)
        metrics.cached_tokens.labels(name).inc(used.cached_tokens)
        metrics.cost.labels(name).inc(used.nanos / NANOS_A_USD)
        metrics.unpriced_calls.labels(name).inc(used.unpriced_calls)
        metrics.tally.spent(used.nanos, used.unpriced_calls)


async def _priced(model: Model, usage: Usage | None, at: datetime, answered_by: str | None = None) -> Spent:
    reported = usage or Usage(input_tokens=0, output_tokens=0)
    counts = Usage(
        input_tokens=_sane(reported["input_tokens"]),
        output_tokens=_sane(reported["output_tokens"]),
        cached_tokens=_sane(reported.get("cached_tokens", 0)),
        cache_write_tokens=_sane(reported.get("cache_write_tokens", 0)),
    )
    used = Spent(calls=1, **counts)
    rates = await model.pricing.rates(used.input_tokens, at, answered_by)
    if rates and (used.tokens or rates == Rates()):
        return used._replace(nanos=rates.nanos_for(counts))
    return used._replace(unpriced_calls=1)


def _sane(tokens: int) -> int:
    return min(max(tokens, 0), MAX_TOKENS)
