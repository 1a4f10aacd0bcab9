"""What passes between the skill and the browser's process."""

from dataclasses import dataclass
from typing import Literal

Action = Literal["navigate", "click", "type", "scroll", "read", "screenshot"]
# A principal and a conversation.
Visitor = tuple[str, str | None]
START_SECS = 30
# What an action may take beyond one request.
ACTION_SECS = 10
GONE = (
    "That page is not open here: it was closed as idle, it crashed, or another replica holds it. "
    "Navigate again."
)


@dataclass(frozen=True)
class Step:
    action: Action
    url: str
    page: str
    ref: str
    text: str


@dataclass(frozen=True)
class Seen:
    text: str
    png: bytes | None = None
