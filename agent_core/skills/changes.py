"""What a catalogue needs to know of skills that come and go."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field
from typing import Literal

import structlog

from agent_core.skills.protocol import Kit

log = structlog.get_logger()


class Changes:
    """A kit's source announces here, on the loop, that it has changed the kit."""

    def __init__(self) -> None:
        self._callbacks: list[Callable[[], None]] = []

    def subscribe(self, callback: Callable[[], None]) -> None:
        self._callbacks.append(callback)

    def announce(self) -> None:
        for callback in self._callbacks:
            try:
                callback()
            except Exception:
                log.exception("change_not_passed_on")


@dataclass(frozen=True)
class StoredKit:
    """Skills that are defined in Redis. Their names begin with `prefix`."""

    skills: Kit
    prefix: str
    refresh: Callable[[], Awaitable[None]]


@dataclass
class ServerState:
    """`error` and `notes` are for the operator. `tried` is set after the first attempt to connect."""

    status: Literal["ok", "starting", "down"] = "starting"
    error: str | None = None
    notes: list[str] = field(default_factory=list)
    tried: asyncio.Event = field(default_factory=asyncio.Event)

    def is_up(self) -> bool:
        return self.status == "ok"


@dataclass
class RemoteKit:
    """The tools of others' servers. `first_contact` ends when each has been tried once, or time is up."""

    skills: Kit = field(default_factory=dict)
    unserved: set[str] = field(default_factory=set)
    servers: dict[str, ServerState] = field(default_factory=dict)
    first_contact: asyncio.Task[None] | None = None
    minders: list[Callable[[Collection[str]], None]] = field(default_factory=list)

    def mind(self, always_ask: Collection[str]) -> None:
        """The list is live, and decides which tools are set aside."""
        for mind in self.minders:
            mind(always_ask)
