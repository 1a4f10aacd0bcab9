"""Reads one of Telegram's updates."""

import hashlib
import re
from dataclasses import dataclass

from agent_core.lanes.settings import DAY_SECS
from agent_core.text import Json
from agent_core.turn.commands import Command, parse_command
from gateway.channels.events import Attachment, Event, Ignored, Message

KINDS = ["message", "edited_message", "callback_query"]
GENERAL_TOPIC = "general"
COMMAND = re.compile(r"(/\w+)(?:@(\w+))?(?=\s|$)")
# An animation also has a `document`, so these are looked for first.
UNUSABLE = ("animation", "sticker", "video", "video_note", "contact", "poll", "dice", "story", "rich_message")


@dataclass(frozen=True)
class Bot:
    id: str
    username: str


def needs_username(update: Json) -> bool:
    message = update.get("message") or update.get("edited_message")
    return bool(message and _in_group(message) and "@" in _text_of(message))


def read_update(update: Json, bot: Bot) -> Event:
    if tap := update.get("callback_query"):
        if not (tap.get("data") and (message := tap.get("message"))):
            return Ignored()
        fields = {"key": update["update_id"], "text": tap["data"], "addressed": True, "tap": tap["id"]}
        return Message(**_place(message), **_sender(tap["from"]), **fields)

    edited = "edited_message" in update
    message = update.get("edited_message" if edited else "message")
    # An anonymous admin or a channel shows a made-up sender, which many share.
    if not message or "sender_chat" in message or message["from"].get("is_bot"):
        return Ignored()
    # Past the span of dedupe, an edit that left the text alone could not be told from a real one.
    if edited and (not _text_of(message) or message["edit_date"] - message["date"] > DAY_SECS):
        return Ignored()

    text, addressed = _as_addressed(message, bot)
    if text is None:
        return Ignored()
    original = _replied_to(message)
    text, files = text or _location(message), _attachments(message)
    if text or files:
        files += [each.model_copy(update={"quoted": True}) for each in _attachments(original) if each.ref]
    return Message(
        **_place(message),
        **_sender(message["from"]),
        key=update["update_id"],
        version=hashlib.sha256(ascii(_text_of(message)).encode()).hexdigest(),
        text=text,
        attachments=[] if edited else files,
        addressed=addressed or str(original.get("from", {}).get("id")) == bot.id,
        sent_at=message["edit_date" if edited else "date"],
        quoted=message.get("quote", {}).get("text") or _text_of(original),
        forwarded="forward_origin" in message,
        edited=edited,
        album=message.get("media_group_id"),
    )


def _in_group(message: Json) -> bool:
    return bool(message["chat"]["type"] != "private")


def _text_of(message: Json) -> str:
    return message.get("text") or message.get("caption") or ""


def _place(message: Json) -> Json:
    # A plain chain of replies has a thread id too.
    thread = message["message_thread_id"] if message.get("is_topic_message") else None
    return {
        "id": message["message_id"],
        "chat": message["chat"]["id"],
        "thread": thread,
        "group": _in_group(message),
        "route": GENERAL_TOPIC if message["chat"].get("is_forum") and not thread else None,
    }


def _sender(user: Json) -> Json:
    name = " ".join(filter(None, [user.get("first_name"), user.get("last_name")]))
    return {"sender": user["id"], "sender_name": name}


def _replied_to(message: Json) -> Json:
    """Each message in a topic counts as a reply to the one that opened it."""
    original: Json = message.get("reply_to_message", {})
    return {} if "forum_topic_created" in original else original


def _as_addressed(message: Json, bot: Bot) -> tuple[str | None, bool]:
    """The text less the bot's name at its start, or None for another bot's; and whether it names ours."""
    text = _text_of(message)
    units = text.encode("utf-16-le", "surrogatepass")
    handle = f"@{bot.username}".lower().encode("utf-16-le")
    named = False
    for entity in message.get("entities") or message.get("caption_entities") or ():
        start, end = 2 * entity["offset"], 2 * (entity["offset"] + entity["length"])
        if entity["type"] == "text_mention":
            named |= str(entity["user"]["id"]) == bot.id
        elif entity["type"] == "mention" and units[start:end].lower() == handle:
            named = True
            if start == 0:
                text = text[entity["length"] :].lstrip(" ,:\n") or text

    if not (command := COMMAND.match(text)) or "forward_origin" in message:
        return text, named
    word, target = command.groups()
    if target and _in_group(message) and target.lower() != bot.username.lower():
        return None, False
    text = Command.HELP if word == "/start" else word + text[command.end() :]
    return text, named or bool(target) or parse_command(text) is not None


def _location(message: Json) -> str:
    place = message.get("location")
    return f"[Location: {place['latitude']}, {place['longitude']}]" if place else ""


def _attachments(message: Json) -> list[Attachment]:
    if unusable := next((kind for kind in UNUSABLE if kind in message), None):
        return [Attachment(kind="other", name=unusable.replace("_", " "))]
    if "photo" in message:
        largest = max(message["photo"], key=lambda size: size["width"])
        return [Attachment(kind="photo", **_file(largest))]
    if sound := message.get("voice") or message.get("audio"):
        return [Attachment(kind="voice", **_file(sound))]
    return [Attachment(kind="document", **_file(message["document"]))] if "document" in message else []


def _file(file: Json) -> Json:
    return {
        "ref": file["file_id"],
        "name": file.get("file_name", ""),
        "mime_type": file.get("mime_type"),
        "size": file.get("file_size"),
    }
