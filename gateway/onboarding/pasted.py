"""Keys and addresses as people paste them. No message quotes a key."""

import os
import re
import unicodedata
from typing import BinaryIO

from agent_core.errors import InvalidInput

MAX_KEY_CHARS = 4000
QUOTES = "\"'`\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb<>"
# A line of a .env or a shell's profile, or a header.
LEAD = re.compile(r"^(?:(?:export\s+)?[A-Z0-9_]+_(?:KEY|TOKEN)\s*=|(?:Authorization:\s*)?Bearer\s)")


def clean_key(pasted: str, what: str = "key") -> str:
    if len(pasted) > MAX_KEY_CHARS:
        raise InvalidInput(f"The {what} is longer than {MAX_KEY_CHARS} characters. Give the {what} alone.")
    visible = "".join(sign for sign in pasted if unicodedata.category(sign) != "Cf")
    key = _bare(LEAD.sub("", _bare(visible)))
    if not key:
        raise InvalidInput(f"The {what} is empty.")
    if len(key.split()) > 1:
        raise InvalidInput(f"The {what} has a space or a line break inside it. Give the {what} alone.")
    if not (key.isascii() and key.isprintable()):
        raise InvalidInput(f"The {what} holds a character that no {what} has. Copy it again, in full.")
    return key


def key_from_variable(name: str, what: str = "key") -> str:
    if not (value := os.environ.get(name, "")).strip():
        # The name is not shown, since it may be the key itself.
        raise InvalidInput(f"The variable for the {what} is not set. Give its name, and not its value.")
    return clean_key(value, what)


def key_from_stream(stream: BinaryIO) -> str:
    try:
        return clean_key(stream.read(4 * MAX_KEY_CHARS).decode("utf-8-sig"))
    except UnicodeError:
        raise InvalidInput("Standard input is not UTF-8. Save the key again as UTF-8.") from None


def clean_address(pasted: str) -> str:
    """A bare host and port gets http:// and /v1, as servers of one's own have them."""
    address = _bare(pasted)
    if "://" not in address:
        address = f"{'http' if re.match(r'[^/]+:[0-9]+(/|$)', address) else 'https'}://{address}"
    return address.rstrip("/") + ("" if "/" in address.rstrip("/").partition("://")[2] else "/v1")


def _bare(text: str) -> str:
    return text.strip().rstrip(",;").strip(QUOTES).strip()
