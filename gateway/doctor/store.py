"""Opens the store without making or marking one, and judges its server."""

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from redis.asyncio import RedisCluster

from agent_core.config.references import Secrets
from agent_core.config.secret_key import FILE_NAME, VARIABLE, read_secret_key
from agent_core.errors import LanewayError, StoreUnavailable
from agent_core.live.stored import StoredSettings
from agent_core.providers.settings import ProviderSettings
from agent_core.services import Services, open_services
from agent_core.settings import CoreSettings
from agent_core.store.embedded import EmbeddedRedis
from agent_core.store.keys import IDENTITY, Key
from agent_core.store.store import Store
from agent_core.telemetry.logs import LogSettings
from agent_core.text import Json
from gateway.doctor.reading import failure
from gateway.findings import Finding
from gateway.settings import Settings

NEARLY_FULL = 0.9
# The findings say all that a log would.
QUIET = LogSettings(level="error")
UNREACHABLE_FIX = "Start it, and check the host, port and password in redis.url."


@dataclass
class OpenedStore:
    """`secrets` is None if they cannot be read."""

    findings: list[Finding] = field(default_factory=list)
    services: Services | None = None
    secrets: Secrets | None = None
    live: Json = field(default_factory=dict)
    replicas: list[Json] = field(default_factory=list)
    tunnel_url: str | None = None


async def open_store(settings: Settings, home: Path, stack: AsyncExitStack) -> OpenedStore:
    if not (settings.redis.url or (home / "redis").exists()):
        return OpenedStore(
            [Finding("ok", "The embedded Redis will be set up at the first start.")], secrets={}
        )
    opened = OpenedStore()
    try:
        await _open(opened, settings, home, stack)
    except StoreUnavailable as error:
        cause = str(error.__cause__ or "") or "it did not answer in time"
        opened.findings.append(Finding("fail", f"Redis cannot be used: {cause}", UNREACHABLE_FIX))
    except LanewayError as error:
        opened.findings.append(failure(error.message, "Mend that, and run `laneway doctor` again."))
    except OSError as error:
        detail = f"Cannot use {error.filename}: {error.strerror}."
        opened.findings.append(Finding("fail", detail, "Run this as the user who runs Laneway."))
    return opened


async def _open(opened: OpenedStore, settings: Settings, home: Path, stack: AsyncExitStack) -> None:
    embedded = EmbeddedRedis(home)
    if not settings.redis.url:
        stack.push_async_callback(asyncio.to_thread, embedded.leave)
        await asyncio.to_thread(embedded.join)
    store = Store(settings.redis.url.get_secret_value() if settings.redis.url else embedded.url)
    stack.push_async_callback(store.close)
    await store.ping()
    servers = await _servers(store)
    opened.findings += dict.fromkeys(found for info in servers for found in _judge(info, settings))
    if not servers:
        fix = "See that it is Redis 7 or later, with appendonly yes and maxmemory-policy noeviction."
        opened.findings.append(Finding("warn", "It answers, but withholds INFO.", fix))
    if not await store.call(lambda client: client.exists(IDENTITY.key(Key.SCHEMA))):
        opened.secrets = {}
    elif read_secret_key(home) is None:
        fix = f"Set {VARIABLE} to the replicas' key, or copy their {FILE_NAME} into {home}."
        opened.findings.append(Finding("fail", "The store is in use, and there is no secret key here.", fix))
    else:
        # With a provider of its own, so that no fault in a model's variable is blamed on the store.
        bare = CoreSettings(
            redis=settings.redis, providers={"none": ProviderSettings(kind="ollama")}, log=QUIET
        )
        services = await stack.enter_async_context(open_services(bare, home))
        opened.live = (await StoredSettings(services.store, services.secret_key).read()).values
        opened.secrets = await services.vault.values()
        opened.replicas, opened.tunnel_url = await services.nodes.living(), await services.nodes.tunnel_url()
        opened.services = services


async def _servers(store: Store) -> list[Json]:
    """The INFO of each master."""
    client = store.client
    with suppress(StoreUnavailable):
        if not isinstance(client, RedisCluster):
            return [await store.call(lambda _: client.info())]
        found = await store.call(lambda _: client.info(target_nodes=RedisCluster.PRIMARIES))
        return [found] if "redis_version" in found else list(found.values())
    return []


def _judge(info: Json, settings: Settings) -> Iterator[Finding]:
    version = str(info.get("redis_version", "7"))
    name = f"Valkey {info['valkey_version']}" if "valkey_version" in info else f"Redis {version}"
    if int(version.partition(".")[0]) < 7:
        yield Finding("fail", f"It is {name}.", "Upgrade to Redis 7 or later, or Valkey.")
    else:
        yield Finding("ok", f"{name} answers{'' if settings.redis.url else ', embedded'}.")
    yield _persistence(info)
    yield _memory(info)
    if info.get("role") == "slave":
        yield Finding("fail", "It is a read-only replica.", "Name its master in redis.url.")
    elif (have := info.get("connected_slaves", 0)) < (wanted := settings.redis.wait_for_replicas):
        detail = f"It has {have} replicas, and no message is accepted until {wanted} hold it."
        yield Finding("fail", detail, "Start its replicas, or lower redis.wait_for_replicas.")


def _persistence(info: Json) -> Finding:
    if "err" in (info.get("aof_last_write_status"), info.get("rdb_last_bgsave_status")):
        return Finding("fail", "Its last write to disk failed.", "Free space on its disk, and read its log.")
    if not info.get("aof_enabled"):
        detail = "It keeps no append-only file, so a crash loses accepted messages."
        return Finding("warn", detail, "Set `appendonly yes` in redis.conf.")
    return Finding("ok", "It keeps an append-only file.")


def _memory(info: Json) -> Finding:
    policy, limit = info.get("maxmemory_policy", "noeviction"), info.get("maxmemory", 0)
    if policy != "noeviction":
        detail = f"Its policy is {policy}, so it drops messages and history when it is full."
        return Finding(
            "fail" if limit else "warn", detail, "Set `maxmemory-policy noeviction` in redis.conf."
        )
    if limit and (share := info["used_memory"] / limit) >= NEARLY_FULL:
        fix = "Raise maxmemory, or lower sessions.retention_days. `laneway db --help` has more."
        return Finding("fail" if share >= 1 else "warn", f"It has used {share:.0%} of its memory.", fix)
    return Finding("ok", "It evicts nothing.")
