"""What passes between the skill and the browser, which is loaded only when it is first used."""

from dataclasses import dataclass
from typing import Literal

Action = Literal["navigate", "click", "type", "scroll", "read", "screenshot"]
START_SECS = 30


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
