"""The delivery lane's handler: sends a reply part by part, and stores how far it has come."""

import random
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

import orjson

from agent_core.chats.addresses import ChatAddress
from agent_core.chats.replies import KIND, MAX_UNSENT, Button, Reply
from agent_core.errors import LanewayError, StoreUnavailable
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import Dedupe, NewJob, Outcome, Postponed, last_frame_for
from agent_core.lanes.lease import Lease
from agent_core.lanes.shards import Shards
from agent_core.store.keys import Key, address
from agent_core.store.store import outlast_outage
from agent_core.text import Json, shorten, to_json
from gateway.channels.errors import NotSent, OutcomeUnknown, PlatformError, Refused
from gateway.channels.events import Undelivered
from gateway.channels.line import Line
from gateway.channels.lines import Lines
from gateway.channels.protocol import Outgoing

FIRST_BACKOFF_SECS = 0.5
MAX_BACKOFF_SECS = 60
MAX_DOUBTFUL_SENDS = 2
MAX_NOTED_CHARS = 300
# A report of failure can overtake the note of what was sent.
NOTE_LAG_SECS = 3


@dataclass(frozen=True)
class Progress:
    """`doubts` counts sends of the next part that may have arrived, and `failures` those that did not.

    `accepted_at` changes when a dead letter is retried, which starts both counts again.
    """

    accepted_at: int
    sent: int = 0
    doubts: int = 0
    failures: int = 0
    cause: str = "No replica tried it."

    @classmethod
    def of(cls, lease: Lease) -> "Progress":
        stored = cls(**lease.journal.get("progress", {"accepted_at": 0}))
        now = lease.job.accepted_at_ms
        return stored if stored.accepted_at == now else cls(now, stored.sent)

    async def save(self, lease: Lease) -> None:
        await lease.record({"progress": asdict(self)})


def undelivered_job(line: Line, report: Undelivered) -> NewJob:
    """In the chat's delivery lane, so that what is sent again keeps its order."""
    return NewJob(
        lane=ChatAddress(line.name, line.channel.account, report.chat).outbox,
        kind=KIND,
        owner=Principal(line.identity(report.chat), Role.MEMBER),
        payload={"channel": line.name, "undelivered": report.model_dump()},
        dedupe=Dedupe(report.message_id, None, line.channel.redelivery_secs),
        max_queued=MAX_UNSENT,
    )


class Deliveries:
    def __init__(self, lines: Lines, shards: Shards, remember_secs: int) -> None:
        self._lines = lines
        self._shards = shards
        self._remember_secs = remember_secs

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        payload = lease.job.payload
        if "undelivered" in payload:
            line = self._lines.for_job(lease, payload["channel"])
            parts = [await self._part_to_resend(lease, line, Undelivered(**payload["undelivered"]))]
        else:
            reply = Reply.parse(payload)
            line = self._lines.for_job(lease, reply.to.channel)
            parts = await line.split(reply, lease.job.id)
        await self._send_all(lease, line, parts)
        return Outcome({"type": "done", "full_response": ""})

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        return Outcome(last_frame_for(reason))

    async def _send_all(self, lease: Lease, line: Line, parts: Sequence[Outgoing]) -> None:
        expires_at = time.monotonic() + line.settings.delivery_ttl_secs - lease.claim.waited_secs
        progress = Progress.of(lease)
        for part in parts[progress.sent :]:
            place = f"Part {progress.sent + 1} of {len(parts)}"
            if progress.doubts >= MAX_DOUBTFUL_SENDS:
                raise OutcomeUnknown(f"{place} was sent twice with no answer, and may have arrived.")
            if time.monotonic() >= expires_at:
                raise LanewayError(f"{place} expired unsent. {progress.cause}", code="delivery_expired")
            await line.wait_for_turn(part.to)
            # Doubted beforehand, since a crash leaves no time to say so. This also checks the lease.
            await lease.record_before_effect(
                {"progress": asdict(replace(progress, doubts=progress.doubts + 1))}
            )
            try:
                message_id = await _send_noted(lease, line, part, progress.sent + 1, len(parts))
            except NotSent as error:
                await replace(progress, failures=progress.failures + 1, cause=error.message).save(lease)
                wait = error.wait_secs or _backoff(progress.failures)
                raise Postponed(max(0, min(wait, expires_at - time.monotonic()))) from None
            except OutcomeUnknown:
                raise Postponed(_backoff(progress.failures)) from None
            progress = Progress(progress.accepted_at, progress.sent + 1)
            if progress.sent < len(parts) or line.channel.reports_failures:
                await progress.save(lease)
            if line.channel.reports_failures:
                await self._remember(line, message_id, part)

    async def _part_to_resend(self, lease: Lease, line: Line, report: Undelivered) -> Outgoing:
        """At first it only becomes a dead letter, unless the channel has a way past a closed window."""
        if "lost" not in lease.journal:
            if (part := await self._recall(line, report.message_id)) is None:
                if lease.claim.waited_secs < NOTE_LAG_SECS:
                    raise Postponed(FIRST_BACKOFF_SECS)
                raise Refused(f"{report.cause} (Laneway does not hold that message's text.)")
            await lease.record({"lost": {"part": part, "accepted_at": lease.job.accepted_at_ms}})
        lost = lease.journal["lost"]
        retried = lost["accepted_at"] != lease.job.accepted_at_ms
        if not retried and (lost["part"]["window_closed"] or not report.window_closed):
            raise Refused(report.cause)
        to, buttons = ChatAddress(**lost["part"]["to"]), [Button(**each) for each in lost["part"]["buttons"]]
        return Outgoing(**lost["part"] | {"to": to, "buttons": buttons, "window_closed": not retried})

    async def _remember(self, line: Line, message_id: str, part: Outgoing) -> None:
        key, store = self._key(line, message_id), self._shards.store
        # A full Redis costs only the text of a later report, and must not hold up the chat.
        with suppress(StoreUnavailable):
            await store.call(lambda client: client.set(key, to_json(part), ex=self._remember_secs))

    async def _recall(self, line: Line, message_id: str) -> Json | None:
        key, store = self._key(line, message_id), self._shards.store
        stored = await outlast_outage(lambda: store.call(lambda client: client.get(key)))
        return orjson.loads(stored) if stored else None

    def _key(self, line: Line, message_id: str) -> str:
        name = address(line.name, message_id)
        return self._shards.of_lane(name).key(Key.SENT, name)


async def _send_noted(lease: Lease, line: Line, part: Outgoing, number: int, parts: int) -> str:
    began_ms = lease.now_ms
    facts: Json = {"part": number, "parts": parts, "outcome": OutcomeUnknown.code}
    try:
        message_id = await line.send(part)
        facts["outcome"] = "ok"
        if line.channel.reports_failures:
            # A timeline finds a later report of failure by it.
            facts["message_id"] = message_id
        return message_id
    except PlatformError as error:
        facts |= {"outcome": error.code, "error": shorten(error.message, MAX_NOTED_CHARS)}
        raise
    finally:
        lease.note("send", began_ms, facts)


def _backoff(failures: int) -> float:
    return min(FIRST_BACKOFF_SECS * 2.0 ** min(failures, 16), MAX_BACKOFF_SECS) * random.uniform(0.75, 1)
