"""Puts a command's change into the audit log, as the admin API does its own."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from agent_core.identity.principals import TERMINAL
from agent_core.text import Json, well_formed

if TYPE_CHECKING:
    from agent_core.services import Services
    from gateway.cli.common import Invocation

T = TypeVar("T")


def on_record(
    invocation: Invocation, action: str, noted: Json, work: Callable[[Services], Awaitable[T]]
) -> T:
    """`action` is named as the admin route's function is. `work` may add to `noted`, but never a secret."""
    from agent_core.skills.admin_log import AdminLog
    from agent_core.skills.audit import Audit

    # An argument may hold bytes that are not UTF-8.
    noted.update({name: well_formed(each) for name, each in noted.items() if isinstance(each, str)})
    settings = invocation.settings().audit

    async def recorded(services: Services) -> T:
        log = AdminLog(Audit(services.store, settings), services.redact)
        async with log.record(TERMINAL, action, noted, changes=True):
            return await work(services)

    return invocation.with_services(recorded)
