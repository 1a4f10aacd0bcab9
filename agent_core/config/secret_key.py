"""The key that replicas share. It seals the stored secrets, and signs pairing and link codes."""

import hashlib
import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from agent_core.config.faults import ConfigError, Fault
from agent_core.errors import Unavailable

VARIABLE = "LANEWAY_SECRET_KEY"
FILE_NAME = "secret.key"
MIN_LENGTH = 32


class KeyReplaced(Unavailable):
    def __init__(self, message: str) -> None:
        super().__init__(message, retry_after=30)


@dataclass
class SecretKey:
    """A process has one. After a rotation its vault gives it the new value, or else marks it as replaced."""

    value: str = field(repr=False)
    replaced: bool = False

    @property
    def fingerprint(self) -> str:
        return self._digest("fingerprint", "")

    def sign(self, purpose: str, text: str) -> str:
        if self.replaced:
            raise KeyReplaced("The secret key has been replaced. Codes work again once Laneway is restarted.")
        return self._digest(purpose, text)

    def _digest(self, purpose: str, text: str) -> str:
        return hmac.new(os.fsencode(self.value), f"{purpose}:{text}".encode(), hashlib.sha256).hexdigest()


def key_in_variable(variable: str = VARIABLE) -> SecretKey | None:
    value = os.environ.get(variable, "").strip()
    return _long_enough(value, variable) if value else None


def read_secret_key(home: Path) -> SecretKey | None:
    return key_in_variable() or _key_in_file(home / FILE_NAME)


def next_key_file(home: Path, fingerprint: str) -> Path:
    """Where a rotation keeps its new key, from before the store has it until it replaces secret.key."""
    return (home / FILE_NAME).resolve().with_name(f"{FILE_NAME}.next-{fingerprint[:16]}")


def find_secret_key(home: Path, fingerprint: str) -> SecretKey | None:
    """The key with that fingerprint, if a rotation has left it in the home."""
    # In this order, since the first may become the second at any moment.
    for file in (next_key_file(home, fingerprint), home / FILE_NAME):
        with suppress(OSError, ConfigError):
            if (key := _key_in_file(file)) and key.fingerprint == fingerprint:
                return key
    return None


def _key_in_file(file: Path) -> SecretKey | None:
    return _long_enough(os.fsdecode(file.read_bytes()).strip(), str(file)) if file.exists() else None


def _long_enough(value: str, source: str) -> SecretKey:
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
