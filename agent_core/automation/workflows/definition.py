"""What a workflow is: its steps, and the routes between them."""

import hashlib
import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from agent_core.lanes.settings import DAY_SECS
from agent_core.skills.protocol import SERVER_MARK
from agent_core.text import Json, to_json

SKILL_PREFIX = "workflow_"
END, FAIL, DEFAULT = "end", "fail", "default"
OK, OTHER, SKIPPED, BREAKER_OPEN = "ok", "other", "skipped", "breaker_open"
ERROR, TIMEOUT, DENIED = "error", "timeout", "denied"
# The default route is not for these, or a step that was denied would pass for done.
FAILURES = (ERROR, TIMEOUT, DENIED)
TRUTHS = ("true", "false")
RESERVED = (*FAILURES, DEFAULT, SKIPPED, BREAKER_OPEN)
# As everywhere, the usual model stands in for this tier.
LIGHT = "light"
KINDS = ("skill", "prompt", "agent")
RUN_WORDS = ("list", "runs", "status", "cancel", "help")
UNIT_SECS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": DAY_SECS}


def _secs(value: object) -> float:
    written = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?(ms|s|m|h|d)?", str(value).strip())
    if not written:
        raise ValueError("Write a time such as 30s, 5m, 2h or 1d")
    if not 0 < (secs := float(written[1]) * UNIT_SECS[written[2] or "s"]) <= 7 * DAY_SECS:
        raise ValueError("A time is above zero, and at most 7d")
    return secs


def as_word(value: object) -> object:
    """`404` is a good name for a branch, and so is `true`, which YAML and Python also spell `True`."""
    return str(value).lower() if isinstance(value, int) or str(value).lower() in TRUTHS else value


def _matching(pattern: str, rule: str) -> AfterValidator:
    def check(name: str) -> str:
        if not re.fullmatch(pattern, name):
            raise ValueError(rule)
        return name

    return AfterValidator(check)


Secs = Annotated[float, BeforeValidator(_secs)]
Text = Annotated[str, _matching(r"(?s)\s*\S.*", "It is empty")]
WorkflowName = Annotated[
    str, _matching(r"[a-z][a-z0-9_-]{0,47}", "A name has up to 48 of a-z, 0-9, _ and -, and a letter first")
]
StepName = Annotated[
    str, _matching(r"[^\W\d_][\w-]{0,47}", "A name has up to 48 letters, digits, _ and -, and a letter first")
]
Branch = Annotated[
    str,
    _matching(r"\w[\w-]{0,47}", "A branch's name has up to 48 letters, digits, _ and -"),
    BeforeValidator(as_word),
]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)


class Approval(Part):
    question: Text | None = None
    timeout: Secs | None = None


def _approval(value: object) -> object:
    if isinstance(value, bool):
        return {} if value else None
    if isinstance(value, str):
        raise ValueError("Write true, false, or {question: TEXT, timeout: TIME}")
    return value


class Step(Part):
    name: StepName
    skill: Text | None = None
    arguments: Json = Field(default_factory=dict)
    prompt: Text | None = None
    tier: Text | None = None
    agent: Text | None = None
    task: Text | None = None
    skills: list[str] | None = None
    branches: list[Branch] = Field(default_factory=list)
    branch: Text | None = None
    routes: dict[Annotated[str, BeforeValidator(as_word)], str] = Field(default_factory=dict)
    next: str | None = None
    retries: int = Field(0, ge=0, le=10)
    backoff: Secs = 2
    timeout: Secs | None = None
    approval: Annotated[Approval | None, BeforeValidator(_approval)] = None
    on_open_breaker: Literal["halt", "skip", "fallback"] = "halt"
    fallback: str | None = None

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind))

    @property
    def default(self) -> str | None:
        return self.next or self.routes.get(DEFAULT)

    @property
    def named_branches(self) -> list[str]:
        """What its `branch` may give. One truth value implies the other."""
        named = self.branches or [name for name in self.routes if name not in RESERVED]
        if not named:
            return [OK, *TRUTHS]
        implied = TRUTHS if not self.branches and {*TRUTHS} & {*named} else ()
        return [*dict.fromkeys([*named, *implied])]

    @property
    def takes_other(self) -> bool:
        return bool(self.default) or OTHER in self.routes

    @property
    def model_picks(self) -> bool:
        return bool(self.branches) and not self.branch


class Workflow(Part):
    name: WorkflowName
    description: str = Field("", max_length=1000)
    input: Json = Field(default_factory=lambda: {"type": "object"})
    steps: list[Step] = Field(min_length=1, max_length=100)
    output: object = None
    max_steps: int = Field(100, ge=1, le=500)

    @field_validator("name")
    @classmethod
    def _is_free(cls, name: str) -> str:
        if SERVER_MARK in name:
            raise ValueError(f"{SERVER_MARK} marks a remote server's tools, so a name cannot have it")
        if name in RUN_WORDS:
            raise ValueError(f"`/run {name}` has a meaning of its own. Choose another name")
        return name

    @property
    def skill_name(self) -> str:
        """Whoever may use a skill of this name may run it."""
        return SKILL_PREFIX + self.name

    @property
    def version(self) -> str:
        return hashlib.sha256(to_json(self.stored()).encode()).hexdigest()[:12]

    def stored(self) -> Json:
        return self.model_dump(exclude_unset=True)

    def step(self, name: str) -> Step:
        return next(step for step in self.steps if step.name == name)

    def after(self, step: Step, branch: str) -> str:
        """A step's name, END or FAIL."""
        if branch in step.routes:
            return step.routes[branch]
        if branch == BREAKER_OPEN:
            return step.fallback or FAIL
        if branch in FAILURES:
            return step.routes.get(ERROR, FAIL) if branch == TIMEOUT else FAIL
        names = [*(each.name for each in self.steps), END]
        return step.default or names[names.index(step.name) + 1]
