"""The OAuth logins to others' MCP servers, sealed as secrets are. What is read is known to the redactor."""

import asyncio
import secrets
import time
from dataclasses import dataclass, replace

import orjson

from agent_core.config.secret_key import KeyReplaced, SecretKey
from agent_core.safety.redaction import Redactor
from agent_core.store.keys import IDENTITY
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.text import to_json
from agent_core.vault.records import Record
from agent_core.vault.vault import Vault

READ, SAVE, CLAIM, RELEASE, REMOVE = (
    Script(__package__, f"{verb}_login", "sealed", "logins")
    for verb in ("read", "save", "claim", "release", "remove")
)
# Twice what the request for new tokens may take.
RENEWAL_SECS = 30
REPLACED = "The secret key has been replaced. Restart with the new one."


@dataclass(frozen=True, kw_only=True, repr=False)
class Login:
    """`id` changes with each save, and stays when the key is rotated."""

    server_url: str
    resource: str | None
    token_endpoint: str
    revocation_endpoint: str | None
    client_id: str
    client_secret: str | None
    auth_method: str | None
    access_token: str = ""
    refresh_token: str | None = None
    renew_at: float | None = None
    expires_at: float | None = None
    id: str = ""


def record_name(server: str) -> str:
    """No secret can have such a name, so neither kind of record opens as the other."""
    return f"login:{server}"


class Logins:
    def __init__(self, store: Store, key: SecretKey, vault: Vault, redact: Redactor) -> None:
        self._store = store
        self._key = key
        self._vault = vault
        self._redact = redact
        self._opened: dict[str, tuple[Record, Login]] = {}

    async def read(self, server: str) -> Login | None:
        """None also for one that the key does not open."""
        fingerprint, stored = await self._store.run(READ, IDENTITY, server=server)
        if not stored:
            return None
        if fingerprint != self._key.fingerprint:
            await self._follow_key()
        record = Record.parse(record_name(server), stored)
        if (known := self._opened.get(server)) and known[0] == record:
            return known[1]
        # What the old key opens after a rotation is forged.
        if self._key.replaced or not (login := await asyncio.to_thread(self._open, record)):
            return None
        self._opened[server] = record, login
        return login

    async def save(self, server: str, login: Login, in_place_of: Login | None = None) -> bool:
        """False for a renewal of a login that is no longer the stored one, as after a logout."""
        now = int(time.time())
        record = Record(record_name(server), (), secrets.token_hex(8), now, now)
        for _ in range(2):
            fingerprint = self._key.fingerprint
            sealed = await asyncio.to_thread(record.holding, to_json(replace(login, id=record.id)), self._key)
            verdict = await self._store.run(
                SAVE,
                IDENTITY,
                replicated=True,
                server=server,
                id=record.id,
                record=to_json(sealed),
                fingerprint=fingerprint,
                before=in_place_of and in_place_of.id,
            )
            if verdict != "other_key":
                return bool(verdict == "stored")
            await self._follow_key()
        raise KeyReplaced(REPLACED)

    async def claim(self, server: str, login: Login, holder: str) -> str:
        """The sole right to renew it, until a save or a release: "claimed", "busy" or "changed"."""
        verdict: str = await self._store.run(
            CLAIM,
            IDENTITY,
            server=server,
            id=login.id,
            holder=holder,
            secs=RENEWAL_SECS,
            fingerprint=self._key.fingerprint,
        )
        if verdict != "other_key":
            return verdict
        await self._follow_key()
        if self._key.replaced:
            raise KeyReplaced(REPLACED)
        return "busy"

    async def release(self, server: str, holder: str) -> None:
        await self._store.run(RELEASE, IDENTITY, server=server, holder=holder)

    async def remove(self, server: str) -> bool:
        """Whether there was one."""
        _, stored = await self._store.run(READ, IDENTITY, server=server)
        await self._store.run(REMOVE, IDENTITY, replicated=True, server=server)
        return bool(stored)

    async def _follow_key(self) -> None:
        await self._vault.read()

    def _open(self, record: Record) -> Login | None:
        if (text := record.open(self._key)) is None:
            return None
        login = Login(**orjson.loads(text))
        values = (login.access_token, login.refresh_token, login.client_secret)
        self._redact.track(filter(None, values), source=record.name)
        return login
