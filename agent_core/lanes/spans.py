"""What a holder did and for how long, for the operator's timeline. It rides on the job's next write."""

from collections.abc import Iterator
from typing import NamedTuple

import orjson

from agent_core.text import Json, to_json


class Span(NamedTuple):
    """One with no `ms` had only begun. `facts` hold names and numbers, and nothing of a message."""

    kind: str
    at_ms: int
    ms: int | None
    facts: Json


class Spans:
    def __init__(self) -> None:
        self._unwritten: list[str] = []

    def add(self, kind: str, at_ms: int, ended_ms: int | None, facts: Json) -> None:
        ms = None if ended_ms is None else ended_ms - at_ms
        self._unwritten.append(to_json([kind, at_ms, ms, facts]) + "\n")

    def take(self) -> str | None:
        lines, self._unwritten = "".join(self._unwritten), []
        return lines or None


def spans_in(stored: str) -> Iterator[Span]:
    return (Span(*orjson.loads(line)) for line in stored.split("\n") if line.startswith("["))
