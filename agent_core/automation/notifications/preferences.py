"""A principal's quiet hours and time zone. Each change reaches the notifications that are held."""

from collections.abc import Sequence
from typing import Any
from zoneinfo import ZoneInfo

import orjson

from agent_core.automation import zones
from agent_core.automation.notifications.held import Held
from agent_core.automation.notifications.quiet import QuietHours, Window
from agent_core.automation.zones import Zones, preferences_key
from agent_core.chats.people import People
from agent_core.store.store import Store
from agent_core.text import to_json

WINDOWS, SPELL = "quiet_windows", "quiet_until"


class Preferences:
    def __init__(self, store: Store, known_zones: Zones, people: People, held: Held) -> None:
        self.zones = known_zones
        self._store = store
        self._people = people
        self._held = held

    async def has_any(self, principal: str) -> bool:
        return bool(await self._store.call(lambda client: client.exists(preferences_key(principal))))

    async def quiet_hours(self, principal: str) -> QuietHours:
        key = preferences_key(principal)
        stored: Any = await self._store.call(lambda client: client.hmget(key, [zones.FIELD, WINDOWS, SPELL]))
        zone, windows, spell = stored
        return QuietHours(
            self.zones.or_default(zone),
            [Window(*each) for each in orjson.loads(windows or "[]")],
            int(spell or 0),
        )

    async def set_quiet(
        self, principal: str, *, windows: Sequence[Window] | None = None, spell_until: int | None = None
    ) -> None:
        """What is None stays as it is."""
        given = {WINDOWS: None if windows is None else list(map(list, windows)), SPELL: spell_until}
        fields: Any = {name: to_json(value) for name, value in given.items() if value is not None}
        await self._store.call(lambda client: client.hset(preferences_key(principal), mapping=fields))
        await self._changed(principal)

    async def set_zone(self, principal: str, zone: ZoneInfo) -> None:
        await self.zones.choose(principal, zone)
        await self._changed(principal)

    async def _changed(self, principal: str) -> None:
        # What a chat set up before its link is held under its own name.
        for reader in (principal, *(await self._people.links(principal)).identities):
            await self._held.reconsider(reader)
