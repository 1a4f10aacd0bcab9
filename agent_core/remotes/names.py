"""From whatever a server calls its tools to names that every model takes."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from agent_core.skills.protocol import SERVER_MARK

MAX_CHARS = 64
DIGEST_CHARS = 8


def skill_names(server: str, tools: Collection[str]) -> dict[str, str]:
    """By tool. The order of the list has no bearing, so that all replicas agree."""
    prefix = server + SERVER_MARK
    plain = {tool: plain_name(tool) for tool in tools}
    uses = Counter(plain.values())
    names = {}
    for tool, name in plain.items():
        if not name or len(prefix + name) > MAX_CHARS or (name != tool and uses[name] > 1):
            digest = hashlib.sha256(tool.encode()).hexdigest()[:DIGEST_CHARS]
            name = f"{name[: MAX_CHARS - len(prefix) - DIGEST_CHARS - 1]}_{digest}".removeprefix("_")
        names[tool] = prefix + name
    return names


def plain_name(tool: str) -> str:
    letters = "".join(each for each in unicodedata.normalize("NFKD", tool) if not unicodedata.combining(each))
    return "_".join(re.findall(r"[A-Za-z0-9_-]+", letters))
