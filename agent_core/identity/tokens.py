"""Bearer tokens. Redis holds only their digests."""

import hashlib
import math
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

import orjson

from agent_core.errors import NotFound
from agent_core.identity.principals import FIRST_OWNER, Grant, Principal, Role, Scope
from agent_core.identity.quota import Charge
from agent_core.store.keys import IDENTITY, Key
from agent_core.store.scripts import Script
from agent_core.store.store import Store

AUTHENTICATE = Script(__package__, "authenticate", "quota")
CREATE = Script(__package__, "create_token", "issue")
REVOKE = Script(__package__, "revoke_token", "end_token")
SET_ROLE = Script(__package__, "set_role")
DROP_LAPSED = Script(__package__, "drop_lapsed", "end_token")
ANY_LASTING = Script(__package__, "any_lasting")
PREFIX = "lw_"
ID_LENGTH = 12


def digest_of(token: str) -> str:
    # 256 random bits need no salt or slow hash.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class NewToken:
    token: str = field(default_factory=lambda: PREFIX + secrets.token_urlsafe(32), repr=False)

    @property
    def digest(self) -> str:
        return digest_of(self.token)

    @property
    def id(self) -> str:
        return self.digest[:ID_LENGTH]


@dataclass(frozen=True)
class TokenInfo:
    id: str
    principal: str
    role: str
    scopes: list[str]
    created_at: str
    client: str | None
    expires_at: str | None = None


@dataclass(frozen=True)
class Caller:
    """The holder of a valid token. `quota_wait_secs` is above zero if the charge found no room.

    For an OAuth access token, `digest` is its grant's, which outlasts it, and there is an `audience`.
    """

    principal: Principal
    scopes: frozenset[Scope]
    digest: str
    quota_wait_secs: float
    audience: str | None = None


class Tokens:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def create(self, grant: Grant) -> NewToken:
        new = NewToken()
        await self._store.run(CREATE, IDENTITY, digest=new.digest, grant=grant)
        return new

    async def authenticate(self, digest: str, scope: Scope, charge: Charge | None = None) -> Caller | None:
        """Look the token up and, if it has `scope`, charge its principal in the same round trip."""
        found = await self._store.run(AUTHENTICATE, IDENTITY, digest=digest, scope=scope, charge=charge)
        if not found:
            return None
        name, role, scopes, wait_ms, row, audience = found
        principal = Principal(name, Role(role))
        return Caller(principal, frozenset(map(Scope, scopes)), row, wait_ms / 1000, audience or None)

    async def principal(self, name: str) -> Principal:
        return Principal(name, await self.stored_role(name) or Role.MEMBER)

    async def stored_role(self, name: str) -> Role | None:
        role = await self._store.call(lambda client: client.hget(IDENTITY.key(Key.ROLES), name))
        return Role(str(role)) if role else None

    async def set_role(self, name: str, role: Role) -> None:
        if not await self._store.run(SET_ROLE, IDENTITY, principal=name, role=role):
            raise NotFound("No principal with a role has that name. A chat identity gets one by a link.")

    async def existing_principal(self, name: str) -> Principal:
        """For the operator, who may mistype a name. The first owner exists before it is paired."""
        roles = IDENTITY.key(Key.ROLES)
        if name == FIRST_OWNER:
            await self._store.call(lambda client: client.hsetnx(roles, name, Role.OWNER))
        if not await self._store.call(lambda client: client.hexists(roles, name)):
            raise NotFound(f"No principal is called {name}. `laneway token create` makes one.")
        return await self.principal(name)

    async def any_exist(self) -> bool:
        """Console sessions do not count, as they pair no device."""
        return bool(await self._store.run(ANY_LASTING, IDENTITY))

    async def revoked_among(self, digests: Sequence[str]) -> list[str]:
        records = await self._store.call(lambda client: client.hmget(IDENTITY.key(Key.TOKENS), list(digests)))
        return [digest for digest, record in zip(digests, records, strict=True) if _has_ended(record)]

    async def describe_all(self) -> list[TokenInfo]:
        await self._store.run(DROP_LAPSED, IDENTITY)
        records = await self._store.call(lambda client: client.hgetall(IDENTITY.key(Key.TOKENS)))
        roles = await self._store.call(lambda client: client.hgetall(IDENTITY.key(Key.ROLES)))
        tokens = {str(digest): orjson.loads(record) for digest, record in records.items()}
        return [
            TokenInfo(
                id=digest[:ID_LENGTH],
                principal=token["principal"],
                role=str(roles[token["principal"]]),
                scopes=token["scopes"],
                created_at=_iso(token["created_at"]),
                client=token["oauth"]["label"]
                if "oauth" in token
                else "console"
                if "ends_at" in token
                else None,
                expires_at=_iso(token["ends_at"]) if "ends_at" in token else None,
            )
            for digest, token in sorted(tokens.items(), key=lambda item: item[1]["created_at"])
        ]

    async def revoke(self, token_id: str) -> str:
        """Returns whose it was."""
        records = await self._store.call(lambda client: client.hgetall(IDENTITY.key(Key.TOKENS)))
        digest = next((digest for digest in records if digest[:ID_LENGTH] == token_id), None)
        if digest is None:
            raise NotFound("No token has that id. `laneway token list` shows the ids.")
        await self.end(str(digest))
        return str(orjson.loads(records[digest])["principal"])

    async def end(self, digest: str) -> None:
        await self._store.run(REVOKE, IDENTITY, digest=digest)


def _iso(ms: int) -> str:
    return datetime.fromtimestamp(ms // 1000, UTC).isoformat()


def _has_ended(record: str | bytes | None) -> bool:
    return record is None or orjson.loads(record).get("ends_at", math.inf) <= time.time() * 1000
