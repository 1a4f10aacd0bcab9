"""Time zones, and the one that each principal lives in."""

from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from agent_core.errors import InvalidInput
from agent_core.store.keys import Key, memory_slot
from agent_core.store.store import Store
from agent_core.text import shorten

FIELD = "timezone"


@cache
def _names() -> dict[str, str]:
    """From the package, so that replicas agree whatever their hosts have installed."""
    return {name.lower(): name for name in files("tzdata").joinpath("zones").read_text().split()}


@cache
def _load(name: str) -> ZoneInfo:
    with files("tzdata.zoneinfo").joinpath(name).open("rb") as rules:
        return ZoneInfo.from_file(rules, name)


def zone_named(typed: str) -> ZoneInfo:
    """Raises InvalidInput, with the name that was probably meant."""
    names, wanted = _names(), "_".join(typed.lower().split())
    if wanted in names:
        return _load(names[wanted])
    cities = {name.rpartition("/")[2]: proper for name, proper in names.items() if "/" in name}
    close = get_close_matches(wanted.rpartition("/")[2][:64], cities, n=1, cutoff=0.75)
    fix = f"Did you mean {cities[close[0]]}?" if close else "Give an IANA name, such as Europe/Berlin."
    raise InvalidInput(f"No time zone is called {shorten(typed, 64)}. {fix}", code="unknown_timezone")


class Zones:
    def __init__(self, store: Store, default: str) -> None:
        self._store = store
        self._default = default

    async def chosen_by(self, principal: str) -> str | None:
        name = await self._store.call(lambda client: client.hget(_key(principal), FIELD))
        return str(name) if name else None

    async def of(self, principal: str) -> ZoneInfo:
        return zone_named(await self.chosen_by(principal) or self._default)

    async def choose(self, principal: str, zone: ZoneInfo) -> None:
        await self._store.call(lambda client: client.hset(_key(principal), FIELD, zone.key))


def _key(principal: str) -> str:
    return memory_slot(principal).key(Key.PREFERENCES)
