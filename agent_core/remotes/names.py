"""From whatever a server calls its tools and their arguments to names that every model takes."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from agent_core.skills.protocol import SERVER_MARK

MAX_CHARS = 64
DIGEST_CHARS = 8
ARGUMENT = re.compile(rf"[A-Za-z0-9_.-]{{1,{MAX_CHARS}}}")


def skill_names(server: str, tools: Collection[str]) -> dict[str, str]:
    """By tool. The order of the list has no bearing, so that all replicas agree."""
    prefix = server + SERVER_MARK
    plain = {tool: plain_name(tool) for tool in tools}
    uses = Counter(plain.values())
    names = {}
    for tool, name in plain.items():
        if not name or len(prefix + name) > MAX_CHARS or (name != tool and uses[name] > 1):
            name = _with_digest(name, tool, MAX_CHARS - len(prefix))
        names[tool] = prefix + name
    return names


def argument_names(written: Collection[str]) -> dict[str, str]:
    """New names for those over which a model's API would refuse the whole request."""
    taken = {name for name in written if ARGUMENT.fullmatch(name)}
    names = {}
    for argument in sorted({*written} - taken):
        name = plain_name(argument)
        while name in taken or not ARGUMENT.fullmatch(name):
            name = _with_digest(name, name + argument, MAX_CHARS)
        taken.add(name)
        names[argument] = name
    return names


def _with_digest(name: str, source: str, limit: int) -> str:
    digest = hashlib.sha256(source.encode()).hexdigest()[:DIGEST_CHARS]
    return f"{name[: limit - DIGEST_CHARS - 1]}_{digest}".removeprefix("_")


def plain_name(tool: str) -> str:
    letters = "".join(each for each in unicodedata.normalize("NFKD", tool) if not unicodedata.combining(each))
    return "_".join(re.findall(r"[A-Za-z0-9_-]+", letters))
