"""The stored secrets. Whatever is read from here is known to the redactor before it is returned."""

import asyncio
import secrets
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import structlog

from agent_core.config.references import Secrets
from agent_core.config.secret_key import KeyReplaced, SecretKey, find_secret_key
from agent_core.errors import InvalidInput, NotFound, StoreUnavailable
from agent_core.safety.redaction import Redactor
from agent_core.store.hints import Hints
from agent_core.store.keys import IDENTITY, Channel
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.tasks import wait_for_event
from agent_core.text import to_json
from agent_core.vault import rules
from agent_core.vault.records import Record

READ, SET, REMOVE = (Script(__package__, name, "sealed") for name in ("read", "set", "remove"))
POLL_SECS = 10
log = structlog.get_logger()


@dataclass(frozen=True)
class BoundSecret:
    value: str = field(repr=False)
    hosts: tuple[str, ...]


async def read_stored(store: Store) -> tuple[str, dict[str, str]]:
    """The store's fingerprint, and each name's record."""
    fingerprint, fields = await store.run(READ, IDENTITY)
    return fingerprint, dict(zip(fields[::2], fields[1::2], strict=True))


class Vault:
    def __init__(self, store: Store, secret_key: SecretKey, home: Path, redact: Redactor) -> None:
        self._store = store
        self._key = secret_key
        self._home = home
        self._redact = redact
        self._opened: dict[Record, str | None] = {}
        self._last_read: tuple[str, dict[str, str]] = (secret_key.fingerprint, {})
        self._opening = asyncio.Lock()

    async def bound(self) -> Mapping[str, BoundSecret]:
        """Those that may be sent to some host, as the store has them now."""
        return {
            record.name: BoundSecret(value, record.hosts)
            for record, value in (await self.read()).items()
            if value is not None and record.hosts
        }

    async def values(self) -> Secrets:
        return {record.name: value for record, value in (await self.read()).items()}

    async def read(self) -> Mapping[Record, str | None]:
        """Each record with its value, or with None if it does not open."""
        if await read_stored(self._store) != self._last_read or self._key.replaced:
            # Shielded, so that a cancelled caller does not free the lock while its thread still runs.
            await asyncio.shield(self._open())
        return self._opened

    async def set(self, name: str, value: str, hosts: Iterable[str] = ()) -> Record:
        hosts = rules.normal_hosts(hosts)
        rules.check_name(name)
        rules.check_value(value, bound=bool(hosts))
        _, stored = await read_stored(self._store)
        now = int(time.time())
        created_at = Record.parse(name, stored.get(name, "")).created_at or now
        record = Record(name, hosts, secrets.token_hex(8), created_at, now).holding(value, self._key)
        verdict = await self._store.run(
            SET,
            IDENTITY,
            replicated=True,
            name=name,
            record=to_json(record),
            fingerprint=self._key.fingerprint,
            most=rules.MAX_SECRETS,
        )
        if verdict == "other_key":
            raise KeyReplaced("The secret key has just been replaced. Run this again, with the new key.")
        if verdict == "full":
            raise InvalidInput(f"The store holds {rules.MAX_SECRETS} secrets, the limit. Remove one first.")
        return record

    async def remove(self, name: str) -> None:
        _, stored = await read_stored(self._store)
        if name not in stored:
            raise NotFound("No secret has that name. `laneway secrets list` shows them.")
        await self._store.run(REMOVE, IDENTITY, replicated=True, name=name)

    async def keep_fresh(self, hints: Hints) -> None:
        changed = asyncio.Event()
        with hints.listen(Channel.SECRETS, lambda _: changed.set()):
            while True:
                await wait_for_event(changed, POLL_SECS)
                changed.clear()
                with suppress(StoreUnavailable):
                    await self.read()

    async def _open(self) -> None:
        async with self._opening:
            # Again, since a reading from before the wait could undo a later one.
            stored = await read_stored(self._store)
            await asyncio.to_thread(self._follow_key, stored[0])
            self._opened = await asyncio.to_thread(self._open_records, stored[1])
            self._last_read = stored

    def _follow_key(self, fingerprint: str) -> None:
        if fingerprint in ("", self._key.fingerprint):
            self._key.replaced = False
        elif new := find_secret_key(self._home, fingerprint):
            self._redact.add([new.value])
            self._key.value, self._key.replaced = new.value, False
            log.info("secret_key_followed")
        elif not self._key.replaced:
            self._key.replaced = True
            log.error("secret_key_replaced", fix="restart this replica with the new key")

    def _open_records(self, stored: dict[str, str]) -> dict[Record, str | None]:
        opened = {}
        for name in sorted(stored):
            record = Record.parse(name, stored[name])
            # What was open before a rotation stays in use. What the old key opens after one is forged.
            value = self._opened.get(record) or (None if self._key.replaced else record.open(self._key))
            if value is None and record not in self._opened:
                log.error("secret_unreadable", name=name)
            opened[record] = value
        self._redact.track(filter(None, opened.values()))
        return opened
