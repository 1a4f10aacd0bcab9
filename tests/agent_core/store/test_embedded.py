import os
import signal
import stat
from contextlib import suppress
from pathlib import Path

import pytest
import redis

from agent_core.store.embedded import EmbeddedRedis
from tests.support.waiting import until


def server_info(site):
    """None while no server answers."""
    with (
        suppress(redis.ConnectionError),
        redis.Redis.from_url(EmbeddedRedis(site.home).url, retry=None) as client,
    ):
        return client.info() | client.config_get("appendfsync", "unixsocket")


@pytest.mark.parametrize("folder", ["a home with spaces & ü%41", "long" * 40], ids=["odd", "long"])
@pytest.mark.slow
def test_it_listens_only_on_a_private_socket_and_ends_with_the_gateway(deploy, tmp_path, folder):
    site = deploy(redis_url=None, home=tmp_path / folder)
    replica = site.start()
    info = server_info(site)

    assert (info["tcp_port"], info["aof_enabled"], info["appendfsync"]) == (0, 1, "always")
    assert stat.S_IMODE(Path(info["unixsocket"]).parent.stat().st_mode) == 0o700
    assert os.getpgid(info["process_id"]) != os.getpgid(replica.process.pid)
    assert replica.stop(signal.SIGINT) == 0
    assert server_info(site) is None


@pytest.mark.slow
def test_one_left_by_a_killed_gateway_is_adopted_and_the_last_user_stops_it(deploy):
    site = deploy(redis_url=None)
    killed = site.start()
    pid = server_info(site)["process_id"]
    killed.kill()

    first, second = site.start_several(2)
    site.cli("token", "list")
    first.stop()
    assert server_info(site)["process_id"] == pid
    second.stop()
    assert server_info(site) is None


@pytest.mark.slow
def test_a_killed_server_is_restarted_with_its_data(deploy, model):
    site = deploy(redis_url=None)
    user = site.user(site.start())
    user.ask("before the crash")
    pid = server_info(site)["process_id"]
    os.kill(pid, signal.SIGKILL)

    until(lambda: (server_info(site) or {}).get("process_id", pid) != pid)
    until(lambda: user.replica.http.get("/ready").status_code == 200)
    user.ask("after the crash")
    assert model.history("after the crash") == ["before the crash", "echo: before the crash"]


@pytest.mark.slow
def test_a_command_works_with_no_gateway_running(deploy):
    site = deploy(redis_url=None)
    created = site.cli("token", "create", "script")
    assert server_info(site) is None
    assert [token["id"] for token in site.cli("token", "list")] == [created["id"]]
