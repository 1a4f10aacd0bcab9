"""What the chat keeps in the home, for this user's eyes only."""

import os
from pathlib import Path
from typing import IO, Any

from agent_core.config.loading import find_home


def chat_folder() -> Path:
    home = find_home()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "chat").mkdir(mode=0o700, exist_ok=True)
    return home / "chat"


def private(file: Path, mode: str) -> IO[Any]:
    def opener(path: str, flags: int) -> int:
        descriptor = os.open(path, flags, 0o600)
        os.fchmod(descriptor, 0o600)
        return descriptor

    return open(file, mode, opener=opener)
