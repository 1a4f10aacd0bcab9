"""Moves the store to a new secret key."""

import asyncio
from contextlib import suppress

from agent_core.config.secret_key import KeyReplaced, SecretKey
from agent_core.errors import SetupError, StoreUnavailable, Unavailable
from agent_core.store.keys import IDENTITY
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.text import to_json
from agent_core.vault.logins import RENEWAL_SECS, record_name
from agent_core.vault.records import Record
from agent_core.vault.vault import read_stored

ROTATE = Script(__package__, "rotate", "sealed")
READ_LOGINS = Script(__package__, "read_logins")
MAX_TRIES = 50
REWRITE_SECS = 120
REPLACED = "Another rotation has just replaced the secret key. This one changed nothing."


async def rotate(store: Store, old: SecretKey, new: SecretKey) -> int:
    """Reseals secrets and logins and changes the fingerprint, in one step. Returns the number of secrets."""
    for _ in range(MAX_TRIES):
        fingerprint, stored = await read_stored(store)
        if fingerprint != old.fingerprint:
            raise KeyReplaced(REPLACED)
        records = [
            {"name": name, "before": before, "after": _resealed(Record.parse(name, before), old, new)}
            for name, before in stored.items()
        ]
        fields = await store.run(READ_LOGINS, IDENTITY)
        logins = [
            {"name": name, "before": before, "after": _resealed_login(name, before, old, new)}
            for name, before in zip(fields[::2], fields[1::2], strict=True)
        ]

        verdict = await _swap(store, old, new, records=records, logins=logins)
        if verdict == "rotated":
            return len(records)
        if verdict == "renewing":
            await asyncio.sleep(1.2 * RENEWAL_SECS / MAX_TRIES)
    raise Unavailable(
        "The secrets kept changing, so the key was not replaced. Run this again.", retry_after=1
    )


async def _swap(store: Store, old: SecretKey, new: SecretKey, **resealed: list[dict[str, str]]) -> str:
    try:
        return str(
            await store.run(
                ROTATE,
                IDENTITY,
                replicated=True,
                fingerprint=old.fingerprint,
                new_fingerprint=new.fingerprint,
                **resealed,
            )
        )
    except StoreUnavailable as error:
        error.message += " The store has the old key or the new one, and nothing is lost. Run this again."
        raise


def _resealed(record: Record, old: SecretKey, new: SecretKey) -> str:
    if (value := record.open(old)) is None:
        raise SetupError(
            f"The secret {record.name} does not open with this secret key, so the key was not replaced. "
            "Set that secret again, or remove it."
        )
    return to_json(record.holding(value, new))


def _resealed_login(server: str, stored: str, old: SecretKey, new: SecretKey) -> str:
    """One that does not open holds nothing up, since logging in again replaces it."""
    record = Record.parse(record_name(server), stored)
    return stored if (value := record.open(old)) is None else to_json(record.holding(value, new))


async def rewrite_redis_files(store: Store) -> bool:
    """Redis's append-only file still holds what the old key sealed. Returns whether that is gone."""
    with suppress(StoreUnavailable, TimeoutError):
        async with asyncio.timeout(REWRITE_SECS):
            # One that is under way began too early.
            await _rewritten(store)
            await store.call(lambda client: client.bgrewriteaof())
            return await _rewritten(store)
    return False


async def _rewritten(store: Store) -> bool:
    while True:
        state = await store.call(lambda client: client.info("persistence"))
        if not (state["aof_rewrite_in_progress"] or state["aof_rewrite_scheduled"]):
            return bool(state["aof_last_bgrewrite_status"] == "ok")
        await asyncio.sleep(0.05)
