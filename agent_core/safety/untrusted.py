"""Marks text from outside, so that a model can tell it from the words of the person it serves."""

import regex

OPEN, CLOSE = "<untrusted>", "</untrusted>"
REMOVED = "[tag removed]"

# A model reads past case, spacing, escapes, invisible characters and full-width forms, so this does too.
_BRACKET = r"(?:[<\uff1c\ufe64\u2039\u2329\u27e8\u3008]|&lt;|\\u003c)"
_GAP = r"(?:\\[nrt]|[\s/\\\uff0f\p{Default_Ignorable_Code_Point}])*+"
_NAME = _GAP.join(f"[{letter}{chr(ord(letter) + 0xFEE0)}]" for letter in "untrusted")
LOOKALIKE = regex.compile(rf"{_BRACKET}{_GAP}{_NAME}(?:\s*+>)?", regex.IGNORECASE)


def as_untrusted(text: str) -> str:
    return OPEN + LOOKALIKE.sub(REMOVED, text) + CLOSE
