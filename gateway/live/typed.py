"""Reads a value as people type it: bare words, numbers, and lists or tables in TOML or JSON."""

import tomllib
from contextlib import suppress

import orjson

from gateway.live.keys import Kind

SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def value_of(typed: object, kind: Kind) -> object:
    """What makes no sense is passed on as it is, for the settings' own checks to explain."""
    if not isinstance(typed, str) or kind in ("text", "choice", "secret"):
        return typed
    text = typed.strip()
    if kind == "switch":
        return SWITCH.get(text.lower(), typed)
    if kind in ("list", "secrets"):
        if text.startswith("[") and isinstance(written := _parsed(text), list):
            return written
        words = text.removeprefix("[").removesuffix("]").replace("\n", ",").split(",")
        return [word.strip() for word in words if word.strip()]
    return _parsed(text or "[]") if kind == "rules" else _parsed(text)


def _parsed(text: str) -> object:
    with suppress(ValueError):
        return orjson.loads(text)
    with suppress(ValueError, RecursionError):
        return tomllib.loads(f"value = {text}")["value"]
    return text
