"""Notifications that a skill or a program asks for, and what the chat commands show of them."""

import math
import time
from dataclasses import dataclass

from agent_core.automation.notifications.held import Held
from agent_core.automation.notifications.preferences import Preferences
from agent_core.automation.notifications.settings import NotificationSettings
from agent_core.automation.zones import Zones
from agent_core.chats.addresses import ChatAddress
from agent_core.chats.notifications import notification
from agent_core.chats.people import People
from agent_core.errors import Conflict, InvalidInput, LanewayError, RateLimited, StoreUnavailable
from agent_core.identity.quota import Charge, Quotas
from agent_core.lanes.jobs import Dedupe
from agent_core.lanes.lanes import Lanes
from agent_core.lanes.shards import Shards
from agent_core.safety.redaction import Redactor
from agent_core.store.keys import address

MAX_TEXT_CHARS = 16_000
HOUR_SECS = 3600


class NoChat(Conflict):
    code = "no_chat"

    def __init__(self, principal: str) -> None:
        super().__init__(
            f"{principal} has no chat to send to. The command /link gives a code that links a chat account."
        )


@dataclass(frozen=True)
class Sent:
    """It is held until `quiet_until`, unless the reader changes that."""

    id: str
    chats: list[str]
    quiet_until: int | None
    repeat: bool


class Notifications:
    def __init__(
        self,
        settings: NotificationSettings,
        shards: Shards,
        lanes: Lanes,
        people: People,
        zones: Zones,
        redact: Redactor,
    ) -> None:
        self.settings = settings
        self.held = Held(shards)
        self.preferences = Preferences(shards.store, zones, people, self.held)
        self._quotas = Quotas(shards.store)
        self._lanes = lanes
        self._people = people
        self._redact = redact

    async def chats_of(self, principal: str) -> list[ChatAddress]:
        return await self._people.chats_of(principal) if self._people.chats_of else []

    async def quiet_until(self, reader: str, now: int) -> int | None:
        """A chat that has been linked since keeps the hours of the principal that it stands for."""
        links = await self._people.links(reader)
        whose = reader if links.identities else links.stands_for
        return (await self.preferences.quiet_hours(whose)).end(now)

    async def count_held(self, principal: str) -> int:
        readers = (principal, *(await self._people.links(principal)).identities)
        return sum([await self.held.count(reader) for reader in readers])

    async def send(
        self, sender: str, reader: str, text: str, *, literal: bool, key: str, key_secs: int
    ) -> Sent:
        """A repeat of the sender's `key` sends nothing, and is refused by no limit."""
        if not text.strip() or len(text) > MAX_TEXT_CHARS:
            raise InvalidInput(f"A notification takes 1 to {MAX_TEXT_CHARS} characters, not all blank.")
        once = Dedupe(address(sender, key), f"{literal} {text}", key_secs)
        job = notification(reader, self._redact(text), literal=literal, dedupe=once)
        chats, now = await self.chats_of(reader), round(time.time() * 1000)
        quiet_until = await self.quiet_until(reader, now)
        refusal = await self._lack_of_room(reader, now, quiet_until) if chats else NoChat(reader)
        charge = None
        if not refusal and (most := self.settings.max_per_hour):
            charge = Charge("notifications", most, HOUR_SECS)
            if wait_secs := await self._quotas.charge(sender, charge):
                limit = f"The limit is {most} notifications an hour."
                room = f"There is room again in {math.ceil(wait_secs / 60)} minutes."
                refusal = RateLimited(f"{limit} {room}", retry_after=wait_secs)
        try:
            receipt, _ = await self._lanes.accept(job, refusal=refusal, capped=True)
        except StoreUnavailable:
            raise
        except LanewayError:
            await self._refund(sender, charge)
            raise
        if receipt.joined:
            await self._refund(sender, charge)
        return Sent(receipt.job_id, [chat.name for chat in chats], quiet_until, receipt.repeat)

    async def _lack_of_room(self, reader: str, now: int, quiet_until: int | None) -> LanewayError | None:
        if not quiet_until or await self.held.count(reader) < (most := self.settings.max_held):
            return None
        return RateLimited(
            f"{most} notifications are held already, until the quiet hours end.",
            code="too_many_held",
            retry_after=min((quiet_until - now) / 1000, HOUR_SECS),
        )

    async def _refund(self, sender: str, charge: Charge | None) -> None:
        if charge:
            await self._quotas.refund(sender, charge)
