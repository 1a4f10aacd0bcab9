"""Removes secrets from text on its way to a log, a model or a caller."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from agent_core.text import to_json

MASK = "[redacted]"
# Shorter values are placeholders such as "ollama", and masking them would garble ordinary text.
MIN_SECRET_LENGTH = 8
LANEWAY_TOKEN = r"lw_[\w-]{43}"


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        spellings = {
            spelling
            for secret in secrets
            if len(secret) >= MIN_SECRET_LENGTH and secret.isprintable()
            for spelling in (secret, quote(secret, safe=""), to_json(secret)[1:-1])
        }
        longest_first = sorted(spellings, key=len, reverse=True)
        self._pattern = re.compile("|".join([LANEWAY_TOKEN, *map(re.escape, longest_first)]))

    def __call__(self, text: str) -> str:
        return self._pattern.sub(MASK, text)
