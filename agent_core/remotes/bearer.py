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
BACK_OFF_SECS = 60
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
        self._not_before = self._backing_off_until = 0.0

    async def token(self, rejected: str | None = None) -> str | None:
        """`rejected` is one that the server has just refused. Raises LanewayError if renewing it fails."""
        login = await self._read()
        if not (login and login.refresh_token):
            return login.access_token if login else None
        refused = login.access_token == rejected
        if _is_past(login.renew_at) or (refused and time.monotonic() >= self._backing_off_until):
            if not self._renewal or (self._renewal.done() and time.monotonic() >= self._not_before):
                self._renewal = self._tasks.spawn(self._renew(login))
            if refused or _is_past(login.expires_at):
                # Shielded, since the new tokens must be stored even if this caller has gone.
                if (failure := await asyncio.shield(self._renewal)) and refused:
                    raise LanewayError(failure.message)
                login = await self._read()
        return login.access_token if login else None

    def back_off(self) -> None:
        """The server has refused a token that was just renewed, so another would not help."""
        self._backing_off_until = time.monotonic() + BACK_OFF_SECS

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
        if not await outlast_outage(partial(self._logins.save, self._name, fresh, in_place_of=stale)):
            await oauth.retire(fresh, await self._logins.read(self._name), self._egress)
        elif fresh.refresh_token:
            log.info("mcp_login_renewed", server=self._name)
        else:
            log.error("mcp_login_expired", server=self._name, fix=f"laneway mcp login {self._name}")


def _is_past(moment: float | None) -> bool:
    return moment is not None and moment < time.time()
