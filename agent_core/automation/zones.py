"""Time zones, and the one that each principal lives in."""

import re
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from agent_core.errors import InvalidInput
from agent_core.store.keys import Key, memory_slot
from agent_core.store.store import Store
from agent_core.text import shorten

FIELD = "timezone"
OFFSET = re.compile(r"(utc|gmt)?_?[-+\u2212]_?[\d:.]+")
# The database has the first two, as offsets that hold all year.
IN_WINTER = {
    "est": "America/New_York",
    "mst": "America/Denver",
    "cst": "America/Chicago",
    "pst": "America/Los_Angeles",
}


@cache
def _names() -> dict[str, str]:
    """From the package, so that replicas agree whatever their hosts have installed."""
    return {name.lower(): name for name in files("tzdata").joinpath("zones").read_text().split()}


@cache
def _load(name: str) -> ZoneInfo:
    with files("tzdata.zoneinfo").joinpath(name).open("rb") as rules:
        return ZoneInfo.from_file(rules, name)


@cache
def _cities() -> dict[str, str]:
    # Under Etc, the signs of offsets are the other way round.
    places = (item for item in _names().items() if "/" in item[0] and not item[0].startswith("etc/"))
    return {name.rpartition("/")[2]: proper for name, proper in sorted(places, reverse=True)}


def zone_named(typed: str) -> ZoneInfo:
    """Raises InvalidInput, with the name that was probably meant."""
    names, cities, wanted = _names(), _cities(), _plain(typed)
    if wanted in IN_WINTER:
        fix = f"Did you mean {IN_WINTER[wanted]}?"
        raise InvalidInput(f"{wanted.upper()} does not follow clock changes. {fix}", code="unknown_timezone")
    if wanted in names:
        return _load(names[wanted])
    close = get_close_matches(wanted.rpartition("/")[2][:64], cities, n=1, cutoff=0.75)
    fix = f"Did you mean {cities[close[0]]}?" if close else "Give an IANA name, such as Europe/Berlin."
    if OFFSET.fullmatch(wanted):
        fix = "An offset does not follow clock changes, so give a name such as Europe/Berlin."
    raise InvalidInput(f"No time zone is called {shorten(typed, 64)}. {fix}", code="unknown_timezone")


def zone_meant(typed: str) -> ZoneInfo:
    """For a person, who may give only the city."""
    wanted = _plain(typed)
    return zone_named(typed if wanted in _names() else _cities().get(wanted, typed))


def _plain(typed: str) -> str:
    return "_".join(typed.lower().split())


class Zones:
    def __init__(self, store: Store, default: str) -> None:
        self._store = store
        self._default = default

    async def chosen_by(self, principal: str) -> str | None:
        name = await self._store.call(lambda client: client.hget(preferences_key(principal), FIELD))
        return str(name) if name else None

    async def of(self, principal: str) -> ZoneInfo:
        return self.or_default(await self.chosen_by(principal))

    def or_default(self, chosen: str | None) -> ZoneInfo:
        return zone_named(chosen or self._default)

    async def choose(self, principal: str, zone: ZoneInfo) -> None:
        await self._store.call(lambda client: client.hset(preferences_key(principal), FIELD, zone.key))


def preferences_key(principal: str) -> str:
    return memory_slot(principal).key(Key.PREFERENCES)
