"""What Slack sends, by webhook or socket alike: the events in it, and the answer that it is owed."""

import json
from collections.abc import Awaitable, Callable, Sequence
from urllib.parse import parse_qsl

import structlog

from agent_core.text import Json
from gateway.channels.events import MALFORMED, Event, Ignored, Message
from gateway.channels.slack.interactions import (
    HOW_IN_A_CHANNEL,
    SLASH_IN_CHANNEL,
    read_slash_command,
    read_tap,
)
from gateway.channels.slack.messages import message_in, read_message
from gateway.channels.slack.outsiders import tapped_from_outside, wrote_from_outside
from gateway.channels.slack.threads import Threads

CHALLENGE = "challenge"
OUTSIDER = "outsider"
log = structlog.get_logger()


def payload_of(body: bytes) -> Json:
    """Events are JSON, a slash command is a form, and a tap is JSON in a form."""
    if body.lstrip().startswith(b"{"):
        return dict(json.loads(body))
    form = dict(parse_qsl(body.decode(), max_num_fields=100))
    return dict(json.loads(form["payload"])) if "payload" in form else form


def notice_for(outcomes: Sequence[str]) -> Json | None:
    """What only the sender of a slash command sees."""
    return {"response_type": "ephemeral", "text": HOW_IN_A_CHANNEL} if SLASH_IN_CHANNEL in outcomes else None


class Inbound:
    """People of other organisations count only if they are named: no list of ours was meant for them."""

    def __init__(
        self, threads: Threads, is_named: Callable[[object], bool], bot_id: Callable[[], Awaitable[str]]
    ) -> None:
        self._threads = threads
        self._is_named = is_named
        self._bot_id = bot_id

    async def read(self, payload: Json) -> list[Event]:
        try:
            return await self._read(payload)
        except MALFORMED:
            return [Ignored("malformed")]

    async def _read(self, payload: Json) -> list[Event]:
        match payload.get("type"):
            case "url_verification":
                return [Ignored(CHALLENGE)]
            case "event_callback" if payload["event"]["type"] in ("message", "app_mention"):
                return await self._read_event(payload)
            case "block_actions":
                if not self._is_named(payload["user"]["id"]) and tapped_from_outside(payload):
                    return [Ignored(OUTSIDER)]
                return [read_tap(payload)]
            case "app_rate_limited":
                log.warning("slack_drops_events", fix="Remove the app from busy channels.")
            case None if "command" in payload:
                return [read_slash_command(payload)]
        return [Ignored()]

    async def _read_event(self, payload: Json) -> list[Event]:
        event = payload["event"]
        if not self._is_named(message_in(event).get("user")) and wrote_from_outside(payload):
            return [Ignored(OUTSIDER)]
        bots = [each["user_id"] for each in payload.get("authorizations") or () if each.get("is_bot")]
        needs_bot = "<@" in (message_in(event).get("text") or "") or "parent_user_id" in message_in(event)
        bot = bots[0] if bots else await self._bot_id() if needs_bot else ""
        return [await self._followed(each) for each in read_message(event, bot)]

    async def _followed(self, event: Event) -> Event:
        if not (isinstance(event, Message) and event.group):
            return event
        if event.addressed:
            await self._threads.expect(event)
            return event
        return event.model_copy(update={"addressed": await self._threads.is_follow_up(event)})
