"""What the commands for schedules share."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from agent_core.errors import InvalidInput
from agent_core.text import Json, well_formed
from gateway.cli.common import Invocation

if TYPE_CHECKING:
    from agent_core.automation.schedules.schedules import Schedules
    from agent_core.services import Services

T = TypeVar("T")


def as_text(argument: str | None) -> str | None:
    """A shell can pass bytes that are not UTF-8."""
    return argument and well_formed(argument)


def check_destination(invocation: Invocation, destination: str | None) -> None:
    from agent_core.config.loading import find_home
    from gateway.channels.configured import configure_channels, parse_destination

    try:
        if destination:
            parse_destination(destination, configure_channels(invocation.settings(), find_home()))
    except ValueError as error:
        raise InvalidInput(f"--to: {error}.", code="unknown_destination") from None


def with_schedules(invocation: Invocation, work: Callable[[Services, Schedules], Awaitable[T]]) -> T:
    from agent_core.kits.automation.schedules import schedules_of

    return invocation.with_services(
        lambda services: work(services, schedules_of(services, invocation.settings()))
    )


def next_runs(shown: Json) -> str:
    runs = "".join(f"\n  {time}" for time in shown["next_runs"])
    return f"Its next runs, in {shown['timezone']}:{runs}" if runs else "It has no more runs."
