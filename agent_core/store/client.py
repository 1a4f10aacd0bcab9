"""The Redis settings, and a client for each kind of address."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import SecretStr, field_validator
from redis.asyncio import Redis, RedisCluster, Sentinel, SentinelConnectionPool
from redis.asyncio.cluster import ClusterNode
from redis.asyncio.retry import Retry
from redis.backoff import ExponentialBackoff
from redis.exceptions import RedisError

from agent_core.config.section import Section

Client = Redis | RedisCluster
SCHEMES = ("redis", "rediss", "unix", "redis+sentinel", "redis+cluster")


class RedisSettings(Section):
    url: SecretStr | None = None

    @field_validator("url")
    @classmethod
    def _usable(cls, url: SecretStr) -> SecretStr:
        text = url.get_secret_value().strip()
        if text.partition("://")[0] not in SCHEMES:
            raise ValueError(f"It should start with one of {', '.join(f'{name}://' for name in SCHEMES)}")
        try:
            make_client(text)
        except (ValueError, RedisError):
            # The cause may quote part of the password.
            raise ValueError(
                "It is not an address such as redis://:password@host:6379/0 or "
                "redis+sentinel://host:26379/master. Percent-encode symbols in the password"
            ) from None
        return SecretStr(text)

    def secrets(self) -> Iterator[str]:
        if self.url and (password := urlsplit(self.url.get_secret_value()).password):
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

    options |= {"username": unquote(parts.username or ""), "password": unquote(parts.password or "")}
    hosts = [urlsplit(f"//{host}") for host in parts.netloc.rpartition("@")[2].split(",")]
    if parts.scheme == "redis+cluster":
        nodes = [ClusterNode(host.hostname or "localhost", host.port or 6379) for host in hosts]
        return RedisCluster(startup_nodes=nodes, **options)

    master, _, database = parts.path.strip("/").partition("/")
    if not master:
        raise ValueError("no master's name")
    sentinels = [(host.hostname or "localhost", host.port or 26379) for host in hosts]
    watch = {"socket_timeout": 0.5, "socket_connect_timeout": 0.5, "retry": None, "protocol": 2}
    sentinel = Sentinel(sentinels, sentinel_kwargs=watch)
    client: Redis = sentinel.master_for(master, db=int(database or 0), **options)
    return client


def database_of(client: Client) -> int:
    return int(client.get_connection_kwargs().get("db") or 0)


async def close_client(client: Client) -> None:
    await client.aclose()
    if isinstance(client, Redis) and isinstance(client.connection_pool, SentinelConnectionPool):
        for sentinel in client.connection_pool.sentinel_manager.sentinels:
            await sentinel.aclose()
