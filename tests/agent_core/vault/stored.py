"""Ways to a deployment's secrets."""

import asyncio
import subprocess

from agent_core.config.secret_key import SecretKey, ensure_secret_key
from agent_core.safety.redaction import Redactor
from agent_core.store.schema import open_schema
from agent_core.store.store import Store
from agent_core.vault.vault import Vault
from tests.support.deployment import LANEWAY

SECRETS = "lw:{identity}:secrets:"
OLD_KEY, NEW_KEY = "the-old-key-" * 3, "the-new-key-" * 3


def pipe(site, data, *arguments):
    command = [LANEWAY, "secrets", "set", *arguments]
    return subprocess.run(command, env=site.environment(), input=data, capture_output=True, timeout=60)


def with_vault(site, work, key=None):
    """As a command does, without a process's start-up."""

    async def run():
        store, secret_key = Store(site.redis.url), SecretKey(key) if key else ensure_secret_key(site.home)
        try:
            await open_schema(store, secret_key, site.home)
            return await work(Vault(store, secret_key, site.home, Redactor()))
        finally:
            await store.close()

    return asyncio.run(run())


def store_secret(site, name, value, *hosts, key=None):
    with_vault(site, lambda vault: vault.set(name, value, hosts), key)


def values(site, key=None):
    return with_vault(site, lambda vault: vault.values(), key)
