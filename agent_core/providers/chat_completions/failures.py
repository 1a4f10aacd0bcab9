"""Sorts a server's error by what can be done about it. Servers agree on little but some phrases."""

import math
from collections.abc import Mapping
from contextlib import suppress

from agent_core.cuts import clip
from agent_core.providers.protocol import Failure, ProviderError
from agent_core.text import well_formed

OVERFLOW_PHRASES = (
    "context_length_exceeded",
    "maximum context length",
    "exceeds the context window",
    "exceeds the available context size",
    "exceed_context_size_error",
    "reduce the length of the messages",
    "prompt is too long",
    "input token count",
)
QUOTA_PHRASES = ("insufficient_quota", "credit_balance_exhausted", "spend_limit", "usage_limit_exceeded")


def classify(status: int, body: str, headers: Mapping[str, str]) -> ProviderError:
    wait_secs = _asked_wait(headers)
    failure = _failure(status, body.lower(), wait_secs is not None)
    match headers.get("x-should-retry"):
        case "true":
            failure = Failure.RETRY
        case "false":
            wait_secs = math.inf
    return ProviderError(failure, well_formed(f"HTTP {status}: {clip(body.strip(), 1000)}"), wait_secs)


def _failure(status: int, body: str, asked_to_wait: bool) -> Failure:
    if any(phrase in body for phrase in QUOTA_PHRASES) or (status == 402 and not asked_to_wait):
        return Failure.QUOTA
    if status in (402, 429):
        return Failure.RATE_LIMIT
    if status == 413 or any(phrase in body for phrase in OVERFLOW_PHRASES):
        return Failure.OVERFLOW
    if status in (401, 403) or "api key not valid" in body:
        return Failure.AUTH
    if status in (408, 409) or status >= 500 or "tool_use_failed" in body:
        return Failure.RETRY
    return Failure.UNKNOWN_MODEL if status == 404 else Failure.BAD_REQUEST


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    for name, unit_secs in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if (wait := float(headers[name]) * unit_secs) >= 0:
                return wait
    return None
