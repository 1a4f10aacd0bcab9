"""The alerts that a principal was given lately, so that the next beats do not repeat them."""

from collections.abc import Sequence
from typing import cast

from agent_core.memory.gist import gist_of
from agent_core.memory.terms import terms_of
from agent_core.store.keys import Key, memory_slot
from agent_core.store.scripts import Script
from agent_core.store.store import Store

TELL = Script(__package__, "tell")
MAX_KEPT = 100
MAX_KEPT_CHARS = 2000


class Told:
    """A beat's alerts are kept under its own time. So one that runs again after a crash still sends them."""

    def __init__(self, store: Store, keep_secs: int) -> None:
        self._store = store
        self._keep_ms = keep_secs * 1000

    async def before(self, principal: str, beat_ms: int) -> list[str]:
        """Oldest first."""
        span = (_key(principal), beat_ms - self._keep_ms, beat_ms - 1)
        return cast(list[str], await self._store.call(lambda client: client.zrangebyscore(*span)))

    async def news_among(self, principal: str, beat_ms: int, alerts: Sequence[str]) -> list[str]:
        """They count as told from now on."""
        known, news = set(map(_sense, await self.before(principal, beat_ms))), []
        for alert in alerts:
            if (sense := _sense(alert)) not in known:
                known.add(sense)
                news.append(alert)
        if news:
            kept = [alert[:MAX_KEPT_CHARS] for alert in news]
            await self._store.run(
                TELL, memory_slot(principal), alerts=kept, at=beat_ms, keep_ms=self._keep_ms, most=MAX_KEPT
            )
        return news

    async def forget(self, principal: str) -> None:
        await self._store.call(lambda client: client.unlink(_key(principal)))


def _key(principal: str) -> str:
    return memory_slot(principal).key(Key.ALERTS)


def _sense(alert: str) -> tuple[str, ...]:
    """Its words, less markup, endings and the smallest of them. "Is on" is not "is off", nor 95% 99%."""
    return tuple(terms_of(gist_of(alert[:MAX_KEPT_CHARS])))
