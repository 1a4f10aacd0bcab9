"""Brings the requests that were put to all owners to their sockets, with one reader for the replica."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress

from agent_core.approvals.requests import Approvals, Request
from agent_core.errors import StoreUnavailable
from agent_core.store.hints import Hints
from agent_core.store.keys import Channel
from agent_core.tasks import Tasks, wait_for_event

POLL_SECS = 30
# A crowd of sockets that connect together shares a few readings.
REST_SECS = 0.2
Show = Callable[[list[Request]], Coroutine[None, None, None]]


class OwnersInbox:
    def __init__(self, approvals: Approvals, hints: Hints) -> None:
        self._approvals = approvals
        self._hints = hints
        self._shown: dict[Show, frozenset[str]] = {}
        self._stirred = asyncio.Event()
        self._tasks = Tasks()
        self._reading = False

    @contextmanager
    def showing(self, show: Show) -> Iterator[None]:
        self._shown[show] = frozenset()
        self._stirred.set()
        if not self._reading:
            self._reading = True
            self._tasks.keep_running(self._read_while_watched)
        try:
            yield
        finally:
            del self._shown[show]
            if not self._shown:
                self._stirred.set()

    async def _read_while_watched(self) -> None:
        with self._hints.listen(Channel.APPROVALS, lambda _: self._stirred.set()):
            while self._shown:
                self._stirred.clear()
                with suppress(StoreUnavailable):
                    self._hand_out([each for each in await self._approvals.pending() if each.for_all_owners])
                await asyncio.sleep(REST_SECS)
                await wait_for_event(self._stirred, POLL_SECS)
        self._reading = False

    def _hand_out(self, requests: list[Request]) -> None:
        ids = frozenset(request.request_id for request in requests)
        for show, shown in self._shown.items():
            self._shown[show] = ids
            if fresh := [request for request in requests if request.request_id not in shown]:
                self._tasks.spawn(show(fresh))
