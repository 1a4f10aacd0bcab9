"""Listens on the Gateway. It has no acknowledgements, so what is not yet stored is had again by resuming."""

import time
from collections import deque
from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack

import aiohttp
import structlog

from agent_core.tasks import Tasks
from agent_core.text import Json
from gateway.channels.discord.api import Api
from gateway.channels.discord.connection import Connection, Dropped, Frame, Unreachable
from gateway.channels.discord.directory import Directory
from gateway.channels.discord.interactions import first_response, read_interaction
from gateway.channels.discord.messages import read_message
from gateway.channels.discord.payloads import snowflake
from gateway.channels.discord.routes import Routes
from gateway.channels.discord.sessions import FATAL, Session, Sessions
from gateway.channels.errors import PlatformError
from gateway.channels.events import MALFORMED, Event, Ignored, Message

# Discord ends connections as a matter of course. Only more than these count as a failure.
DROPS_PER_MINUTE = 3
RESPOND_SECS = 3
log = structlog.get_logger()


class Gateway:
    def __init__(
        self, api: Api, http: aiohttp.ClientSession, sessions: Sessions, routes: Routes, directory: Directory
    ) -> None:
        self._api = api
        self._http = http
        self._sessions = sessions
        self._routes = routes
        self._directory = directory
        self._session: Session | None = None
        self._responses = Tasks()

    async def listen(self) -> AsyncGenerator[Sequence[Event], Sequence[str]]:
        self._session = await self._sessions.load()
        drops: deque[float] = deque(maxlen=DROPS_PER_MINUTE)
        while True:
            try:
                async with AsyncExitStack() as stack:
                    stack.push_async_callback(self._responses.wait, 0.3)
                    connection = await self._connect(stack)
                    working = False
                    while True:
                        frame = await connection.read()
                        # Heartbeats are answered even before the token is checked.
                        working |= frame.name not in ("", "ACK")
                        if working and frame.name:
                            events = await self._read(frame)
                            outcomes = yield events
                            await self._stored(frame, events, outcomes)
                        if self._session and frame.sequence:
                            self._session.sequence = frame.sequence
                            connection.confirm(frame.sequence)
            except Dropped as error:
                await self._recover(error, drops)

    async def _connect(self, stack: AsyncExitStack) -> Connection:
        async def open_at(address: str) -> Connection:
            url = self._api.gateway_url(address)
            return await stack.enter_async_context(Connection.opened(url, self._api, self._http))

        if self._session:
            try:
                connection = await open_at(self._session.url)
            except Unreachable:
                connection = await open_at(await self._sessions.find_gateway(to_identify=False))
        else:
            connection = await open_at(await self._sessions.find_gateway(to_identify=True))
            await self._sessions.spend_identify()
        await connection.begin(self._session)
        return connection

    async def _recover(self, error: Dropped, drops: deque[float]) -> None:
        if error.close_code is not None and error.close_code in FATAL:
            raise await self._sessions.give_up(error.close_code)
        if self._session and not error.resumable:
            log.warning("gateway_session_lost", effect="Messages sent since it ended are not answered.")
            self._session = None
            await self._sessions.save(None)
        if len(drops) == drops.maxlen and time.monotonic() - drops[0] < 60:
            raise error
        drops.append(time.monotonic())
        log.info("gateway_reconnecting", cause=error.message)

    async def _read(self, frame: Frame) -> list[Event]:
        data = frame.data
        if frame.name == "READY":
            url, bot = data["resume_gateway_url"], snowflake(data["user"]["id"])
            self._session = Session(data["session_id"], url, bot, frame.sequence or 0)
            await self._sessions.save(self._session)
        try:
            if frame.name == "INTERACTION_CREATE":
                return [read_interaction(data, self._routes)]
            if frame.name.startswith("MESSAGE") and self._session:
                if data.get("author", {}).get("id") == self._session.bot:
                    return []  # the echo of each send and edit is not worth counting
                edited = frame.name == "MESSAGE_UPDATE"
                return [await read_message(data, self._session.bot, self._directory, edited=edited)]
        except MALFORMED:
            return [Ignored("malformed")]
        return [Ignored("malformed")] if frame.name == "MALFORMED" else []

    async def _stored(self, frame: Frame, events: Sequence[Event], outcomes: Sequence[str]) -> None:
        if frame.name == "INTERACTION_CREATE":
            self._responses.spawn(self._respond(frame.data, outcomes[0]))
        # Talk that is not for the bot costs no write, and is passed with the next heartbeat.
        if self._session and (frame.name == "ACK" or any(isinstance(each, Message) for each in events)):
            self._session.sequence = frame.sequence or self._session.sequence
            await self._sessions.save(self._session)

    async def _respond(self, interaction: Json, outcome: str) -> None:
        """If it is too late for this, the reply goes to the channel."""
        try:
            await self._api.call(
                "POST /interactions/{id}/{token}/callback",
                first_response(outcome),
                secs=RESPOND_SECS,
                id=snowflake(interaction["id"]),
                token=interaction["token"],
            )
        except PlatformError as error:
            log.warning("interaction_not_acknowledged", cause=error.message)
        except MALFORMED:
            return
