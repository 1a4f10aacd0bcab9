"""What a skill is, and what it is told about its caller."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol, Self

from agent_core.identity.principals import Role
from agent_core.text import Json

Effect = Literal["read", "local", "external"]
# Older revisions of MCP take only an object as a structured result, so these go in {"result": ...}.
WRAPPED_TYPES = ("string", "integer", "number", "boolean", "array")
# Between a remote server's name and its tool's.
SERVER_MARK = "__"


@dataclass(frozen=True, kw_only=True)
class SkillContext:
    """Filled in by Laneway, never by the model.

    `conversation` and `agent` are None when an MCP client calls the skill itself. `call_id` stays the
    same when a call runs again after a crash, so it serves as an idempotency key.
    """

    principal: str
    conversation: str | None
    call_id: str
    role: Role = Role.MEMBER
    agent: str | None = None


class SkillError(Exception):
    """Raise it to tell the model, in these words, why the call did not work."""

    in_doubt = False

    def doubting(self, in_doubt: bool = True) -> Self:
        """Marks it as leaving open whether the call took effect."""
        self.in_doubt = in_doubt
        return self


class SkillBroken(SkillError):
    """The skill itself is at fault, whatever its arguments. Only this counts towards its breaker."""


@dataclass(frozen=True)
class Attachment:
    """An image, a sound or a file. An MCP client gets it whole, and the agent a line that describes it."""

    data: bytes = field(repr=False)
    media_type: str


class Returned(NamedTuple):
    """What a skill's value is turned into, unless it is one of these already."""

    text: str
    is_json: bool = False
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True)
class BoundCall:
    run: Callable[[], Awaitable[object]]
    effect: Effect
    arguments: Json


class Skill(Protocol):
    """`untrusted`: it returns outside content. `briefing` joins the prompt of those who may use it.

    `output_schema` describes the value that it returns, and is None where nothing is promised.
    """

    name: str
    description: str
    effect: Effect
    input_schema: Json
    untrusted: bool
    briefing: str
    timeout_secs: float | None

    @property
    def output_schema(self) -> Json | None: ...

    def bind(self, arguments: str, context: SkillContext) -> BoundCall:
        """Check the JSON `arguments`, raising SkillError, and return the call ready to be made."""


# Skills by name. Their source may change it in place, and the next call sees that.
Kit = dict[str, Skill]


class KitByAgent(Kit):
    """The agents in `own` get another kit in this one's place."""

    def __init__(self, shared: Kit, own: dict[str, Kit]) -> None:
        super().__init__(shared)
        self.own = own


def kit_for(agent: str | None, kit: Kit) -> Kit:
    return kit.own.get(agent or "", kit) if isinstance(kit, KitByAgent) else kit


def kit_of(*skills: Skill) -> Kit:
    return {skill.name: skill for skill in skills}


def server_of(name: str) -> str:
    """The remote server that a skill of this name would come from, or ""."""
    server, mark, _ = name.partition(SERVER_MARK)
    return server if mark else ""
