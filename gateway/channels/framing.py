"""A chat message as the model reads it: its words, under what the platform says about them."""

import time
from datetime import UTC, datetime

import regex

from agent_core.safety.untrusted import as_untrusted
from agent_core.text import shorten, to_json
from agent_core.turn.commands import parse_command
from agent_core.turn.inbound import MAX_MESSAGE_BYTES
from gateway.channels.events import Message

LATE_SECS = 600
MAX_QUOTED_CHARS = 1000
MAX_NAME_CHARS = 64
# What a model could take for the note that names a speaker, in any case, spacing or width.
_GAP = r"[\s\p{Default_Ignorable_Code_Point}]*+"
_FROM = _GAP.join(f"[{letter}{chr(ord(letter) + 0xFEE0)}]" for letter in "from")
SPEAKER_NOTE = regex.compile(
    rf"[^\P{{Ps}}(]{_GAP}{_FROM}(?={_GAP}\p{{QMark}}|[^\p{{Pe}}\n]{{0,200}}:)", regex.I
)


def is_command(message: Message) -> bool:
    return not message.forwarded and parse_command(message.text) is not None


def short_name(message: Message) -> str:
    return message.sender_name[:MAX_NAME_CHARS]


def as_typed(text: str) -> str:
    """For a group, where a member's words must not pass for another's."""
    return SPEAKER_NOTE.sub("[The same speaker typed: from", text)


def frame(message: Message, identity: str) -> str:
    text = shorten(message.text, MAX_MESSAGE_BYTES // 4)
    if is_command(message):
        return text
    notes = []
    if message.sent_at and time.time() - message.sent_at > LATE_SECS:
        notes.append(f"Sent {datetime.fromtimestamp(message.sent_at, UTC):%Y-%m-%d %H:%M} UTC")
    if message.edited:
        notes.append("An earlier message, edited")
    if message.quoted:
        notes.append(f"In reply to {as_untrusted(shorten(message.quoted, MAX_QUOTED_CHARS))}")
    if message.forwarded:
        notes.append("Forwarded")
        text = text and as_untrusted(text)
    framed = "\n".join([*(f"[{note}]" for note in notes), text]).strip()
    if not message.group:
        return framed
    name = as_typed(short_name(message) or message.sender)
    return f"[From {to_json(name)}, {identity}]\n{as_typed(framed)}".strip()
