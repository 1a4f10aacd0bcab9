"""Ends sockets, streams and waits when their token is revoked or the replica shuts down."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress

from agent_core.errors import StoreUnavailable, Unauthorized
from agent_core.identity.tokens import Caller, Tokens
from agent_core.store.hints import Hints
from agent_core.store.keys import Channel
from gateway.errors import Restarting

RECHECK_SECS = 2
SETTLE_SECS = 0.1


class OpenCalls:
    def __init__(self, tokens: Tokens, hints: Hints) -> None:
        self._tokens = tokens
        self._hints = hints
        self._by_token: dict[str, set[asyncio.Timeout]] = {}
        self._closed = False

    @asynccontextmanager
    async def hold(self, caller: Caller) -> AsyncIterator[None]:
        """Interrupts its block with Unauthorized or Restarting."""
        try:
            # A timeout with no deadline is a handle for cancelling just this block.
            async with asyncio.timeout(0 if self._closed else None) as handle:
                handles = self._by_token.setdefault(caller.digest, set())
                handles.add(handle)
                try:
                    yield
                finally:
                    handles.remove(handle)
                    if not handles:
                        del self._by_token[caller.digest]
        except TimeoutError:
            if not handle.expired():
                raise
            raise (Restarting() if self._closed else Unauthorized("The token has been revoked.")) from None

    async def close(self) -> None:
        # The last turns' frames are still on their way here, and the farewells need a moment to leave.
        await asyncio.sleep(SETTLE_SECS if self._by_token else 0)
        self._closed = True
        self._interrupt(self._by_token)
        await asyncio.sleep(SETTLE_SECS if self._by_token else 0)

    async def watch_for_revocations(self) -> None:
        with self._hints.listen(Channel.REVOKED, lambda digest: self._interrupt([digest or ""])):
            while True:
                await asyncio.sleep(RECHECK_SECS)
                if self._by_token:
                    with suppress(StoreUnavailable):
                        self._interrupt(await self._tokens.revoked_among(list(self._by_token)))

    def _interrupt(self, digests: Iterable[str]) -> None:
        for digest in digests:
            for handle in self._by_token.get(digest, ()):
                if not handle.expired():
                    handle.reschedule(0)
