"""The access and refresh tokens of an OAuth grant.

A refresh token is `<family>.<secret>`. The family stays for the grant's life, so a token of any age
leads to its grant and shows as reused, with no list of old tokens to keep.
"""

import base64
import hashlib
import hmac
import secrets
from dataclasses import dataclass, field

from agent_core.identity.tokens import PREFIX, NewToken, digest_of
from agent_core.text import Json


def derive(secret: str, purpose: str) -> str:
    """A token that only a holder of `secret` can make, and can make again."""
    digest = hmac.digest(secret.encode(), purpose.encode(), "sha256")
    return PREFIX + base64.urlsafe_b64encode(digest).decode().rstrip("=")


def row_of(refresh_token: str) -> str:
    """The grant's place among the tokens. Were this SHA-256, the family would pass as a bearer token."""
    return hashlib.blake2b(_family(refresh_token).encode(), digest_size=32).hexdigest()


def _family(refresh_token: str) -> str:
    return refresh_token.partition(".")[0]


@dataclass(frozen=True)
class TokenPair:
    """It follows from the refresh token before it and a salt, so a retry can be given the same pair."""

    follows: str = field(default_factory=lambda: NewToken().token + "." + NewToken().token, repr=False)
    salt: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)

    @property
    def access_token(self) -> str:
        return derive(self.follows, f"access:{self.salt}")

    @property
    def refresh_token(self) -> str:
        return f"{_family(self.follows)}.{derive(self.follows, f'refresh:{self.salt}')}"

    @property
    def row(self) -> str:
        return row_of(self.follows)

    def stored(self) -> Json:
        access, refresh = digest_of(self.access_token), digest_of(self.refresh_token)
        return {"access": access, "refresh": refresh, "salt": self.salt}
