"""Reads a message that came by the Gateway."""

import re
import time
from datetime import datetime

from agent_core.lanes.settings import DAY_SECS
from agent_core.text import Json
from gateway.channels.discord.directory import Directory
from gateway.channels.discord.payloads import (
    PUBLIC_THREADS,
    attachment_of,
    digest,
    in_server,
    sender_of,
    snowflake,
)
from gateway.channels.events import Attachment, Event, Ignored, Message

WRITTEN_BY_PEOPLE = (0, 19)
FORWARD = 1
MENTION = re.compile(r"<@!?([0-9]+)>")
# It completes "I cannot use this ...".
HIDDEN = "message, whose text Discord hides from me. Mention me and not my role, and leave @ on in a reply"


async def read_message(message: Json, bot: str, directory: Directory, *, edited: bool) -> Event:
    author = message.get("author", {}) if edited else message["author"]
    from_a_program = author.get("bot") or author.get("system") or message.get("webhook_id")
    if from_a_program or not author or message.get("type", 0) not in WRITTEN_BY_PEOPLE:
        return Ignored()
    if edited and not _is_fresh_edit(message):
        return Ignored()

    channel, sender = snowflake(message["channel_id"]), sender_of(author, message.get("member"))
    original = message.get("referenced_message") or {}
    where: Json = {"chat": sender["sender"]}
    names = [f"<@{bot}>", f"<@!{bot}>"]
    if guild := message.get("guild_id"):
        role = await directory.role_of(bot, snowflake(guild)) if message.get("mention_roles") else None
        people = [*message.get("mentions", ()), original.get("author", {})]
        if role not in message.get("mention_roles", ()) and all(each.get("id") != bot for each in people):
            return Ignored()
        names.append(f"<@&{role}>")
        may_be_thread = message.get("channel_type", PUBLIC_THREADS[0]) in PUBLIC_THREADS
        where = in_server(channel, await directory.parent_of(channel) if may_be_thread else None)

    forwarded = (message.get("message_reference") or {}).get("type") == FORWARD
    said = message["message_snapshots"][0]["message"] if forwarded else message
    text, files = _text(said, [] if forwarded else names), _attachments(said)
    if text or files:
        quoted = (attachment_of(file, quoted=True) for file in original.get("attachments", ()))
        files += [file for file in quoted if file.ref]
    elif guild:
        files = [Attachment(kind="other", name=HIDDEN)]
    when = message.get("edited_timestamp" if edited else "timestamp")
    return Message(
        **(where | sender),
        key=f"{snowflake(message['id'])} {when}" if edited else snowflake(message["id"]),
        id=message["id"],
        version=digest(text),
        route=channel,
        text=text,
        attachments=[] if edited else files,
        addressed=True,
        sent_at=when and _seconds(when),
        quoted=_text(original, []),
        forwarded=forwarded,
        edited=edited,
    )


def _is_fresh_edit(message: Json) -> bool:
    """A link's preview is an update too. Past the span of dedupe, a pin could not be told from an edit."""
    if not (message.get("edited_timestamp") and message.get("content")):
        return False
    return time.time() - _seconds(message["timestamp"]) < DAY_SECS


def _seconds(timestamp: str) -> int:
    return int(datetime.fromisoformat(timestamp).timestamp())


def _text(message: Json, names: list[str]) -> str:
    """Less any of `names` at its start, and with people's usernames for their numbers."""
    text: str = (message.get("content") or "").strip()
    if name := next((name for name in names if text.startswith(name)), None):
        text = text.removeprefix(name).lstrip(" ,:\n") or text
    usernames = {user["id"]: f"@{user['username']}" for user in message.get("mentions", ())}
    return MENTION.sub(lambda match: usernames.get(match[1], match[0]), text)


def _attachments(message: Json) -> list[Attachment]:
    unusable = [name for name, key in (("sticker", "sticker_items"), ("poll", "poll")) if message.get(key)]
    files = list(map(attachment_of, message.get("attachments", ())))
    return files + [Attachment(kind="other", name=name) for name in unusable]
