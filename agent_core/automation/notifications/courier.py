"""Hands a notification to the delivery lanes of its chats, or holds it until they may have it."""

import asyncio
from dataclasses import dataclass, replace

from agent_core.automation.notifications import held
from agent_core.automation.notifications.service import NoChat, Notifications
from agent_core.chats.addresses import ChatAddress, identity_of
from agent_core.chats.notifications import KIND, MAX_ARRIVING, lane_of
from agent_core.chats.people import People
from agent_core.chats.replies import MAX_UNSENT, Reply
from agent_core.errors import LanewayError
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Dedupe, NewJob, Outcome, Parked, last_frame_for
from agent_core.lanes.lanes import Lanes
from agent_core.lanes.lease import Lease
from agent_core.lanes.settings import DAY_SECS
from agent_core.safety.redaction import Redactor
from agent_core.store.store import outlast_outage
from agent_core.text import Json, shorten
from agent_core.turn.commands import done_frame
from agent_core.turn.replying import MAX_REPLY_CHARS

# A reply waits behind no more notifications than this.
MAX_AHEAD_OF_A_REPLY = 3
ROOM_AGAIN_MS = 1000
STUCK_MS = 60_000
# No signal tells of a new default zone, or of a link.
LOOK_AGAIN_MS = 3_600_000
MAX_CHARS_ON_THE_LOOP = 20_000
TURNED_AWAY = (
    "Too many notifications were waiting for you, so {count} more could not be held. "
    "They are among the dead letters, from where whoever runs this agent can send them."
)


@dataclass(frozen=True)
class Courier:
    notifications: Notifications
    lanes: Lanes
    people: People
    redact: Redactor

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        step = self._release if lease.job.kind == held.KIND else self._receive
        return await outlast_outage(lambda: step(lease, owner))

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        return Outcome(last_frame_for(reason))

    async def _receive(self, lease: Lease, owner: Principal) -> Outcome:
        payload = await self._prepared(lease)
        if (reader := await self._reader(payload)) != payload["reader"]:
            return _passed_on(owner, payload, reader)
        chats, now = await self._chats(payload), lease.claim.at_ms
        is_quiet = await self.notifications.quiet_until(reader, now)
        if chats and (
            is_quiet or await self.notifications.held.count(reader) or await self._busy(chats, now)
        ):
            most = self.notifications.settings.max_held
            most = most if is_quiet else max(most, MAX_UNSENT)
            if not await self.notifications.held.add(lease, owner, payload, most):
                raise LanewayError(f"{most} notifications are held already.", code="too_many_held")
        else:
            await self._send(owner, payload, chats)
        return Outcome(done_frame(""))

    async def _release(self, lease: Lease, owner: Principal) -> Outcome:
        payload, now = lease.job.payload, lease.claim.at_ms
        await self.notifications.held.take_signal(lease)
        if (reader := await self._reader(payload)) != payload["reader"]:
            return _passed_on(owner, payload, reader)
        if until := await self.notifications.quiet_until(reader, now):
            raise Parked([held.CHANGED], min(until, now + LOOK_AGAIN_MS))
        if await self._busy(chats := await self._chats(payload), now):
            raise Parked([], now + ROOM_AGAIN_MS)
        await self._send(owner, payload, chats)
        if count := lease.journal.get("turned_away"):
            told = {"id": f"{payload['id']}+", "text": TURNED_AWAY.format(count=count), "literal": True}
            await self._send(owner, told, await self.notifications.chats_of(reader) or chats)
        return Outcome(done_frame(""))

    async def _prepared(self, lease: Lease) -> Json:
        """Its `id` stays the same from lane to lane, so that each chat gets it once."""
        if "id" in (payload := lease.job.payload):
            return payload
        text = payload["text"]
        is_long = len(text) > MAX_CHARS_ON_THE_LOOP
        text = await asyncio.to_thread(self.redact, text) if is_long else self.redact(text)
        payload = payload | {"id": lease.job.id, "text": shorten(text, MAX_REPLY_CHARS)}
        if payload["destination"]:
            assert self.people.address_of
            chat = self.people.address_of(payload["destination"])
            payload |= {"reply": Reply(chat).stored(), "anywhere": True}
        return payload

    async def _reader(self, payload: Json) -> str:
        """Whose quiet hours count: those of the chat that it is for, whoever sends it."""
        to = _named_chat(payload)
        if to is None or not (to.group or payload["anywhere"]):
            return str(payload["reader"])
        # A destination does not say whether it is a group.
        if to.group or await self.notifications.preferences.has_any(to.group_principal):
            return to.group_principal
        return (await self.people.links(identity_of(to.channel, to.chat))).stands_for

    async def _chats(self, payload: Json) -> list[ChatAddress]:
        """Looked up as it goes out, since a link or an approval may have ended while it was held."""
        to = _named_chat(payload)
        if to and (to.group or payload["anywhere"]):
            return [to]
        own = await self.notifications.chats_of(payload["reader"])
        if not (own or payload["optional"]):
            raise NoChat(payload["reader"])
        for chat in own:
            if to and (chat.channel, chat.chat) == (to.channel, to.chat):
                return [replace(chat, thread=to.thread)]
        return own

    async def _busy(self, chats: list[ChatAddress], now: int) -> bool:
        """A chat that takes nothing is not waited for, or it would hold up the reader's others."""
        for chat in chats:
            outbox = await self.lanes.peek(chat.outbox)
            if outbox.waiting + outbox.running >= MAX_AHEAD_OF_A_REPLY:
                first = await self.lanes.find(outbox.first_job or "")
                if not first or now - first.accepted_at_ms < STUCK_MS:
                    return True
        return False

    async def _send(self, owner: Principal, payload: Json, chats: list[ChatAddress]) -> None:
        once = Dedupe(f"notification:{payload['id']}", None, DAY_SECS)
        for chat in chats:
            await self.lanes.accept_sequel(Reply(chat, payload["text"], payload["literal"]).job(owner, once))


def _named_chat(payload: Json) -> ChatAddress | None:
    return Reply.parse(payload["reply"]).to if payload["reply"] else None


def _passed_on(owner: Principal, payload: Json, reader: str) -> Outcome:
    job = NewJob(lane_of(reader), KIND, owner, payload | {"reader": reader}, max_queued=MAX_ARRIVING)
    return Outcome(done_frame(""), then=[job])
