"""What reading a mail comes to."""

import re
from typing import Literal, TypedDict

# The exit status of a child that prints an Unwanted.
UNWANTED = 3
MAX_HEAD_BYTES = 256 * 1024
_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
# Without "=?", which a mail program would decode into some other address.
_ADDRESS = re.compile(rf"(?!.*=\?){_ATOM}(?:\.{_ATOM})*@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*")

Passage = tuple[Literal["own", "quoted", "forwarded"], str]


class File(TypedDict):
    number: int
    name: str
    mime_type: str
    size: int
    forwarded: bool


class Letter(TypedDict):
    sender: str
    sender_name: str
    subject: str
    message_id: str | None
    # The mails that it follows, oldest first.
    references: list[str]
    passages: list[Passage]
    files: list[File]


class Unwanted(Exception):
    """`reason` is a fixed word, and `cause` a sentence for the operator."""

    def __init__(self, reason: str, cause: str, sender: str | None = None) -> None:
        super().__init__(cause)
        self.reason, self.cause, self.sender = reason, cause, sender


def is_address(text: str) -> bool:
    return len(text) <= 254 and _ADDRESS.fullmatch(text) is not None


def one_line(text: str, limit: int) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())[:limit]
