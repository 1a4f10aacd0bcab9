"""One stored secret: its value sealed with ChaCha20-Poly1305, and bound to its name and hosts."""

import base64
import os
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import orjson

from agent_core.config.secret_key import SecretKey
from agent_core.text import to_json

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

FORMAT = 1
NONCE_BYTES = 12


@dataclass(frozen=True)
class Record:
    """Records are equal if one `set` made them, under whatever key they are sealed now."""

    name: str
    hosts: tuple[str, ...] = ()
    id: str = ""
    created_at: int = 0
    updated_at: int = 0
    sealed: str = field(default="", compare=False)
    v: int = FORMAT

    @classmethod
    def parse(cls, name: str, stored: str) -> Self:
        """A damaged record, or one of a newer format, becomes one that no key opens."""
        try:
            fields = orjson.loads(stored)
        except orjson.JSONDecodeError:
            return cls(name)
        match fields:
            case {"v": 1, "hosts": [*hosts], "id": str(set_id), "sealed": str(sealed)}:
                dates = fields.get("created_at", 0), fields.get("updated_at", 0)
                return cls(name, tuple(map(str, hosts)), set_id, *dates, sealed=sealed)
        return cls(name)

    def holding(self, value: str, key: SecretKey) -> Self:
        nonce = os.urandom(NONCE_BYTES)
        sealed = nonce + _cipher(key).encrypt(nonce, value.encode(), self._associated_data())
        return replace(self, sealed=base64.b64encode(sealed).decode())

    def open(self, key: SecretKey) -> str | None:
        """None under another key, or if the name, the hosts or the value were changed."""
        from cryptography.exceptions import InvalidTag

        try:
            data = base64.b64decode(self.sealed)
            return (
                _cipher(key).decrypt(data[:NONCE_BYTES], data[NONCE_BYTES:], self._associated_data()).decode()
            )
        except (InvalidTag, ValueError):
            return None

    def _associated_data(self) -> bytes:
        return to_json([self.v, self.name, self.hosts]).encode()


def _cipher(key: SecretKey) -> "ChaCha20Poly1305":
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    derivation = HKDF(SHA256(), length=32, salt=None, info=b"laneway secrets")
    return ChaCha20Poly1305(derivation.derive(os.fsencode(key.value)))
