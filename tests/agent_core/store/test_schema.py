import json
import stat

import pytest

from tests.support.waiting import free_port, until


@pytest.mark.slow
def test_a_replica_with_another_secret_key_refuses_to_start(deploy):
    site = deploy()
    site.cli("token", "list")
    assert stat.S_IMODE((site.home / "secret.key").stat().st_mode) == 0o600

    ended = site.run("serve", "--port", "0", LANEWAY_SECRET_KEY="another" * 5)
    assert ended.returncode == 1
    assert "different secret key" in ended.stderr


@pytest.mark.slow
def test_a_store_from_a_newer_release_is_refused(deploy, redis):
    redis.client.set("lw:{identity}:schema:", json.dumps({"format": 2}))
    ended = deploy().run("serve", "--port", "0")
    assert ended.returncode == 1
    assert "newer release" in ended.stderr


@pytest.mark.slow
def test_an_eviction_policy_is_reported_at_start(deploy, redis):
    redis.client.config_set("maxmemory-policy", "allkeys-lru")
    replica = deploy().start()
    assert until(lambda: replica.log("redis_may_evict_messages"))[0]["policy"] == "allkeys-lru"


@pytest.mark.slow
def test_an_unreachable_redis_is_named_without_its_password(deploy):
    port = free_port()
    ended = deploy(redis_url=f"redis://:hunter2-hunter2@127.0.0.1:{port}").run("serve", "--port", "0")
    assert ended.returncode == 1
    assert "redis.url" in ended.stderr
    assert str(port) in ended.stderr
    assert "hunter2" not in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.slow
def test_a_start_outlasts_a_slow_first_answer(deploy, redis):
    site = deploy()
    redis.client.client_pause(4000)
    assert site.cli("token", "list") == []


@pytest.mark.slow
def test_two_databases_of_one_redis_do_not_hear_each_other(deploy, redis, tmp_path):
    sites = [deploy(redis_url=f"{redis.url}/{number}", home=tmp_path / str(number)) for number in (1, 2)]
    ours, theirs = (site.user(site.start(), name="same") for site in sites)
    with ours.socket() as socket:
        theirs.ask("their secret")
        ours.ask("our message")
        assert socket.read_until("done")[-1]["full_response"] == "echo: our message"
