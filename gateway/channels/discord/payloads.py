"""The parts that Discord's messages and interactions have in common."""

import hashlib

from agent_core.text import Json
from gateway.channels.discord.settings import SNOWFLAKE
from gateway.channels.events import Attachment

# A private thread stands alone, or its notes and sessions could be read from its channel.
PUBLIC_THREADS = (10, 11)


def snowflake(value: object) -> str:
    """An id becomes part of a path, so nothing else may pass for one."""
    if not SNOWFLAKE.fullmatch(text := str(value)):
        raise ValueError("It is not an id.")
    return text


def digest(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:16]


def parent_of(channel: Json) -> str | None:
    """Only for a public thread, since a channel's parent is its category."""
    return snowflake(channel["parent_id"]) if channel.get("type") in PUBLIC_THREADS else None


def in_server(channel: str, parent: str | None) -> Json:
    """A thread is a conversation within its channel, so whatever admits the channel admits the thread."""
    return {"group": True, "chat": parent or channel, "thread": channel if parent else None}


def sender_of(user: Json, member: Json | None) -> Json:
    name = (member or {}).get("nick") or user.get("global_name") or user.get("username") or ""
    return {"sender": snowflake(user["id"]), "sender_name": name}


def attachment_of(file: Json, *, quoted: bool = False) -> Attachment:
    """The shared layer tells photos and voice notes by their type."""
    mime_type = (file.get("content_type") or "").partition(";")[0] or None
    if mime_type and mime_type.startswith("video/"):
        return Attachment(kind="other", name="video", quoted=quoted)
    name, size = file.get("filename", ""), file.get("size")
    return Attachment(
        kind="document", ref=file["url"], name=name, mime_type=mime_type, size=size, quoted=quoted
    )
