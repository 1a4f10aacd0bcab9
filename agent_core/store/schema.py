"""What a store says about itself, checked at every start."""

from contextlib import suppress
from pathlib import Path

import orjson
import structlog
from redis.asyncio import RedisCluster

from agent_core.config.key_files import adopt_key_file
from agent_core.config.secret_key import VARIABLE, SecretKey, find_secret_key, key_in_variable
from agent_core.errors import SetupError, StoreUnavailable
from agent_core.store.keys import IDENTITY, Key
from agent_core.store.store import Store
from agent_core.text import Json, to_json

FORMAT = 1
SHARDS_IN_A_NEW_STORE = 16
CONNECTION_TRIES = 3
# A field that the schema has from a restore's first write to its last.
RESTORING = "restoring"
log = structlog.get_logger()


class OtherKey(SetupError):
    def __init__(self, fingerprint: str) -> None:
        super().__init__(
            f"This store has a different secret key. Set {VARIABLE} to that key, or replace "
            "secret.key in this home with it. After `secrets rotate-key` that is the new one. "
            "docs/secrets.md covers a lost key."
        )
        self.fingerprint = fingerprint


async def open_schema(store: Store, secret_key: SecretKey, home: Path, *, to_restore: bool = False) -> int:
    """Mark an empty store as ours, refuse one that we must not touch, and return its number of shards.

    A restore replaces the schema, so it may open a store that has another key or is half restored.
    """
    await _connect(store)
    await _check_server(store)
    ours: Json = {
        "format": FORMAT,
        "shards": SHARDS_IN_A_NEW_STORE,
        "fingerprint": secret_key.fingerprint,
    }
    key = IDENTITY.key(Key.SCHEMA)
    # Reading first lets a replica start on a full Redis, and work off its queues.
    stored: object = await store.call(lambda client: client.get(key))
    stored = stored or await store.call(lambda client: client.set(key, to_json(ours), nx=True, get=True))
    schema = orjson.loads(str(stored)) if stored else ours
    if schema["format"] > FORMAT:
        raise SetupError(
            f"This store has format {schema['format']}, from a newer release; "
            f"this release reads format {FORMAT}. Upgrade Laneway."
        )
    if RESTORING in schema and not to_restore:
        raise SetupError(
            "A restore of this store has not finished. If it was interrupted, run `laneway restore` again."
        )
    if schema["fingerprint"] != ours["fingerprint"] and not to_restore:
        secret_key.value = _finish_rotation(home, schema["fingerprint"]).value
    return int(schema["shards"])


def _finish_rotation(home: Path, fingerprint: str) -> SecretKey:
    """One that has changed the store, and was killed or is still running, has left its key in the home."""
    if key_in_variable() or not (new := find_secret_key(home, fingerprint)):
        raise OtherKey(fingerprint)
    adopt_key_file(home, new)
    return new


async def _connect(store: Store) -> None:
    """A busy machine can take longer over the first connection than one call may."""
    for _ in range(CONNECTION_TRIES - 1):
        try:
            return await store.ping()
        except StoreUnavailable as error:
            if not isinstance(error.__cause__, TimeoutError):
                raise
    return await store.ping()


async def _check_server(store: Store) -> None:
    # Some managed servers withhold INFO.
    with suppress(StoreUnavailable):
        info = await store.call(lambda client: client.info())
        version = str(info.get("redis_version", "7"))
        if int(version.partition(".")[0]) < 7:
            raise SetupError(f"Laneway needs Redis 7 or later, or Valkey; this server is Redis {version}.")
        if info.get("cluster_enabled") and not isinstance(store.client, RedisCluster):
            raise SetupError("This server is a node of a Cluster. Start redis.url with redis+cluster://.")
        if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
            log.warning("redis_may_evict_messages", policy=policy, fix="set maxmemory-policy noeviction")
