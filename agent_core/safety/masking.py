"""Puts the mask over parts of a text. What was JSON, or lines of JSON, stays so."""

import re
from bisect import bisect_right
from collections.abc import Iterable

import orjson

from agent_core.safety.spellings import Span
from agent_core.text import well_formed

MASK = "[redacted]"
JSON_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*"|[^\s,:\[\]{}"]++')


def mask(text: str, spans: Iterable[Span]) -> str:
    merged = _merged(spans)
    masked = _covered(text, merged)
    if _is_json(text) and not _is_json(masked):
        return _masked_by_scalar(text, merged)
    return masked


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _covered(text: str, spans: Iterable[Span]) -> str:
    kept, position = [], 0
    for start, end in spans:
        kept.append(text[position:start])
        position = end
    return MASK.join([*kept, text[position:]])


def _masked_by_scalar(text: str, spans: list[Span]) -> str:
    """For a span that lies in a number, cuts an escape, or runs from one string into the next."""
    starts, ends = zip(*spans, strict=True)

    def replace(scalar: re.Match[str]) -> str:
        left, right = scalar.span()
        touching = spans[bisect_right(ends, left) : bisect_right(starts, right - 1)]
        if not touching:
            return scalar[0]
        inside = [(max(start, left + 1) - left, min(end, right - 1) - left) for start, end in touching]
        masked = _covered(scalar[0], inside)
        return masked if masked.startswith('"') and _parses(masked) else f'"{MASK}"'

    return JSON_SCALAR.sub(replace, text)


def _is_json(text: str) -> bool:
    """A bare number is more likely plain text."""
    if not text.lstrip().startswith(("{", "[", '"')):
        return False
    return _parses(text) or all(map(_parses, text.strip().split("\n")))


def _parses(text: str) -> bool:
    try:
        orjson.loads(well_formed(text))
    except orjson.JSONDecodeError:
        return False
    return True
