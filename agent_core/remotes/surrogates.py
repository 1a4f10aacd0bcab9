"""JavaScript leaves half a surrogate pair where it cuts an emoji, and the SDK's parser refuses that."""

import re

HALF = re.compile(rb"\\u[dD][89a-fA-F]")
LONE_HALF = re.compile(
    rb"\\ud(?:[89ab][0-9a-f]{2}(?!\\ud[c-f])|(?<!\\ud[89ab][0-9a-f]{2}\\ud)[c-f][0-9a-f]{2})", re.IGNORECASE
)
# Stands in for an escaped backslash, after which a "u" is only a letter. No UTF-8 holds it.
BACKSLASH = b"\xff"


def mended(json: bytes) -> bytes:
    """Whole lines of JSON, with U+FFFD for each lone half."""
    if not HALF.search(json) or BACKSLASH in json:
        return json
    return LONE_HALF.sub(rb"\\ufffd", json.replace(rb"\\", BACKSLASH)).replace(BACKSLASH, rb"\\")
