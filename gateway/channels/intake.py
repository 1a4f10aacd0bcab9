"""Stores what a channel has parsed. Only Redis being away makes the platform send it again."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import structlog

from agent_core.chats.addresses import ChatAddress
from agent_core.chats.replies import Reply
from agent_core.errors import LanewayError, NotFound, QueueFull, StoreUnavailable, TryLater
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Dedupe, Merging, NewJob, last_frame_for
from agent_core.runtime import Runtime
from agent_core.tasks import Tasks
from gateway.channels import turns
from gateway.channels.admission import Admission
from gateway.channels.delivery import undelivered_job
from gateway.channels.events import Event, Ignored, Message, Undelivered
from gateway.channels.framing import frame, is_command, short_name
from gateway.channels.line import Line
from gateway.guards.quota import MessageQuota

TELL_ONCE_SECS = 60
ACKNOWLEDGE_SECS = 10
NOT_ANSWERED = "I will not answer that message. {cause} Send it again later."
log = structlog.get_logger()


class Intake:
    def __init__(self, runtime: Runtime, quota: MessageQuota, admission: Admission) -> None:
        self._runtime = runtime
        self._services = runtime.services
        self._quota = quota
        self._admission = admission
        self._acknowledgements = Tasks()

    async def store(self, line: Line, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Ignored):
                outcome = event.reason
            elif isinstance(event, Undelivered):
                submission = await self._runtime.worker.submit(undelivered_job(line, event))
                outcome = "duplicate" if submission.receipt.joined else "undelivered"
            else:
                outcome = await self._store_message(line, event)
                if outcome in ("accepted", "refused") or event.tap:
                    self._acknowledgements.spawn(_acknowledge(line, event))
            self._runtime.metrics.channel_events.labels(line.name, outcome).inc()

    async def close(self) -> None:
        await self._acknowledgements.wait(1)
        await self._acknowledgements.cancel()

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
        use = _digest(
            f"{chat.conversation} {message.key if message.edited else message.album or message.key}"
        )
        charge = None if overheard else self._quota.charge(use)
        speaker = await self._admission.look_up(line, chat, identity, alias, charge)
        if not speaker.admitted:
            if line.settings.pairing and not message.group and not speaker.quota_wait_secs:
                with suppress(QueueFull):
                    await self._services.strangers.offer_pairing(
                        identity, alias, short_name(message), Reply(chat)
                    )
            return "stranger"

        job = self._job(line, message, chat, speaker.principal)
        try:
            refusal = self._quota.refusal(speaker.quota_wait_secs)
            submission = await self._runtime.chat.submit(job, chat.name, refusal)
        except StoreUnavailable:
            raise
        except NotFound:
            return "ignored"
        except TryLater as error:
            return "ignored" if overheard else await self._record_refusal(job, error)
        return "duplicate" if submission.receipt.joined else "accepted"

    def _job(self, line: Line, message: Message, chat: ChatAddress, owner: Principal) -> NewJob:
        identity, alias = _ids(line, message)
        payload = {
            "text": frame(message, identity),
            "streamed": False,
            "reply": Reply(chat, quote=message.id if message.group else None).stored(),
            "identity": identity,
            "alias": alias,
            "message_id": message.id,
            "has_words": bool(message.text.strip()),
            "attachments": [attachment.model_dump() for attachment in message.attachments],
            "forwarded": message.forwarded,
            "in_album": bool(message.album),
        }
        revision = (message.id, message.version) if message.version else None
        return NewJob(
            lane=chat.conversation,
            kind=turns.KIND,
            owner=owner,
            speaker=identity,
            payload=payload,
            dedupe=Dedupe(message.key, None, line.channel.redelivery_secs, revision),
            # An edit shares its message's id, so the two make one turn if both are waiting.
            merging=Merging(
                line.settings.queue_mode,
                bundle=message.album or f"message:{message.id}",
                straggler=message.group and not message.addressed,
                has_files=bool(message.attachments),
            ),
        )

    async def _record_refusal(self, job: NewJob, error: LanewayError) -> str:
        """As a dead letter, since the platform is told 200 and will not send it again."""
        reply = Reply.parse(job.payload["reply"]).saying(NOT_ANSWERED.format(cause=error.message))
        told = reply.job(job.owner, Dedupe(f"refused:{job.owner.name}", None, TELL_ONCE_SECS))
        receipt, _ = await self._services.lanes.accept(
            replace(job, result=last_frame_for(error), then=[told])
        )
        if receipt.joined:
            return "duplicate"
        self._runtime.metrics.refusals.labels(error.code).inc()
        self._runtime.metrics.dead_letters.labels(error.code).inc()
        log.info("message_refused", turn_id=receipt.job_id, principal=job.owner.name, code=error.code)
        return "refused"


async def _acknowledge(line: Line, message: Message) -> None:
    with suppress(LanewayError):
        await line.call(line.channel.acknowledge(message), ACKNOWLEDGE_SECS)


def _ids(line: Line, message: Message) -> tuple[str, str | None]:
    return line.identity(message.sender), message.sender_alias and line.identity(message.sender_alias)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
