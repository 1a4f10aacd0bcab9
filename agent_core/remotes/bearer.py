"""The access token for one server, renewed by one replica at a time: a refresh token may work only once."""

import asyncio
import secrets
import time
from contextlib import suppress
from functools import partial

import structlog

from agent_core.egress.errors import EgressError
from agent_core.egress.settings import EgressSettings
from agent_core.errors import LanewayError, StoreUnavailable
from agent_core.remotes import oauth
from agent_core.remotes.settings import ServerSettings
from agent_core.store.store import outlast_outage
from agent_core.tasks import Tasks
from agent_core.vault.logins import Login, Logins

POLL_SECS = 0.1
RETRY_SECS = 5
log = structlog.get_logger()


class Bearer:
    def __init__(
        self, name: str, settings: ServerSettings, logins: Logins, egress: EgressSettings, tasks: Tasks
    ) -> None:
        self._name = name
        self._url = settings.address
        self._logins = logins
        self._egress = egress
        self._tasks = tasks
        self._login: Login | None = None
        self._renewal: asyncio.Task[LanewayError | None] | None = None
        self._not_before = 0.0

    async def token(self, rejected: str | None = None) -> str | None:
        """`rejected` is one that the server has just refused. Raises LanewayError if renewing it fails."""
        login = await self._read()
        refused = login and login.access_token == rejected
        if login and login.refresh_token and (refused or (login.renew_at and login.renew_at < time.time())):
            if not self._renewal or (self._renewal.done() and time.monotonic() >= self._not_before):
                self._renewal = self._tasks.spawn(self._renew(login))
            # Shielded, since the new tokens must be stored even if this caller has gone.
            if (failure := await asyncio.shield(self._renewal)) and refused:
                raise LanewayError(failure.message)
            login = await self._read()
        return login.access_token if login else None

    async def _read(self) -> Login | None:
        """For every request, so that a logout holds at once. In an outage the last one serves."""
        with suppress(StoreUnavailable):
            login = await self._logins.read(self._name)
            # A name that now stands for another address must not bring the old one's token there.
            self._login = login if login and login.server_url == self._url else None
        return self._login

    async def _renew(self, stale: Login) -> LanewayError | None:
        holder = secrets.token_hex(8)
        try:
            while (claim := await self._logins.claim(self._name, stale, holder)) == "busy":  # noqa: ASYNC110
                await asyncio.sleep(POLL_SECS)
            if claim == "claimed":
                await self._exchange(stale, holder)
        except LanewayError as error:
            log.warning("mcp_login_not_renewed", server=self._name, cause=error.message)
            self._not_before = time.monotonic() + RETRY_SECS
            return error
        return None

    async def _exchange(self, stale: Login, holder: str) -> None:
        try:
            fresh = await oauth.renewed(stale, self._egress)
        except EgressError:
            await self._logins.release(self._name, holder)
            raise
        await outlast_outage(partial(self._logins.save, self._name, fresh, in_place_of=stale))
        if fresh.refresh_token:
            log.info("mcp_login_renewed", server=self._name)
        else:
            log.error("mcp_login_expired", server=self._name, fix=f"laneway mcp login {self._name}")
