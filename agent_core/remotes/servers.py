"""The configured servers, each connected in the background, and their tools as one kit."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

import structlog

from agent_core.egress.settings import EgressSettings
from agent_core.remotes.bearer import Bearer
from agent_core.remotes.settings import McpSettings, ServerSettings
from agent_core.remotes.tools import Offer, Translator, minding_always_ask
from agent_core.safety.redaction import Redactor
from agent_core.skills.changes import Changes, RemoteKit, ServerState
from agent_core.store.hints import Hints
from agent_core.store.keys import Channel
from agent_core.tasks import Tasks, import_apart
from agent_core.vault.logins import Logins

FIRST_CONTACT_SECS = 10
CLOSING_SECS = 20
IMPORT_AGAIN_SECS = 2
log = structlog.get_logger()


@dataclass(frozen=True)
class Surroundings:
    egress: EgressSettings
    always_ask: Collection[str]
    logins: Logins
    redact: Redactor
    hints: Hints
    changes: Changes


@asynccontextmanager
async def open_servers(settings: McpSettings, around: Surroundings) -> AsyncIterator[RemoteKit]:
    """It waits for none of them."""
    kit = RemoteKit(servers={name: ServerState() for name in settings.enabled})
    shelves = {name: _Shelf(name, each, kit, around) for name, each in settings.enabled.items()}
    kit.minders = [shelf.mind for shelf in shelves.values()]
    starting, running = Tasks(), Tasks()
    closing = ExitStack()

    async def start() -> None:
        await _import_sdk(shelves.values())
        from agent_core.remotes.connection import Connection

        for name, server in settings.enabled.items():
            bearer = (
                Bearer(name, server, around.logins, around.egress, running) if server.may_log_in else None
            )
            translator = Translator(name, server, around.redact)
            connection = Connection(translator, bearer, shelves[name].fill, shelves[name].mark_down)
            closing.callback(connection.close)
            if bearer:
                closing.enter_context(around.hints.listen(Channel.LOGINS, connection.look_again, name))
            running.spawn(connection.run())

    if kit.servers:
        starting.spawn(start())
        kit.first_contact = starting.spawn(_first_contact(kit))
    try:
        yield kit
    finally:
        await starting.cancel()
        closing.close()
        # A renewal among them must end, or the refresh token that it has spent is lost.
        await running.wait(CLOSING_SECS)
        await running.cancel()


async def _import_sdk(shelves: Collection["_Shelf"]) -> None:
    """It fails if another thread, such as a plugin's, imports the SDK at the same time."""
    while True:
        try:
            return await import_apart("agent_core.remotes.connection")
        except (ImportError, RuntimeError, AttributeError, KeyError) as error:
            for shelf in shelves:
                shelf.mark_down(f"The MCP library could not be loaded: {error}")
            await asyncio.sleep(IMPORT_AGAIN_SECS)


async def _first_contact(kit: RemoteKit) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(FIRST_CONTACT_SECS):
            for state in kit.servers.values():
                await state.tried.wait()


class _Shelf:
    """One server's part of the kit. Its skills stay while it is down, so that a call is told why it fails."""

    def __init__(self, name: str, settings: ServerSettings, kit: RemoteKit, around: Surroundings) -> None:
        self._name = name
        self._log = log.bind(server=name)
        self._served = settings.serve
        self._kit = kit
        self._state = kit.servers[name]
        self._changes = around.changes
        self._always_ask = around.always_ask
        self._whole: Offer | None = None
        self._offer = Offer()

    def fill(self, offer: Offer) -> None:
        if offer is not self._whole:
            self._whole = offer
            self._replace(minding_always_ask(offer, self._name, self._always_ask))
        if self._state.status != "ok":
            self._log.info("mcp_server_up", tools=len(self._offer.skills))
        self._state.status, self._state.error = "ok", None
        self._state.tried.set()

    def mind(self, always_ask: Collection[str]) -> None:
        before, self._always_ask = self._always_ask, always_ask
        if self._whole and always_ask != before:
            self._replace(minding_always_ask(self._whole, self._name, always_ask))

    def mark_down(self, cause: str) -> None:
        if cause != self._state.error:
            self._log.error("mcp_server_down", cause=cause)
        self._state.status, self._state.error = "down", cause
        self._state.tried.set()

    def _replace(self, offer: Offer) -> None:
        before, self._offer, self._state.notes = self._offer, offer, offer.notes
        if offer.notes and offer.notes != before.notes:
            self._log.warning("mcp_tools_left_out", notes=offer.notes[:20])
        if offer.skills == before.skills:
            return
        others = {name: skill for name, skill in self._kit.skills.items() if name not in before.skills}
        # In one order on every replica, so that providers' prompt caches hit.
        self._kit.skills.clear()
        self._kit.skills.update(sorted({**others, **offer.skills}.items()))
        if not self._served:
            self._kit.unserved.difference_update(before.skills)
            self._kit.unserved.update(offer.skills)
        self._changes.announce()
