"""The key that replicas share. Pairing codes are stored under it, since six digits are easy to guess."""

import hashlib
import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from agent_core.config.faults import ConfigError, Fault

VARIABLE = "LANEWAY_SECRET_KEY"
FILE_NAME = "secret.key"
MIN_LENGTH = 32


@dataclass(frozen=True)
class SecretKey:
    value: str = field(repr=False)

    def sign(self, purpose: str, text: str = "") -> str:
        return hmac.new(os.fsencode(self.value), f"{purpose}:{text}".encode(), hashlib.sha256).hexdigest()


def read_secret_key(home: Path) -> SecretKey | None:
    file = home / FILE_NAME
    if value := os.environ.get(VARIABLE, "").strip():
        source = VARIABLE
    elif file.exists():
        source, value = str(file), os.fsdecode(file.read_bytes()).strip()
    else:
        return None
    if len(value) < MIN_LENGTH:
        fix = "`openssl rand -hex 32` makes one."
        raise ConfigError(Fault(source, f"The key needs {MIN_LENGTH} characters or more. {fix}"))
    return SecretKey(value)


def ensure_secret_key(home: Path) -> SecretKey:
    if key := read_secret_key(home):
        return key
    try:
        _generate(home)
    except OSError as error:
        fix = "Set this variable; `openssl rand -hex 32` makes a value."
        raise ConfigError(
            Fault(VARIABLE, f"No key can be saved in {home}: {error.strerror}. {fix}")
        ) from None
    return ensure_secret_key(home)


def _generate(home: Path) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Linking a finished file lets exactly one of several starting processes choose the key.
    with tempfile.NamedTemporaryFile("w", dir=home) as draft:
        draft.write(secrets.token_hex(32) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, home / FILE_NAME)
