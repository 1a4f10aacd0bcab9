"""Keeps one server connected. A single task opens, watches and closes each session, and calls borrow it."""

import asyncio
import math
import random
import time
from collections.abc import Callable

import anyio
from mcp import Client, MCPError, types

from agent_core.remotes.bearer import Bearer
from agent_core.remotes.chatter import Chatter
from agent_core.remotes.errors import (
    Busy,
    Ended,
    SessionLost,
    Trouble,
    in_words,
    is_breakdown,
    origins_only,
    root_of,
    was_not_taken,
)
from agent_core.remotes.listing import follow_changes, list_tools
from agent_core.remotes.results import as_returned
from agent_core.remotes.session import open_session
from agent_core.remotes.tools import CONNECTING_SECS, Offer, RemoteSkill, Translator
from agent_core.skills.protocol import Returned, SkillBroken, SkillError
from agent_core.tasks import wait_for_event
from agent_core.text import Json

LOOK_EVERY_SECS = 60
LOOK_AGAIN_SECS = 1
LAST_CALLS_SECS = 3
SHORTEST_LOOK_SECS = 5
SHORTEST_PAUSE_SECS = 0.25
LONGEST_PAUSE_SECS = 60
# A session that lasted this long was no part of a run of failures.
STEADY_SECS = 30
BAD_REQUESTS = (types.INVALID_PARAMS, types.INVALID_REQUEST, types.METHOD_NOT_FOUND)


class Connection:
    def __init__(
        self,
        translator: Translator,
        bearer: Bearer | None,
        on_up: Callable[[Offer], None],
        on_down: Callable[[str], None],
    ) -> None:
        self._name, self._settings = translator.server, translator.settings
        self._translator = translator
        self._bearer = bearer
        self._on_up = on_up
        self._on_down = on_down
        self._chatter = Chatter(self._name, translator.redact)
        self._life = anyio.CancelScope()
        self._client: Client | None = None
        self._cause = "It is still starting."
        self._tools: list[Json] | None = None
        self._offer = Offer()
        self._wanted = asyncio.Event()
        self._news = asyncio.Event()
        self._greeted = False
        self._calls_in_flight = 0
        self._idle = asyncio.Event()
        self._idle.set()

    async def run(self) -> None:
        with self._life:
            failures = 0
            while True:
                began = time.monotonic()
                await self._attempt()
                failures = 1 if time.monotonic() - began > STEADY_SECS else min(failures + 1, 20)
                pause = min(SHORTEST_PAUSE_SECS * 2**failures, LONGEST_PAUSE_SECS) * random.uniform(0.5, 1)
                # A call or a login ends the pause, but not its first second.
                await asyncio.sleep(min(pause, 1))
                await wait_for_event(self._wanted, pause - 1)

    def close(self) -> None:
        self._life.cancel()

    def look_again(self, _hint: str | None = None) -> None:
        """Has the tools listed, or the connection tried, as soon as may be."""
        self._wanted.set()

    async def call(self, skill: RemoteSkill, arguments: Json) -> Returned:
        client = self._client or await self._next_client()
        try:
            try:
                result = await self._ask(client, skill, arguments)
            except MCPError as error:
                if not (was_not_taken(root := root_of(error)) and isinstance(root, SessionLost)):
                    raise
                if (fresh := await self._next_client()) is client:
                    raise
                result = await self._ask(fresh, skill, arguments)
        except (MCPError, TimeoutError, ValueError, RuntimeError) as error:
            raise self._as_skill_error(skill, error) from None
        return as_returned(result, self._name, skill.output_schema)

    async def _ask(self, client: Client, skill: RemoteSkill, arguments: Json) -> types.CallToolResult:
        self._calls_in_flight += 1
        self._idle.clear()
        try:
            with anyio.fail_after(self._settings.timeout_secs):
                return await client.call_tool(skill.tool, arguments)
        finally:
            self._calls_in_flight -= 1
            if not self._calls_in_flight:
                self._idle.set()

    async def _next_client(self) -> Client:
        self.look_again()
        # A second short of the skill's deadline, so that the call's own is the one that ends it.
        await wait_for_event(self._news, CONNECTING_SECS - 1)
        if self._client is None:
            raise SkillError(f"The MCP server {self._name} is down, so the call was not made. {self._cause}")
        return self._client

    def _as_skill_error(self, skill: RemoteSkill, error: Exception) -> SkillError:
        root = root_of(error)
        if isinstance(root, MCPError) and root.code in BAD_REQUESTS:
            return SkillError(f"{skill.name} was refused: {origins_only(root.message)}")
        self.look_again()
        if was_not_taken(root):
            return SkillError(f"The MCP server {self._name} did not take the call. {in_words(root)}")
        what = f"failed at the MCP server {self._name}. {in_words(root)}"
        if isinstance(root, TimeoutError):
            what = f"timed out after {self._settings.timeout_secs:g} seconds."
        return (SkillBroken if is_breakdown(root) else SkillError)(
            f"{skill.name} {what}{' Its outcome is unknown.' if skill.effect == 'external' else ''}"
        ).doubting()

    async def _attempt(self) -> None:
        """Returns when the session has failed, or could not be opened."""
        self._greeted, news = False, self._news
        for probe in (True, False):
            try:
                await self._hold_session(probe=probe)
            except Exception as error:  # noqa: BLE001 - whatever a server does must cost only its connection
                root = root_of(error)
            # Some older programs exit at a first request that is not their handshake.
            if self._greeted or not isinstance(root, Ended):
                break
        self._cause = self._translator.redact(in_words(root))
        said = self._chatter.last_words if isinstance(root, Ended) else ""
        if said and not self._greeted and self._settings.may_miss_a_path:
            said += " (It starts in an empty folder, and no shell expands ~. Give full paths, or set cwd.)"
        self._on_down(f"{self._cause} Its last words: {said}" if said else self._cause)
        # Those who saw a working session fail wait on for the next.
        if news is self._news:
            self._tell_waiters()

    async def _hold_session(self, *, probe: bool) -> None:
        self._wanted.clear()
        with anyio.fail_after(self._settings.connect_timeout_secs) as connecting:
            async with (
                open_session(
                    self._name, self._settings, self._bearer, self._chatter, self.look_again, probe=probe
                ) as client,
                anyio.create_task_group() as group,
            ):
                self._greeted = True
                try:
                    await self._look(client)
                    connecting.deadline = math.inf
                    group.start_soon(follow_changes, client, self.look_again)
                    await self._watch(client)
                finally:
                    self._client = None

    async def _watch(self, client: Client) -> None:
        """The list is also the sign of life, and shows the changes of a server that announces none."""
        while True:
            await asyncio.sleep(SHORTEST_PAUSE_SECS)
            await wait_for_event(self._wanted, LOOK_EVERY_SECS)
            self._wanted.clear()
            try:
                # A program that does one thing at a time may first have to finish a call.
                with anyio.fail_after(max(self._settings.timeout_secs, SHORTEST_LOOK_SECS)):
                    await self._look(client)
            except (MCPError, Trouble, ValueError) as error:
                if isinstance(root := root_of(error), Busy):
                    continue
                if isinstance(root, SessionLost):
                    await self._let_calls_end()
                    raise
                if not self._calls_in_flight:
                    raise
                # Closing the session would fail calls that may yet be answered.
                await asyncio.sleep(LOOK_AGAIN_SECS)
                self.look_again()

    async def _let_calls_end(self) -> None:
        """A call that the server refuses can be made again. One that is cut off has an unknown outcome."""
        self._client = None
        await wait_for_event(self._idle, LAST_CALLS_SECS)

    async def _look(self, client: Client) -> None:
        tools = await list_tools(client, self._settings.max_reply_bytes)
        if tools != self._tools:
            self._offer = await asyncio.to_thread(self._translator.offer, tools, self.call)
            self._tools = tools
        self._client = client
        self._on_up(self._offer)
        self._tell_waiters()

    def _tell_waiters(self) -> None:
        self._news.set()
        self._news = asyncio.Event()
