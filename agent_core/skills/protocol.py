"""What a skill is, and what it is told about its caller."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from agent_core.text import Json

Effect = Literal["read", "local", "external"]


@dataclass(frozen=True, kw_only=True)
class SkillContext:
    """Filled in by Laneway, never by the model.

    `conversation` is None when an MCP client calls the skill itself. `call_id` stays the same when
    a call runs again after a crash, so it serves as an idempotency key.
    """

    principal: str
    conversation: str | None
    call_id: str


class SkillError(Exception):
    """Raise it to tell the model, in these words, why the call did not work."""


class Skill(Protocol):
    name: str
    description: str
    effect: Effect
    input_schema: Json

    def bind(self, arguments: str, context: SkillContext) -> Callable[[], Awaitable[object]]:
        """Check the JSON `arguments`, raising SkillError, and return the call ready to be made."""
