"""Turns a bearer token into a caller, and meters that caller's messages."""

import hmac
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from pydantic import SecretStr
from starlette.requests import HTTPConnection

from agent_core.chats.addresses import ChatAddress
from agent_core.chats.replies import Reply
from agent_core.errors import LanewayError, StoreUnavailable, TryLater, Unauthorized
from agent_core.identity.principals import Principal, Role, Scope
from agent_core.identity.quota import Charge
from agent_core.identity.tokens import Caller, digest_of
from agent_core.lanes.jobs import Dedupe, NewJob
from agent_core.lanes.lanes import Receipt
from agent_core.lanes.worker import Submission
from agent_core.runtime import Runtime
from agent_core.store.keys import address
from agent_core.text import Json
from agent_core.turn import chat
from agent_core.turn.inbound import Inbound
from gateway.errors import MissingScope
from gateway.guards.console_cookie import with_cookie_half
from gateway.guards.issuer import Issuers
from gateway.guards.quota import MessageQuota, record_refusal
from gateway.settings import GatewaySettings

TOKEN_SUBPROTOCOL = "bearer."


def presented_token(connection: HTTPConnection) -> str:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    token = token.strip() if scheme.lower() == "bearer" else ""
    if token or connection.scope["type"] != "websocket":
        return token
    # A browser cannot set a WebSocket's headers.
    offered = (name for name in connection.scope["subprotocols"] if name.startswith(TOKEN_SUBPROTOCOL))
    return next(offered, "").removeprefix(TOKEN_SUBPROTOCOL) or connection.query_params.get("token", "")


def bearer_token(connection: HTTPConnection) -> str:
    return with_cookie_half(connection, presented_token(connection))


def token_digest(token: str) -> str:
    if not token:
        raise Unauthorized(
            "Send a token as `Authorization: Bearer <token>`. `laneway token create` or POST /pair gives one."
        )
    if token.startswith("$"):
        raise Unauthorized("The token is a variable's name. The client has not filled in its value.")
    return digest_of(token)


def is_secret(given: str, secret: SecretStr) -> bool:
    return hmac.compare_digest(given.encode(), secret.get_secret_value().encode())


def check_webhook_secret(connection: HTTPConnection, settings: GatewaySettings) -> None:
    secret = settings.webhook_secret
    if secret and not is_secret(connection.headers.get("x-webhook-secret", ""), secret):
        raise Unauthorized("The header X-Webhook-Secret is missing or wrong.", code="invalid_webhook_secret")


@dataclass
class Meter:
    """`refusal` is the quota's. Work that `is_repeat` does not count."""

    caller: Caller
    refusal: TryLater | None
    is_repeat: bool = False


class Gate:
    def __init__(self, runtime: Runtime, settings: GatewaySettings, issuers: Issuers) -> None:
        self._runtime = runtime
        self._settings = settings
        self._issuers = issuers
        self.quota = MessageQuota(settings.webhook_rate_limit_per_minute)

    async def identify(self, digest: str, door: Scope = Scope.CHAT, charge: Charge | None = None) -> Caller:
        """`door` is the scope that the route belongs to, which this does not ask the token to have."""
        if (caller := await self._runtime.services.tokens.authenticate(digest, door, charge)) is None:
            raise Unauthorized("The token is unknown, has expired or has been revoked.")
        if caller.audience and not (door is Scope.MCP and self._issuers.honours(caller.audience)):
            raise Unauthorized("An OAuth token is good only for the /mcp that it was issued for.")
        return caller

    async def authorize(self, digest: str, scope: Scope, charge: Charge | None = None) -> Caller:
        caller = await self.identify(digest, scope, charge)
        if scope not in caller.scopes:
            raise MissingScope(f"This token lacks the scope `{scope}`.")
        return caller

    async def send(
        self,
        digest: str,
        scope: Scope,
        message: Inbound,
        *,
        weight: int = 1,
        dedupe_secs: int | None = None,
        vet: Callable[[], Awaitable[Inbound | TryLater]] | None = None,
    ) -> tuple[Caller, Submission]:
        """Only new work counts against the quota, as `weight` messages.

        `vet` is costly work, done only within the quota. It gives the finished message, or a refusal.
        """
        charge = self.quota.charge(weight=weight)
        caller = await self.authorize(digest, scope, charge)
        refusal: TryLater | None = self.quota.refusal(caller.quota_wait_secs)
        if refusal:
            charge = None
        elif vet:
            vetted = await vet()
            message, refusal = (message, vetted) if isinstance(vetted, TryLater) else (vetted, None)
        try:
            submission = await self._runtime.chat.send(
                caller.principal, message, dedupe_secs or self._settings.idempotency_ttl_secs, refusal
            )
        except StoreUnavailable:
            raise
        except LanewayError:
            await self._refund(caller, charge)
            raise
        if submission.receipt.joined:
            self._runtime.metrics.duplicates.inc()
            await self._refund(caller, charge)
        return caller, submission

    @asynccontextmanager
    async def metered(self, digest: str, scope: Scope) -> AsyncIterator[Meter]:
        """For other work that counts as a message, unless the block refuses it."""
        charge = self.quota.charge()
        caller = await self.authorize(digest, scope, charge)
        meter = Meter(caller, self.quota.refusal(caller.quota_wait_secs))
        charge = None if meter.refusal else charge
        try:
            yield meter
        except StoreUnavailable:
            raise
        except LanewayError:
            await self._refund(caller, charge)
            raise
        if meter.is_repeat:
            self._runtime.metrics.duplicates.inc()
            await self._refund(caller, charge)

    async def send_event(
        self, hook: str, kind: str, task: Json, *, key: str, dedupe_secs: int, deliver_to: ChatAddress | None
    ) -> Receipt:
        """A job for the hook's own principal, in a lane of its own. One that is refused has failed."""
        principal = Principal(address("hook", hook), Role.MEMBER)
        charge = self.quota.charge(key)
        wait_secs = await self._runtime.services.quotas.charge(principal.name, charge) if charge else 0
        payload = task | {"hook": hook} | ({"reply": Reply(deliver_to).stored()} if deliver_to else {})
        once = Dedupe(key, None, dedupe_secs)
        job = NewJob(address("hook", hook, key), kind, principal, payload, once, listed=kind == chat.KIND)
        refusal = self.quota.refusal(wait_secs)
        try:
            if kind == chat.KIND:
                return (await self._runtime.chat.submit(job, hook, refusal)).receipt
            return (await self._runtime.worker.submit(job, refusal)).receipt
        except StoreUnavailable:
            raise
        except TryLater as error:
            return await record_refusal(self._runtime, job, error, key)

    async def _refund(self, caller: Caller, charge: Charge | None) -> None:
        if charge:
            with suppress(StoreUnavailable):
                await self._runtime.services.quotas.refund(caller.principal.name, charge)
