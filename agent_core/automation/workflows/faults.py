"""What is wrong in a workflow's file, and where."""

from collections.abc import Collection
from difflib import get_close_matches

from agent_core.text import shorten

Fault = tuple[tuple[str | int, ...], str]


def nearest(typed: str, known: Collection[str]) -> str:
    if close := get_close_matches(typed.lower()[:64], list(known), n=1):
        return f"Did you mean {close[0]}?"
    return f"There are: {shorten(', '.join(known), 400)}." if known else "There are none."


def no_such(what: str, typed: str, known: Collection[str]) -> str:
    return f"No {what} is called {shorten(typed, 64)}. {nearest(typed, known)}"
