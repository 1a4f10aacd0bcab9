"""Text and JSON in the forms that Redis and every client can take."""

import json
from datetime import UTC, datetime
from typing import Any

import orjson

Json = dict[str, Any]
# The most that a model is handed as one message.
MAX_TEXT_BYTES = 64 * 1024


class NotJson(str):
    """A body that is only text."""


def to_json(value: object) -> str:
    return orjson.dumps(value).decode()


def iso_time(ms: int) -> str:
    return datetime.fromtimestamp(ms / 1000, UTC).isoformat(timespec="milliseconds")


def plain_json(text: str) -> str:
    """What a reader of this JSON would get: no needless escapes, and the last of two equal keys.

    An integer too large for other readers becomes text. What is not JSON stays as it is.
    """
    try:
        value = json.loads(text, parse_int=lambda digits: int(digits) if len(digits) < 19 else digits)
        return json.dumps(value, ensure_ascii=False)
    except (ValueError, RecursionError):
        return text


def well_formed(text: str) -> str:
    """Join surrogate halves that arrived apart, and replace lone ones, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… [{len(text) - limit} more characters cut]"
