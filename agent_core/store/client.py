"""The Redis settings, and a client for each kind of address."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import Field, SecretStr, ValidationInfo, field_validator
from redis.asyncio import Redis, RedisCluster, Sentinel, SentinelConnectionPool
from redis.asyncio.cluster import ClusterNode
from redis.asyncio.connection import AbstractConnection
from redis.asyncio.retry import Retry
from redis.backoff import ExponentialBackoff
from redis.exceptions import RedisError

from agent_core.config.section import Section

Client = Redis | RedisCluster
SCHEMES = ("redis", "rediss", "unix", "redis+sentinel", "rediss+sentinel", "redis+cluster", "rediss+cluster")
TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")


class _BadAddress(ValueError):
    """Its words quote nothing of the address."""


class RedisSettings(Section):
    url: SecretStr | None = Field(
        None,
        description="A `redis://`, `rediss://`, `unix://`, `redis+sentinel://` or `redis+cluster://` "
        "address. Unset, Laneway runs its own Redis.",
    )
    embedded: bool = Field(
        True, description="With `false`, as in the container image, a missing `redis.url` is an error."
    )
    wait_for_replicas: int = Field(
        0,
        ge=0,
        le=100,
        description="How many of Redis's replicas must hold a message before it is acknowledged.",
    )

    @field_validator("embedded", "wait_for_replicas")
    @classmethod
    def _has_a_server(cls, value: int, info: ValidationInfo) -> int:
        # A faulty url is absent from the data, and has an error of its own.
        if value != cls.model_fields[str(info.field_name)].default and info.data.get("url", "") is None:
            raise ValueError("With this value, redis.url (LANEWAY_REDIS__URL) must name a Redis server")
        return value

    @field_validator("url")
    @classmethod
    def _usable(cls, url: SecretStr) -> SecretStr:
        text = url.get_secret_value().strip()
        if text.partition("://")[0] not in SCHEMES:
            raise ValueError(f"It should start with one of {', '.join(f'{name}://' for name in SCHEMES)}")
        try:
            make_client(text)
        except _BadAddress:
            raise
        except (ValueError, RedisError):
            # The cause may quote part of the password.
            raise ValueError(
                "It is not an address such as redis://:password@host:6379/0 or "
                "redis+sentinel://host:26379/master. Percent-encode symbols in the password"
            ) from None
        return SecretStr(text)

    def secrets(self) -> Iterator[str]:
        parts = urlsplit(self.url.get_secret_value() if self.url else "")
        for password in filter(None, [parts.password, dict(parse_qsl(parts.query)).get("sentinel_password")]):
            yield from (password, unquote(password))


def make_client(url: str) -> Client:
    """Connects on first use."""
    options: dict[str, Any] = {
        "decode_responses": True,
        "protocol": 2,
        # Store puts one deadline around a whole call, retries included.
        "socket_timeout": None,
        "retry": Retry(ExponentialBackoff(cap=0.2, base=0.02), retries=3),
    }
    parts = urlsplit(url)
    if "+" not in parts.scheme:
        return Redis.from_url(url, **options)

    query = dict(parse_qsl(parts.query))
    tls: dict[str, Any] = {}
    if parts.scheme.startswith("rediss"):
        tls = {"ssl": True, **{name: query.pop(name) for name in TLS_FILES if name in query}}
    options |= {"username": unquote(parts.username or ""), "password": unquote(parts.password or ""), **tls}
    hosts = [urlsplit(f"//{host}") for host in parts.netloc.rpartition("@")[2].split(",")]
    if parts.scheme.endswith("+cluster"):
        nodes = [ClusterNode(host.hostname or "localhost", host.port or 6379) for host in hosts]
        if query or parts.path.strip("/") not in ("", "0"):
            raise _BadAddress(f"Cluster has no databases, and no options but {', '.join(TLS_FILES)} for TLS")
        return RedisCluster(startup_nodes=nodes, **options)

    sentinels = [(host.hostname or "localhost", host.port or 26379) for host in hosts]
    master, _, database = parts.path.strip("/").partition("/")
    watch = {"socket_timeout": 0.5, "socket_connect_timeout": 0.5, "retry": None, "protocol": 2, **tls}
    watch["password"] = query.pop("sentinel_password", None)
    if not master:
        raise _BadAddress("Name the master, as in redis+sentinel://host:26379/MASTER")
    if query:
        raise _BadAddress(f"Sentinel's options are sentinel_password, and {', '.join(TLS_FILES)} for TLS")
    sentinel = Sentinel(sentinels, sentinel_kwargs=watch)
    client: Redis = sentinel.master_for(master, db=int(database or 0), **options)
    return client


@asynccontextmanager
async def borrow_connection(client: Client, node_name: str) -> AsyncIterator[AbstractConnection]:
    """One to the master, or on Cluster to the named node."""
    if isinstance(client, Redis):
        connection = await client.connection_pool.get_connection()  # type: ignore[no-untyped-call]
        try:
            yield connection
        finally:
            await client.connection_pool.release(connection)
    elif node := client.get_node(node_name=node_name):
        connection = node.acquire_connection()
        try:
            yield connection
        finally:
            node.release(connection)
    else:
        raise ConnectionError(f"{node_name} has left the cluster.")


def node_of(client: Client, key: str) -> str:
    """Where Cluster was last known to keep the key. Raises while it knows of no such node."""
    node = isinstance(client, RedisCluster) and client.get_node_from_key(key)
    return node.name if node else ""


def database_of(client: Client) -> int:
    return int(client.get_connection_kwargs().get("db") or 0)


async def close_client(client: Client) -> None:
    await client.aclose()
    if isinstance(client, Redis) and isinstance(client.connection_pool, SentinelConnectionPool):
        for sentinel in client.connection_pool.sentinel_manager.sentinels:
            await sentinel.aclose()
