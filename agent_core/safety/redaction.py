"""Removes secrets from text on its way to a log, a transcript, a model or a caller."""

import re
import threading
from bisect import bisect_right
from collections.abc import Iterable
from itertools import chain
from urllib.parse import unquote

from agent_core.safety.masking import MASK, mask
from agent_core.safety.shapes import credential_spans
from agent_core.safety.spellings import KnownSecrets, Span

__all__ = ["MASK", "Redactor"]

PLACEHOLDER = re.compile(r"\{\{secret:([\w.-]{1,64})\}\}")
SYNTAX = re.compile(r"""[\s\\$`;|&()<>'"]""")
LONG_WORD = re.compile(r"(?<!\\)[A-Za-z0-9+/=]{20,}")
FORMER_VALUES_KEPT = 50


class Redactor:
    """Any thread may call it, or teach it."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._lasting = set(secrets)
        self._stored: dict[str, list[str]] = {}
        self._learning = threading.Lock()
        self._known = KnownSecrets(self._lasting)

    def __call__(self, text: str) -> str:
        return self._masked(text, credential_spans(text))

    def known_only(self, text: str) -> str:
        """For what an owner must judge. Whoever wrote it could hide a command in a credential's shape."""
        return self._masked(text, ())

    def sparingly(self, text: str) -> str:
        """For a record of commands: of a shape that could hold one, only the long words are masked."""
        spans: list[Span] = []
        for start, end in credential_spans(text):
            if SYNTAX.search(text, start, end):
                spans += (word.span() for word in LONG_WORD.finditer(text, start, end))
            else:
                spans.append((start, end))
        return self._masked(text, spans)

    def _masked(self, text: str, shapes: Iterable[Span]) -> str:
        spans = [*self._known.spans(text), *shapes]
        return mask(text, _outside_placeholders(text, spans)) if spans else text

    def holds_secret(self, text: str) -> bool:
        """Whether a known value is in it, in any usual encoding. A mere shape does not count."""
        return any(any(self._known.spans(each)) for each in {text, unquote(text)})

    def add(self, secrets: Iterable[str]) -> None:
        """For as long as the process lives."""
        with self._learning:
            if new := set(secrets) - self._lasting:
                self._lasting |= new
                self._learn()

    def track(self, secrets: Iterable[str], source: str = "") -> None:
        """What `source` holds now. A value that was just replaced may still work, and so stays known."""
        current = set(secrets)
        with self._learning:
            before = self._stored.get(source, [])
            former = [value for value in before if value not in current]
            self._stored[source] = [*current, *former[:FORMER_VALUES_KEPT]]
            if set(self._stored[source]) != set(before):
                self._learn()

    def _learn(self) -> None:
        self._known = KnownSecrets([*self._lasting, *chain(*self._stored.values())])


def _outside_placeholders(text: str, spans: list[Span]) -> list[Span]:
    """A secret that stands in place of the whole name is still masked."""
    if not (placeholders := list(PLACEHOLDER.finditer(text))):
        return spans
    starts = [placeholder.start() for placeholder in placeholders]

    def is_inside(span: Span) -> bool:
        nearest = placeholders[bisect_right(starts, span[0]) - 1]
        return nearest.start() <= span[0] and span[1] <= nearest.end() and span != nearest.span(1)

    return [span for span in spans if not is_inside(span)]
