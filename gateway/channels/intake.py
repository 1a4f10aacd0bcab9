"""Stores what a channel has parsed. Only Redis being away makes the platform send it again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import structlog

from agent_core.agents.rules import MAX_MATCHED_CHARS, mentioned
from agent_core.chats.addresses import ChatAddress
from agent_core.chats.replies import Reply
from agent_core.errors import (
    LanewayError,
    NotFound,
    Overloaded,
    QueueFull,
    RateLimited,
    StoreUnavailable,
    TryLater,
)
from agent_core.identity.principals import Principal
from agent_core.identity.quota import Charge
from agent_core.lanes.jobs import Dedupe, Merging, NewJob
from agent_core.lanes.settings import DAY_SECS
from agent_core.runtime import Runtime
from agent_core.tasks import Tasks
from gateway.channels import turns
from gateway.channels.admission import Admission
from gateway.channels.delivery import undelivered_job
from gateway.channels.events import MALFORMED, Event, Ignored, Message, Undelivered
from gateway.channels.framing import frame, is_command, short_name
from gateway.channels.line import Line, digest
from gateway.channels.reach import Reach
from gateway.guards.quota import MessageQuota, NotRecorded, record_refusal

TELL_ONCE_SECS = 60
ACKNOWLEDGE_SECS = 10
NOT_ANSWERED = "I will not answer that message. {cause} Further messages are refused too{until}."
UNTIL_THERE_IS_ROOM = " until there is room, so send them again later"
log = structlog.get_logger()


class PastDailyCap(RateLimited):
    pass


class Intake:
    def __init__(self, runtime: Runtime, quota: MessageQuota, admission: Admission, reach: Reach) -> None:
        self._runtime = runtime
        self._services = runtime.services
        self._quota = quota
        self._admission = admission
        self._reach = reach
        self._acknowledgements = Tasks()

    async def store(self, line: Line, events: Sequence[Event]) -> list[str]:
        """What became of each."""
        outcomes = []
        for event in events:
            try:
                outcome = await self._store_event(line, event)
            except MALFORMED:
                log.warning("event_malformed", channel=line.name, exc_info=True)
                outcome = "malformed"
            self._runtime.metrics.channel_events.labels(line.name, outcome).inc()
            outcomes.append(outcome)
        return outcomes

    async def close(self) -> None:
        await self._acknowledgements.wait(1)
        await self._acknowledgements.cancel()

    async def _store_event(self, line: Line, event: Event) -> str:
        if isinstance(event, Ignored):
            return event.reason
        if isinstance(event, Undelivered):
            receipt, _ = await self._services.lanes.accept(undelivered_job(line, event))
            return "duplicate" if receipt.joined else "undelivered"
        outcome = await self._store_message(line, event)
        if outcome in ("accepted", "refused") or event.tap:
            self._acknowledgements.spawn(_acknowledge(line, event))
        return outcome

    async def _store_message(self, line: Line, message: Message) -> str:
        # Only one item of an album has the caption that mentions the bot.
        overheard = message.group and not message.addressed
        empty = not (message.text.strip() or message.attachments)
        if (overheard and not message.album) or empty or (message.edited and is_command(message)):
            return "ignored"

        chat = ChatAddress(
            line.name, line.channel.account, message.chat, message.thread, message.group, message.route
        )
        identity, alias = _ids(line, message)
        # An album counts once, and so does a redelivery.
        use = digest(f"{chat.conversation} {message.key if message.edited else message.album or message.key}")
        charge = None if overheard else self._quota.charge(use)
        speaker = await self._admission.look_up(line, chat, identity, alias, charge)
        if not speaker.admitted:
            if line.settings.pairing and not message.group and not speaker.quota_wait_secs:
                with suppress(QueueFull):
                    await self._services.strangers.offer_pairing(
                        identity, alias, short_name(message), Reply(chat)
                    )
            return "stranger"

        await self._reach.remember(chat if line.channel.routes_last else replace(chat, route=None), message)
        job = self._job(line, message, chat, speaker.principal)
        try:
            refusal = self._quota.refusal(speaker.quota_wait_secs)
            if not (refusal or overheard):
                refusal = await self._past_daily_cap(line, identity, use)
            submission = await self._runtime.chat.submit(job, chat.name, refusal)
        except StoreUnavailable:
            raise
        except NotFound:
            return "ignored"
        except TryLater as error:
            return (
                "ignored"
                if overheard
                else await self._refuse(job, error, digest(f"{job.lane} {message.key}"))
            )
        return "duplicate" if submission.receipt.joined else "accepted"

    async def _past_daily_cap(self, line: Line, identity: str, use: str) -> RateLimited | None:
        if not (most := line.settings.max_replies_per_day):
            return None
        wait_secs = await self._services.quotas.charge(identity, Charge("replies", most, DAY_SECS, use))
        cause = f"The limit is {most} replies a day."
        return PastDailyCap(cause, retry_after=wait_secs) if wait_secs else None

    def _job(self, line: Line, message: Message, chat: ChatAddress, owner: Principal) -> NewJob:
        identity, alias = _ids(line, message)
        payload = {
            "text": frame(message, identity),
            "streamed": False,
            "reply": Reply(chat, quote=message.id if message.group else None).stored(),
            "identity": identity,
            "alias": alias,
            "message_id": message.id,
            "sent_at": message.sent_at,
            "has_words": bool(message.text.strip()),
            "attachments": [attachment.model_dump() for attachment in message.attachments],
            "forwarded": message.forwarded,
            "in_album": bool(message.album),
        }
        if message.awaited:
            payload["awaited"] = True
        # Routing goes by what the sender wrote, without the notes around it.
        if (words := "" if message.forwarded else message.text[:MAX_MATCHED_CHARS]) != payload["text"]:
            payload["words"] = words
        revision = (message.id, message.version) if message.version else None
        return NewJob(
            lane=chat.conversation,
            kind=turns.KIND,
            owner=owner,
            speaker=identity,
            listed=True,
            payload=payload,
            dedupe=Dedupe(message.key, None, line.channel.redelivery_secs, revision),
            # An edit shares its message's id, so the two make one turn if both are waiting.
            merging=Merging(
                line.settings.queue_mode,
                bundle=message.album or f"message:{message.id}",
                straggler=message.group and not message.addressed,
                has_files=bool(message.attachments),
                # Merged into an earlier turn, it would have no reply of its own, or go to that turn's agent.
                apart=message.awaited
                or (not message.album and bool(mentioned(self._runtime.chat.agents, words))),
            ),
        )

    async def _refuse(self, job: NewJob, error: TryLater, message_id: str) -> str:
        until = UNTIL_THERE_IS_ROOM if isinstance(error, RateLimited | Overloaded) else ""
        reply = Reply.parse(job.payload["reply"]).saying(
            NOT_ANSWERED.format(cause=error.message, until=until)
        )
        once = Dedupe(f"refused:{job.speaker}", None, TELL_ONCE_SECS)
        if isinstance(error, PastDailyCap):
            # The sender may be a program that answers whatever it is told.
            once = Dedupe(f"capped:{job.speaker}", None, DAY_SECS)
        told = reply.job(job.owner, once)
        try:
            receipt = await record_refusal(self._runtime, replace(job, then=[told]), error, message_id)
        except NotRecorded:
            return "dropped"
        return "duplicate" if receipt.joined else "refused"


async def _acknowledge(line: Line, message: Message) -> None:
    with suppress(LanewayError):
        await line.call(line.channel.acknowledge(message), ACKNOWLEDGE_SECS)


def _ids(line: Line, message: Message) -> tuple[str, str | None]:
    return line.identity(message.sender), message.sender_alias and line.identity(message.sender_alias)
