"""Models in the order in which they are asked, for one turn."""

import math
import zlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import structlog

from agent_core.models.bill import Bill
from agent_core.models.caller import Caller, Deferred
from agent_core.models.cooldowns import Cooldowns
from agent_core.models.model import Model
from agent_core.models.refusals import OwnWords, Refusal
from agent_core.models.witness import Witness
from agent_core.providers.protocol import Failure, ModelRequest, ProviderError
from agent_core.sessions.transcript import ModelStep
from agent_core.telemetry.metrics import Metrics

T = TypeVar("T")
NONE_ANSWERED = "None of the models could answer just now."
log = structlog.get_logger()


@dataclass(frozen=True)
class Chain:
    """Conversations are spread over a model's keys. Each keeps to its own, where its prompt is cached."""

    models: Sequence[Model]
    bill: Bill
    cooldowns: Cooldowns
    metrics: Metrics
    conversation: str
    witness: Witness | None = None

    async def step(self, request: ModelRequest) -> ModelStep:
        return await self.walk(lambda caller: caller.step(request))

    async def walk(self, work: Callable[[Caller], Awaitable[T]]) -> T:
        """Until `work` succeeds with a model. Those that cool down, or are slow to recover, come last."""
        first_key = zlib.crc32(self.conversation.encode())
        callers = [
            Caller(model, self.bill, self.cooldowns, first_key, self.witness, is_stand_in=place > 0)
            for place, model in enumerate(self.models)
        ]
        fresh = [caller for caller in callers if not caller.ready_in]
        deferred = [caller for caller in callers if caller not in fresh]
        errors: list[ProviderError] = []
        recalled: set[Caller] = set()
        while fresh or deferred:
            deferred.sort(key=lambda caller: caller.ready_in)
            is_deferred, caller = not fresh, (fresh or deferred).pop(0)
            # One that fails again gives way once more, lest its retries take the rest of the turn.
            caller.is_last_hope = caller in recalled or not (fresh or deferred)
            if is_deferred:
                caller.is_recalled = True
                recalled.add(caller)
            try:
                result = await work(caller)
            except Deferred:
                deferred.append(caller)
            except ProviderError as error:
                # What one provider declines is not taken to another.
                if error.failure is Failure.REFUSAL:
                    raise
                errors.append(error)
                if not any(cause.endswith(error.detail) for cause in caller.causes):
                    caller.causes.append(f"{caller.model.provider_name}: {error.detail}")
            else:
                if caller is not callers[0]:
                    self._note_fallback(callers, caller)
                return result
        raise _summed_up(errors, _causes(callers))

    def _note_fallback(self, callers: Sequence[Caller], answered: Caller) -> None:
        self.metrics.fallbacks.labels(answered.model.provider_name).inc()
        cause = _causes(callers) or "Those before it are cooling down."
        log.info("model_fallback", provider=answered.model.provider_name, cause=cause)


def _causes(callers: Sequence[Caller]) -> str:
    return " | ".join(dict.fromkeys(cause for caller in callers for cause in caller.causes))


def _summed_up(errors: Sequence[ProviderError], causes: str) -> ProviderError:
    """The budget is blamed only if no model was asked. It is then the refusal that lifts first."""
    failures = [error for error in errors if not isinstance(error, Refusal)]
    if len({error.failure for error in failures}) > 1:
        overflowed = any(error.failure is Failure.OVERFLOW for error in failures)
        return OwnWords(Failure.OVERFLOW if overflowed else Failure.RETRY, NONE_ANSWERED, causes)
    error = failures[0] if failures else min(errors, key=lambda each: each.retry_after or math.inf)
    error.detail = causes
    return error
