"""What runs a program for `shell` and `code_run`."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol


@dataclass(frozen=True, kw_only=True)
class SandboxRequest:
    """`folder` is the caller's workspace: where the program starts, and all that it may change."""

    argv: tuple[str, ...]
    folder: Path


@dataclass(frozen=True, kw_only=True)
class SandboxResult:
    """`output` is standard output and error together. `limit` names one that stopped the program: "time"."""

    output: str
    exit_code: int
    limit: str | None = None


class Sandbox(Protocol):
    """`sandbox.kind` chooses a class by its `kind`. It is built with the `[sandbox]` settings."""

    kind: ClassVar[str]

    async def run(self, request: SandboxRequest) -> SandboxResult:
        """Keep to the settings' limits, and leave no process behind, when cancelled too."""
