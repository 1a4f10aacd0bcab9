"""What gives texts their vectors. A plugin supplies it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from agent_core.config.plugins import plugin_kind

NONE = "none"


class Embedder(Protocol):
    async def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """One vector for each text, all of one length."""


def choose_embedder(kind: str, home: Path) -> type[Embedder] | None:
    return None if kind == NONE else plugin_kind(home, Embedder, kind, "memory.embedder", [NONE])
