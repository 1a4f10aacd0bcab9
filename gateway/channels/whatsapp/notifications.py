"""Reads a webhook's body, which may hold many messages and statuses, for several numbers."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

from agent_core.text import Json
from gateway.channels.events import MALFORMED, Attachment, Event, Ignored, Message, Undelivered, or_malformed

WINDOW_CLOSED = 131047
MEDIA: dict[str, Literal["photo", "voice", "document"]] = {
    "image": "photo",
    "audio": "voice",
    "document": "document",
}
UNUSABLE = {
    "video": "video",
    "sticker": "sticker",
    "contacts": "contact",
    "order": "order",
    "unsupported": "kind of message",
    "unknown": "kind of message",
}


def read_notification(body: Json, phone_number_id: str) -> Iterator[Event]:
    for entry in body.get("entry", ()):
        try:
            for change in entry.get("changes", ()):
                yield from _read_change(change.get("value", {}), phone_number_id)
        except MALFORMED:
            yield Ignored("malformed")


def describe_error(error: Json) -> str:
    words = [error.get("message") or error.get("title"), error.get("error_data", {}).get("details")]
    return f"WhatsApp error {error.get('code')}: {' '.join(dict.fromkeys(filter(None, words)))}"


def _read_change(value: Json, phone_number_id: str) -> Iterator[Event]:
    messages, statuses = value.get("messages", ()), value.get("statuses", ())
    if not (messages or statuses):
        yield Ignored()
    elif value["metadata"]["phone_number_id"] != phone_number_id:
        yield from (Ignored("other_number") for _ in [*messages, *statuses])
    else:
        names = {
            contact.get(key): contact.get("profile", {}).get("name", "")
            for contact in value.get("contacts", ())
            for key in ("wa_id", "user_id")
        }
        yield from (or_malformed(partial(_read_message, names=names), message) for message in messages)
        yield from (or_malformed(_read_status, status) for status in statuses)


def _read_message(message: Json, names: dict[str, str]) -> Event:
    if message.get("group_id"):
        return Ignored()
    kind, phone = message["type"], message.get("from") or None
    # The number may be hidden tomorrow, or be someone else's, and the scoped id may not.
    sender = message.get("from_user_id") or message["from"]
    content, context = message.get(kind, {}), message.get("context", {})
    return Message(
        key=message["id"],
        id=message["id"],
        chat=sender,
        route=phone,
        sender=sender,
        sender_alias=phone if phone != sender else None,
        sender_name=names.get(sender) or (phone and names.get(phone)) or "",
        text=_text(kind, content),
        attachments=_attachments(kind, content),
        sent_at=message.get("timestamp"),
        forwarded=bool(context.get("forwarded") or context.get("frequently_forwarded")),
    )


def _text(kind: str, content: Json) -> str:
    match kind:
        case "text":
            return str(content["body"])
        case "interactive":
            tapped = content.get("button_reply") or content.get("list_reply") or {"id": ""}
            # Our own buttons carry a command. Another sender's id would mean nothing to the model.
            return str(tapped["id"] if tapped["id"].startswith("/") else tapped.get("title", ""))
        case "button":
            return str(content["text"])
        case "location":
            return f"[Location: {content['latitude']}, {content['longitude']}]"
        case "image" | "video" | "document":
            return str(content.get("caption", ""))
    return ""


def _attachments(kind: str, content: Json) -> list[Attachment]:
    if kind in MEDIA:
        name, mime_type = content.get("filename", ""), content.get("mime_type")
        return [Attachment(kind=MEDIA[kind], ref=content["id"], name=name, mime_type=mime_type)]
    return [Attachment(kind="other", name=UNUSABLE[kind])] if kind in UNUSABLE else []


def _read_status(status: Json) -> Event:
    if status["status"] != "failed":
        return Ignored("status")
    [error, *_] = status.get("errors") or [{}]
    return Undelivered(
        chat=status.get("recipient_user_id") or status["recipient_id"],
        message_id=status["id"],
        cause=describe_error(error),
        window_closed=error.get("code") == WINDOW_CLOSED,
    )
