"""A console session: a token that expires, and is handed out in two halves."""

import secrets
from dataclasses import dataclass, field

from agent_core.identity.principals import Scope
from agent_core.identity.tokens import NewToken

SCOPES = (Scope.ADMIN, Scope.CHAT)
PROOF_PREFIX = "lw_console."


def join(proof: str, cookie: str) -> str:
    return f"{proof}.{cookie}"


@dataclass(frozen=True)
class Halves:
    proof: str = field(default_factory=lambda: PROOF_PREFIX + secrets.token_urlsafe(32), repr=False)
    cookie: str = field(default_factory=lambda: secrets.token_urlsafe(32), repr=False)

    @property
    def whole(self) -> NewToken:
        return NewToken(join(self.proof, self.cookie))
