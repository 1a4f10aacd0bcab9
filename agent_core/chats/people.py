"""Chat identities: whom each one stands for, and the codes that link one to a principal."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import orjson

from agent_core.chats.addresses import ChatAddress
from agent_core.config.secret_key import SecretKey
from agent_core.errors import NotFound
from agent_core.identity.principals import Principal, Role
from agent_core.identity.quota import Charge
from agent_core.store.keys import IDENTITY, Key
from agent_core.store.scripts import Script
from agent_core.store.store import Store

RECOGNISE = Script(__package__, "recognise", "person", "agent_core.identity:quota")
LINK = Script(__package__, "link", "person")
UNLINK = Script(__package__, "unlink", "person")
REVOKE = Script(__package__, "revoke", "person")
LINKS = Script(__package__, "links", "person")
INDEX_LINKS = Script(__package__, "index_links", "person")
LINK_SECS = 600
LINK_CODE_LENGTH = 12


@dataclass(frozen=True)
class Person:
    """An alias, such as a phone number, can pass to someone else. Only the config may go by it."""

    principal: Principal
    approved: bool
    quota_wait_secs: float
    alias: str | None
    principal_alias: str | None


@dataclass(frozen=True)
class KnownIdentity:
    identity: str
    principal: str
    approved: bool


@dataclass(frozen=True)
class Links:
    """`identities` stand for the principal. It `stands_for` another if it is a chat identity with a link."""

    identities: list[str]
    stands_for: str


class People:
    def __init__(self, store: Store, secret_key: SecretKey) -> None:
        # Only the channels know who is admitted, and through which account.
        self.chats_of: Callable[[str], Awaitable[list[ChatAddress]]] | None = None
        self.address_of: Callable[[str], ChatAddress] | None = None
        self._store = store
        self._secret_key = secret_key

    async def recognise(
        self, identity: str, alias: str | None, charge: Charge | None, *, keep_alias: bool
    ) -> Person:
        name, role, approved, wait_ms, *aliases = await self._store.run(
            RECOGNISE, IDENTITY, identity=identity, alias=alias, keep_alias=keep_alias, charge=charge
        )
        return Person(Principal(name, Role(role or Role.MEMBER)), bool(approved), wait_ms / 1000, *aliases)

    async def offer_link(self, principal: str, identity: str | None, request: str) -> str:
        """The same `request` gives the same code. It is good while `identity` stands for `principal`."""
        code = self._secret_key.sign("link code", request)[:LINK_CODE_LENGTH].upper()
        await self._store.run(
            LINK, IDENTITY, code=self._digest(code), principal=principal, identity=identity, secs=LINK_SECS
        )
        return code

    async def void_link_code(self, typed: str) -> None:
        key = IDENTITY.key(Key.LINK, self._digest(typed[:LINK_CODE_LENGTH]))
        await self._store.call(lambda client: client.delete(key))

    async def link(self, identity: str, code: str, request: str) -> str:
        """The principal that `identity` now stands for. The same `request` may be repeated."""
        principal: str | None = await self._store.run(
            LINK, IDENTITY, code=self._digest(code), identity=identity, request=request
        )
        if not principal:
            raise NotFound("That code is wrong, used or expired. Send /link from your other account.")
        return principal

    async def unlink(self, identity: str) -> None:
        await self._store.run(UNLINK, IDENTITY, identity=identity)

    async def links(self, principal: str) -> Links:
        cursor = "0"
        while not (found := await self._store.run(LINKS, IDENTITY, principal=principal)):
            # Once for a store that was restored, or that an earlier release wrote.
            cursor = await self._store.run(INDEX_LINKS, IDENTITY, cursor=cursor)
        return Links(*found)

    async def describe_all(self) -> list[KnownIdentity]:
        records = await self._store.call(lambda client: client.hgetall(IDENTITY.key(Key.PEOPLE)))
        people = {str(identity): orjson.loads(record) for identity, record in records.items()}
        return [
            KnownIdentity(identity, person.get("principal", identity), "approved" in person)
            for identity, person in sorted(people.items())
        ]

    async def revoke(self, identity: str) -> None:
        if not await self._store.run(REVOKE, IDENTITY, identity=identity):
            raise NotFound("No approved or linked identity has that name. `laneway pair list` shows them.")

    def _digest(self, code: str) -> str:
        return self._secret_key.sign("link", code.upper())
