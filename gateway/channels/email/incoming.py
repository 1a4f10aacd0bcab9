"""A mail that has been read, as the channel layer's Message."""

import hashlib
import mimetypes

from agent_core.safety.untrusted import as_untrusted
from agent_core.text import shorten, to_json, well_formed
from agent_core.turn.commands import parse_command
from agent_core.turn.inbound import MAX_MESSAGE_BYTES
from gateway.channels.email import threads
from gateway.channels.email.reading.letter import File, Letter
from gateway.channels.events import Attachment, Message

MAX_FILES = 10
# Short of where the layer cuts a text, which would take the closing mark off an untrusted passage.
MAX_CHARS = MAX_MESSAGE_BYTES // 4 - 1000
# A line this long was probably wrapped by the sender's mail program.
WRAPPED_CHARS = 60
_NOTES = {"quoted": "[Quoting]", "forwarded": "[Forwarded]"}


def as_message(letter: Letter, raw: bytes, place: str, arrived: float, trouble: str | None) -> Message:
    """`place` finds the mail again. `trouble` says why only its headers were read."""
    subject, own_id = well_formed(threads.untagged(letter["subject"])), letter["message_id"]
    # Some programs give every mail the same id, and each delivery adds headers of its own.
    content = ascii([own_id, subject, letter["passages"], letter["files"]]).encode() if own_id else raw
    key = hashlib.sha256(content).hexdigest()[:32]
    if trouble:
        text, attachments = "", [Attachment(kind="other", name=f"mail, {trouble}")]
    else:
        text = _text(letter, subject)
        attachments = [_attachment(file, place) for file in letter["files"][:MAX_FILES]]
    if len(letter["files"]) > MAX_FILES:
        attachments.append(Attachment(kind="other", name=f"mail's attachments after the first {MAX_FILES}"))
    return Message(
        key=key,
        id=key,
        chat=letter["sender"],
        thread=threads.thread_of(letter, key),
        route=to_json({"subject": subject, "parent": own_id, "references": letter["references"]}),
        sender=letter["sender"],
        sender_name=letter["sender_name"],
        text=text,
        attachments=attachments,
        sent_at=int(arrived),
    )


def _text(letter: Letter, subject: str) -> str:
    passages = letter["passages"]
    if passages and passages[0][0] == "own" and parse_command(passages[0][1]):
        return _command(passages[0][1])
    pieces, room = [], MAX_CHARS
    for kind, words in passages:
        if room <= 0:
            pieces.append("[The rest of this mail was cut.]")
            break
        piece = shorten(words, room)
        pieces.append(piece if kind == "own" else f"{_NOTES[kind]}\n{_marked(piece, room)}")
        room -= len(pieces[-1]) + 2
    # It comes last, since the first word may name an agent. A forwarded mail brings its own.
    if subject and not threads.named_thread(letter) and all(kind != "forwarded" for kind, _ in passages):
        if letter["references"]:
            pieces.append(f"[Subject: {as_untrusted(subject)}]")
        else:
            pieces.append(f"[Subject: {subject}]" if pieces else subject)
    return "\n\n".join(pieces)


def _marked(words: str, room: int) -> str:
    """Removing imitations of the mark can lengthen a text."""
    marked = as_untrusted(words)
    return marked if len(marked) < room + 100 else as_untrusted(shorten(words, room // 2))


def _command(text: str) -> str:
    """Its line, without the greeting that people put under it."""
    lines = text.split("\n")
    last = next((at for at, line in enumerate(lines) if not WRAPPED_CHARS <= len(line) <= 78), len(lines))
    return " ".join(lines[: last + 1]).strip()


def _attachment(file: File, place: str) -> Attachment:
    mime_type = file["mime_type"]
    if mime_type == "application/octet-stream":
        mime_type = mimetypes.types_map.get("." + file["name"].rpartition(".")[2].lower(), mime_type)
    return Attachment(
        kind="document",
        ref=f"{place}/{file['number']}",
        name=file["name"],
        mime_type=mime_type,
        size=file["size"],
        # What is said in someone else's recording must not pass for the sender's words.
        quoted=file["forwarded"] and mime_type.startswith("audio/"),
    )
