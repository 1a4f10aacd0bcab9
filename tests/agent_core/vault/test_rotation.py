import asyncio
import json
import stat
import subprocess

import pytest

from agent_core.config.secret_key import KeyReplaced, SecretKey
from agent_core.store.schema import OtherKey
from agent_core.store.store import Store
from agent_core.vault import rotation
from agent_core.vault.records import Record
from tests.agent_core.vault.stored import NEW_KEY, OLD_KEY, SECRETS, pipe, store_secret, values, with_vault
from tests.support.deployment import LANEWAY
from tests.support.lossy_proxy import LossyProxy
from tests.support.mcp_client import call_tool
from tests.support.waiting import until

VALUE = "correct horse battery staple"
KEYS = {"LANEWAY_SECRET_KEY": OLD_KEY, "LANEWAY_NEW_SECRET_KEY": NEW_KEY}


def scrubs(user, text):
    return text not in call_tool(user, "produce", schema=text).content[0].text


def key_files(site):
    return sorted(file.name for file in site.home.glob("secret.key*"))


async def rotate(site, store=None):
    store = store or Store(site.redis.url)
    try:
        return await rotation.rotate(store, SecretKey(OLD_KEY), SecretKey(NEW_KEY))
    finally:
        await store.close()


@pytest.mark.slow
def test_the_old_key_opens_nothing_and_a_replica_follows_the_file(site):
    store_secret(site, "first", VALUE, "example.com")
    replica = site.start()
    assert site.cli("secrets", "rotate-key")["secrets"] == 1

    assert key_files(site) == ["secret.key"]
    assert stat.S_IMODE((site.home / "secret.key").stat().st_mode) == 0o600
    assert Record.parse("first", site.redis.client.hget(SECRETS, "first")).open(SecretKey(OLD_KEY)) is None
    assert with_vault(site, lambda vault: vault.bound())["first"].value == VALUE

    store_secret(site, "second", "set after the rotation")
    user = site.user(replica)
    until(lambda: scrubs(user, "set after the rotation"))
    assert replica.pair(replica.pairing_code).status_code == 403
    assert "/link " in user.ask("/link")


@pytest.mark.slow
def test_with_a_variable_a_replica_serves_on_but_signs_nothing_with_the_old_key(site):
    store_secret(site, "first", VALUE)
    replica = site.start(LANEWAY_SECRET_KEY=OLD_KEY)
    assert "LANEWAY_NEW_SECRET_KEY" in site.run("secrets", "rotate-key", LANEWAY_SECRET_KEY=OLD_KEY).stderr
    assert "restart every replica" in site.run("secrets", "rotate-key", **KEYS).stdout
    assert "already has the new key" in site.run("secrets", "rotate-key", **KEYS).stdout
    assert values(site, NEW_KEY) == {"first": VALUE}
    with pytest.raises(OtherKey):
        values(site, OLD_KEY)

    until(lambda: replica.log("secret_key_replaced"))
    user = site.user(replica)
    assert (user.ask("hello"), scrubs(user, VALUE)) == ("echo: hello", True)
    assert replica.pair(replica.pairing_code).status_code == 503
    assert "key has been replaced" in user.post("/link").json()["error"]
    assert site.redis.client.keys("*:link:*") == []


@pytest.mark.slow
@pytest.mark.parametrize("after_the_swap", [False, True])
def test_a_killed_rotation_loses_nothing(site, after_the_swap):
    store_secret(site, "first", VALUE)

    def kill(request, reply):
        if b"rotated" in reply if after_the_swap else len(key_files(site)) == 2:
            process.kill()
            return True
        return False

    with LossyProxy(site.redis.port) as proxy:
        proxy.lose_when = kill
        environment = site.environment(LANEWAY_REDIS__URL=proxy.url)
        with subprocess.Popen([LANEWAY, "secrets", "rotate-key"], env=environment) as process:
            assert process.wait() == -9
    assert len(key_files(site)) == 2
    assert values(site) == {"first": VALUE}
    assert (OLD_KEY not in (site.home / "secret.key").read_text()) == after_the_swap

    site.cli("secrets", "rotate-key")
    assert (key_files(site), values(site)) == (["secret.key"], {"first": VALUE})


def test_a_set_just_before_the_swap_is_resealed_too(site):
    store_secret(site, "first", VALUE)
    racing = [("second", "a late secret"), ("first", "a late change")]

    class Raced(Store):
        async def run(self, script, *arguments, **named):
            if script is rotation.ROTATE and racing:
                await asyncio.to_thread(store_secret, site, *racing.pop())
            return await super().run(script, *arguments, **named)

    asyncio.run(rotate(site, Raced(site.redis.url)))
    assert values(site, NEW_KEY) == {"first": "a late change", "second": "a late secret"}


def test_a_set_just_after_the_swap_is_refused(site):
    async def set_late(vault):
        await rotate(site)
        await vault.set("late", VALUE)

    with pytest.raises(KeyReplaced):
        with_vault(site, set_late)
    assert values(site, NEW_KEY) == {}


@pytest.mark.slow
def test_the_embedded_stores_files_keep_nothing_that_the_old_key_sealed(deploy):
    site = deploy(redis_url=None)

    def sealed_on_disk():
        files = (site.home / "redis").rglob("*.aof")
        return any(b'"sealed"' in file.read_bytes() for file in files)

    pipe(site, VALUE.encode(), "first")
    assert sealed_on_disk()
    site.cli("secrets", "remove", "first")
    assert site.cli("secrets", "rotate-key")["redis_files_rewritten"]
    assert not sealed_on_disk()


def test_after_a_lost_key_the_names_remain_to_be_set_again(site):
    store_secret(site, "first", VALUE, "example.com")
    (site.home / "secret.key").unlink()
    site.redis.client.delete("lw:{identity}:schema:")
    assert values(site) == {"first": None}
    assert "first does not open" in json.loads(site.run("secrets", "rotate-key", "--json").stdout)["error"]
    store_secret(site, "first", "a new value")
    assert values(site) == {"first": "a new value"}
