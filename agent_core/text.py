"""Text and JSON in the forms that Redis and every client can take."""

from typing import Any

import orjson

Json = dict[str, Any]


def to_json(value: object) -> str:
    return orjson.dumps(value).decode()


def well_formed(text: str) -> str:
    """Join surrogate halves that arrived apart, and replace lone ones, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… [{len(text) - limit} more characters cut]"
