"""Caps the sockets, streams and waiting requests that a replica holds open, since each takes memory."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from agent_core.errors import Overloaded, RateLimited
from agent_core.identity.tokens import Caller
from gateway.settings import GatewaySettings

RETRY_AFTER_SECS = 5


class CallCaps:
    def __init__(self, settings: GatewaySettings) -> None:
        self.open = 0
        self.settings = settings
        self._by_principal: Counter[str] = Counter()

    @contextmanager
    def place(self, caller: Caller) -> Iterator[None]:
        name = caller.principal.name
        if self._by_principal[name] >= (most := self.settings.max_open_calls_per_principal):
            raise RateLimited(
                f"You already have {most} sockets, streams and requests open.",
                code="too_many_open_calls",
                retry_after=RETRY_AFTER_SECS,
            )
        if self.open >= self.settings.max_open_calls:
            raise Overloaded("This replica has too many calls open.", retry_after=RETRY_AFTER_SECS)
        self.open += 1
        self._by_principal[name] += 1
        try:
            yield
        finally:
            self.open -= 1
            self._by_principal[name] -= 1
            if not self._by_principal[name]:
                del self._by_principal[name]
