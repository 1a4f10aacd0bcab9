"""Every failure that Laneway reports: a sentence that names the cause, and a stable code."""

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class LanewayError(Exception):
    code = "internal_error"
    retry_after: int | None = None

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code


class SetupError(LanewayError):
    """The machine, the store or the settings do not let Laneway start."""

    code = "setup_error"


class InvalidInput(LanewayError):
    code = "invalid_request"


class TooLarge(LanewayError):
    code = "too_large"


class Unauthorized(LanewayError):
    code = "unauthorized"


class Forbidden(LanewayError):
    code = "forbidden"


class NotFound(LanewayError):
    code = "not_found"


class Conflict(LanewayError):
    code = "conflict"


class KeyReused(LanewayError):
    code = "idempotency_key_reused"


class TryLater(LanewayError):
    """A refusal that time can lift."""

    def __init__(self, message: str, *, retry_after: float, code: str | None = None) -> None:
        super().__init__(message, code=code)
        self.retry_after = max(1, math.ceil(retry_after))


class RateLimited(TryLater):
    code = "rate_limited"


class QueueFull(RateLimited):
    code = "session_queue_full"


class Unavailable(TryLater):
    code = "unavailable"


class StoreUnavailable(Unavailable):
    code = "store_unavailable"


class StoreFull(StoreUnavailable):
    code = "store_full"


class Overloaded(Unavailable):
    code = "overloaded"


class NotReplicated(StoreUnavailable):
    code = "not_replicated"

    def __init__(self, holders: int, wanted: int) -> None:
        super().__init__(
            f"Only {holders} of {wanted} Redis replicas have confirmed this. Try again with the same key.",
            retry_after=2,
        )


def describe(error: "ValidationError") -> str:
    """Name the first few faulty fields without echoing their values, which may be huge or secret."""
    faults = error.errors(include_url=False, include_input=False)[:5]
    places = (".".join(str(part)[:64] for part in fault["loc"]) for fault in faults)
    return "; ".join(
        f"{place}: {fault['msg'].removeprefix('Value error, ')}".removeprefix(": ")
        for place, fault in zip(places, faults, strict=True)
    )
