"""A skill's attachments, as a client gets them and as the model is told of them."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from typing import NotRequired, TypedDict

from agent_core.skills.protocol import Attachment
from agent_core.text import shorten, well_formed

MAX_FILES = 20
MAX_BYTES = 4 * 2**20
TEXT_ENDINGS = ("json", "xml", "yaml", "javascript")


class File(TypedDict):
    """With neither `text` nor `base64`, it was left out."""

    media_type: str
    size: int
    text: NotRequired[str]
    base64: NotRequired[str]


def pack(attachments: Sequence[Attachment], redact: Callable[[str], str]) -> list[File]:
    files, room = [], MAX_BYTES
    for attachment in attachments[:MAX_FILES]:
        file = _outline(attachment)
        if file["size"] <= room:
            room -= file["size"]
            kind = file["media_type"].partition(";")[0].strip().lower()
            if kind.startswith("text/") or kind.endswith(TEXT_ENDINGS):
                file["text"] = redact(attachment.data.decode(errors="replace"))
            else:
                file["base64"] = b64encode(attachment.data).decode()
        files.append(file)
    if rest := attachments[MAX_FILES:]:
        files.append(File(media_type=f"{len(rest)} more files", size=sum(len(each.data) for each in rest)))
    return files


def describe(attachments: Sequence[Attachment]) -> str:
    return "\n".join(left_out(_outline(attachment)) for attachment in attachments[:MAX_FILES])


def left_out(file: File) -> str:
    return f"[Attached but not shown: {file['media_type']}, {file['size']:,} bytes.]"


def _outline(attachment: Attachment) -> File:
    return File(media_type=well_formed(shorten(attachment.media_type, 100)), size=len(attachment.data))
