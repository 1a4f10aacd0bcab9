"""Dotted keys, as in TOML: a part that holds a dot stands in quotes."""

import re
from collections.abc import Sequence

KeyPath = tuple[str, ...]
PART = r"""(?:"([^"]+)"|'([^']+)'|([^."']+))"""


def split_key(key: str) -> KeyPath:
    """Empty for text that is no key."""
    if not (key.isprintable() and re.fullmatch(rf"{PART}(?:\.{PART})*", key)):
        return ()
    return tuple("".join(forms) for forms in re.findall(PART, key))


def join_key(path: Sequence[str]) -> str:
    return ".".join(
        f"'{part}'" if '"' in part else f'"{part}"' if {*".'"} & {*part} else part for part in path
    )


def is_within(key: str, table: str) -> bool:
    return key == table or key.startswith(f"{table}.")
