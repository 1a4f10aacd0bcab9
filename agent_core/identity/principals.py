"""Who is calling, and with which rights."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto

from agent_core.errors import InvalidInput
from agent_core.text import Json

FIRST_OWNER = "owner"
# Whoever runs a command has the store. The brackets keep this name apart from every principal's.
TERMINAL = "(command line)"
NAME = re.compile(r"\w[\w.@+-]{0,63}")


class Role(StrEnum):
    OWNER = auto()
    MEMBER = auto()


class Scope(StrEnum):
    CHAT = auto()
    MCP = auto()
    ADMIN = auto()


DEFAULT_SCOPES = (Scope.CHAT, Scope.MCP)


@dataclass(frozen=True)
class Principal:
    """In a turn that no person started, it has `only` the skills listed for that turn.

    While an `agent` acts for it, a skill must also be in each list of `within`, and not `barred`.
    """

    name: str
    role: Role
    only: frozenset[str] | None = None
    agent: str | None = None
    within: tuple[frozenset[str], ...] = ()
    barred: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Grant:
    """What a new token will allow. Without `role`, a known principal keeps its own."""

    principal: str
    role: Role | None
    first_role: Role
    scopes: tuple[Scope, ...]

    @classmethod
    def of(cls, principal: str, role: Role | None = None, scopes: Iterable[Scope] = ()) -> "Grant":
        if not NAME.fullmatch(principal):
            raise InvalidInput(
                "A principal's name has 1 to 64 letters, digits and the signs _ . @ + -, "
                "and starts with a letter or digit."
            )
        first_role = Role.OWNER if principal == FIRST_OWNER else Role.MEMBER
        return cls(principal, role, first_role, tuple(dict.fromkeys(scopes)) or DEFAULT_SCOPES)

    def noted(self) -> Json:
        """For the audit log."""
        return {"principal": self.principal, "role": self.role, "scopes": self.scopes}
