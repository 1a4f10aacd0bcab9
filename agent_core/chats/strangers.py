"""Pairing in chats: a stranger is given a code, and an owner approves it."""

import secrets
from dataclasses import dataclass

import orjson

from agent_core.chats.replies import Reply
from agent_core.errors import NotFound
from agent_core.identity.principals import Grant, Principal, Role
from agent_core.lanes.jobs import Dedupe
from agent_core.lanes.lanes import Lanes
from agent_core.store.keys import IDENTITY
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.text import to_json

ASK = Script(__package__, "ask", "requests")
WAITING = Script(__package__, "waiting", "requests")
APPROVE = Script(__package__, "approve", "requests", "person")
DENY = Script(__package__, "deny", "requests")
# Without the signs that are mistaken for one another.
ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
REQUEST_SECS = 3600
REMINDER_SECS = 600
MAX_REQUESTS_PER_CHANNEL = 50
OFFER = (
    "I only talk to people whom my owner has approved. Your pairing code is {code}, good for an hour.\n"
    "An owner approves it with: laneway pair approve {code}\n"
    "Your id is {ids}."
)
NOT_OPEN = "No open request has that code. The person gets a new one by writing again."
WELCOME = "You are approved. Send your message again, or /help."


@dataclass(frozen=True)
class Request:
    """`name` is what the stranger calls themselves, and proves nothing."""

    code: str
    identity: str
    name: str
    alias: str | None


@dataclass(frozen=True)
class Approval:
    """`new_principal`: the grant named one that did not exist, as a typing mistake would."""

    identity: str
    role: Role
    new_principal: bool


class Strangers:
    def __init__(self, store: Store, lanes: Lanes) -> None:
        self._store = store
        self._lanes = lanes

    async def offer_pairing(self, identity: str, alias: str | None, name: str, reply: Reply) -> None:
        code = await self._store.run(
            ASK,
            IDENTITY,
            identity=identity,
            alias=alias,
            name=name,
            channel=reply.to.channel,
            reply=to_json(reply.stored()),
            code="".join(secrets.choice(ALPHABET) for _ in range(8)),
            secs=REQUEST_SECS,
            most=MAX_REQUESTS_PER_CHANNEL,
        )
        if code:
            offer = reply.saying(
                OFFER.format(code=code, ids=f"{identity}, or {alias}" if alias else identity)
            )
            await self._tell(identity, offer, Dedupe(f"offer:{code}", None, REMINDER_SECS))

    async def waiting(self) -> list[Request]:
        """Newest first."""
        return [Request(*request) for request in await self._store.run(WAITING, IDENTITY)]

    async def approve(self, code: str, request: str, grant: Grant | None = None) -> Approval:
        """With `grant`, the identity is also linked to that principal. The same `request` may be repeated."""
        code = code.strip().upper()
        found = code.isascii() and await self._store.run(
            APPROVE, IDENTITY, code=code, request=request, grant=grant
        )
        if not found:
            raise NotFound(NOT_OPEN)
        identity, reply, role, is_new = found
        welcome = Reply.parse(orjson.loads(reply)).saying(WELCOME)
        await self._tell(identity, welcome, Dedupe(f"welcome:{code}", None, REQUEST_SECS))
        return Approval(identity, Role(role or Role.MEMBER), bool(is_new))

    async def deny(self, code: str) -> str:
        """Returns the identity. It is told nothing, and gets no new code until this one would expire."""
        code = code.strip().upper()
        if not (identity := code.isascii() and await self._store.run(DENY, IDENTITY, code=code)):
            raise NotFound(NOT_OPEN)
        return str(identity)

    async def _tell(self, identity: str, reply: Reply, once: Dedupe) -> None:
        await self._lanes.accept(reply.job(Principal(identity, Role.MEMBER), once))
