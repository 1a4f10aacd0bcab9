"""Reads the events `message` and `app_mention`."""

import hashlib

from agent_core.lanes.settings import DAY_SECS
from agent_core.text import Json
from gateway.channels.events import Event, Ignored, Message
from gateway.channels.framing import is_command
from gateway.channels.slack.files import attachment_of
from gateway.channels.slack.words import as_plain_text, mentions, opens_with_a_mention, with_command

BY_A_PERSON = (None, "file_share", "thread_broadcast", "me_message")
SLACKBOT = "USLACKBOT"


def is_direct(channel: str) -> bool:
    return channel.startswith("D")


def place_of(channel: str, sender: str, message: Json) -> Json:
    """In a channel every message is in a thread, or starts one. Direct messages need none."""
    own, thread = message["ts"], message.get("thread_ts")
    if is_direct(channel):
        # A message names itself as its thread once it has replies.
        return {"id": own, "chat": sender, "route": channel, "thread": None if thread == own else thread}
    return {"id": own, "chat": channel, "thread": thread or own, "group": True}


def message_in(event: Json) -> Json:
    message: Json = event["message"] if event.get("subtype") == "message_changed" else event
    return message


def read_message(event: Json, bot: str) -> list[Event]:
    message = message_in(event)
    sender, written = message.get("user"), message.get("text") or ""
    if message.get("bot_id") or sender in (None, bot, SLACKBOT) or message.get("subtype") not in BY_A_PERSON:
        return [Ignored()]
    edit = message.get("edited")
    if (edit or message is not event) and not _is_fresh_edit(message, event.get("previous_message", {})):
        return [Ignored()]
    named = event["type"] == "app_mention" or mentions(written, bot)
    if not (named or is_direct(event["channel"])) and opens_with_a_mention(written):
        return [Ignored()]

    text, shared = with_command(as_plain_text(written, bot)), _shared_text(message)
    version = hashlib.sha256(ascii(written).encode()).hexdigest()[:16]
    read = Message(
        **place_of(event["channel"], message["user"], message),
        # A mention's two events have different ids, and the same `ts`.
        key=f"{message['ts']} {edit['ts']} {version}" if edit else message["ts"],
        version=version,
        sender=message["user"],
        sender_name=(message.get("user_profile") or {}).get("real_name") or "",
        text=text or shared,
        attachments=[] if edit else [attachment_of(file) for file in message.get("files") or ()],
        addressed=named or message.get("parent_user_id") == bot,
        sent_at=_seconds((edit or message)["ts"]),
        quoted=shared if text else "",
        forwarded=bool(shared and not text),
        edited=bool(edit),
    )
    is_mention = named and read.group and not (edit or is_command(read))
    return _as_album(read) if is_mention and (read.attachments or event["type"] == "app_mention") else [read]


def _as_album(mention: Message) -> list[Event]:
    """`app_mention` can come first and lack the files, which then join its turn as a message of their own."""
    words = mention.model_copy(update={"album": mention.id, "attachments": []})
    if not mention.attachments:
        return [words]
    alone = {"key": f"{mention.id} files", "album": mention.id, "version": None, "text": "", "quoted": ""}
    return [words, mention.model_copy(update=alone)]


def _is_fresh_edit(message: Json, previous: Json) -> bool:
    """A message also changes when a link in it unfurls, or it gets a reply."""
    if not message.get("edited") or message.get("text") == previous.get("text"):
        return False
    # Past the span of dedupe, a repeat could not be told from a real one.
    return _seconds(message["edited"]["ts"]) - _seconds(message["ts"]) <= DAY_SECS


def _shared_text(message: Json) -> str:
    shared = [each.get("text") or "" for each in message.get("attachments") or () if each.get("is_share")]
    return as_plain_text("\n\n".join(shared))


def _seconds(ts: str) -> int:
    return int(ts.partition(".")[0])
