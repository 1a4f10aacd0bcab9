"""What takes the space in Redis."""

from collections import Counter
from typing import Any

from redis.asyncio import RedisCluster

from agent_core.backup.kinds import id_of, slot_of
from agent_core.services import Services
from agent_core.store.client import Client
from agent_core.store.keys import Key
from agent_core.store.scanning import ask_each
from agent_core.text import Json
from agent_core.upkeep.keyspace import Keyspace
from agent_core.upkeep.kinds import use_of, use_of_job
from agent_core.upkeep.names import owner_of_key
from agent_core.upkeep.turns import log_of

# Redis sizes a collection from this many of its members, so a large one takes no longer than a small one.
SAMPLES = 20


async def space_taken(services: Services, top: int) -> Json:
    """A principal's share is its transcripts, its memory slot, its audit entries and its background work."""
    store = services.store
    keys = await Keyspace.of(store)
    owners = {log_of(services, each).key: each.owner async for each in services.sessions.all_of(None)}
    uses = {}
    async for job, (kind, owner) in keys.read(
        Key.JOB, lambda pipeline, key: pipeline.hmget(key, "kind", "owner")
    ):
        if use := use_of_job(kind or ""):
            for key in (job, slot_of(job).key(Key.JOURNAL, id_of(job))):
                uses[key], owners[key] = use, owner
    keys_by_use, by_use, by_owner = Counter[str](), Counter[str](), Counter[str]()
    async for key, size in ask_each(
        store, list(keys), lambda pipeline, key: pipeline.memory_usage(key, SAMPLES)
    ):
        if size is None:
            continue
        keys_by_use[use := uses.get(key) or use_of(key)] += 1
        by_use[use] += size
        if owner := owners.get(key) or owner_of_key(key):
            by_owner[owner] += size
    masters = await store.call(_memory_of_masters)
    return {
        "keys": keys_by_use.total(),
        "bytes": by_use.total(),
        "used_memory": sum(master["used_memory"] for master in masters),
        "max_memory": sum(master.get("maxmemory", 0) for master in masters) or None,
        "uses": [{"use": use, "keys": keys_by_use[use], "bytes": size} for use, size in by_use.most_common()],
        "principals": [{"principal": name, "bytes": size} for name, size in by_owner.most_common(top)],
    }


async def _memory_of_masters(client: Client) -> list[Any]:
    if isinstance(client, RedisCluster):
        return [await client.info("memory", target_nodes=node) for node in client.get_primaries()]
    return [await client.info("memory")]
