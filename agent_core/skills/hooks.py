"""Plugins' functions around a turn and a skill call. A hook watches; a guard may refuse."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args

from agent_core.identity.principals import Role
from agent_core.skills.protocol import Effect, SkillContext
from agent_core.skills.threads import as_async
from agent_core.text import Json

F = TypeVar("F", bound=Callable[..., Any])
# An answer has been streamed by the time that its turn ends, so there is nothing left to refuse.
GuardedMoment = Literal["before_turn", "before_skill", "after_skill"]
Moment = Literal[GuardedMoment, "after_turn"]


@dataclass(frozen=True, kw_only=True)
class TurnEvent:
    """`response` is None before the turn."""

    principal: str
    role: Role
    conversation: str
    turn_id: str
    message: str
    response: str | None = None


@dataclass(frozen=True, kw_only=True)
class SkillEvent:
    """`arguments` are checked, with their defaults. `output` is None before the call."""

    skill: str
    effect: Effect
    arguments: Json
    context: SkillContext
    output: str | None = None
    failed: bool = False


@dataclass(frozen=True)
class Hook:
    name: str
    module: str
    moment: Moment
    guards: bool
    run: Callable[[TurnEvent | SkillEvent], Awaitable[object]]


# Noted as they are declared and not looked for later, so that a guard in a plugin's submodule counts too.
DECLARED: list[Hook] = []


def hook(moment: Moment) -> Callable[[F], F]:
    """Call the function with the event at this moment. Its failure is logged, and changes nothing."""
    return _marker(moment, get_args(Moment), guards=False)


def guard(moment: GuardedMoment) -> Callable[[F], F]:
    """As `hook`, but a SkillError refuses in its words. So does any other failure, in ours."""
    return _marker(moment, get_args(GuardedMoment), guards=True)


def _marker(moment: Moment, moments: tuple[str, ...], *, guards: bool) -> Callable[[F], F]:
    if moment not in moments:
        raise ValueError(f"Name the moment, in brackets and quotes. It is one of: {', '.join(moments)}.")

    def mark(function: F) -> F:
        name = function.__name__
        if function.__qualname__ != name:
            raise TypeError(f"{name} must be a function at the top of its module.")
        try:
            inspect.signature(function).bind(None)
        except TypeError:
            raise TypeError(f"{name} must take one argument, the event.") from None
        DECLARED.append(Hook(name, function.__module__, moment, guards, as_async(function)))
        return function

    return mark
