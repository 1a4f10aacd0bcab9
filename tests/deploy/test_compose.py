import os
import shutil
import subprocess
from pathlib import Path

import pytest
from dotenv import dotenv_values
from redis import AuthenticationError, Redis

from tests.deploy.dockerfile import image_settings
from tests.deploy.programs import running
from tests.deploy.shipped import CLOSING_SECS, check_settings, composed, prepared, rewritten
from tests.support import redis_server
from tests.support.waiting import free_port, until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return prepared("compose", tmp_path_factory.mktemp("compose"))


@pytest.fixture(scope="module")
def project(folder):
    return composed(folder, "bot.example")


def test_only_the_proxy_is_public_and_every_mounted_file_exists(project):
    services = project["services"]
    ports = [(name, port) for name, service in services.items() for port in service.get("ports", [])]
    assert {name for name, port in ports if port.get("host_ip") != "127.0.0.1"} == {"proxy"}
    assert not services["proxy"]["networks"].keys() & services["redis"]["networks"].keys()

    mounts = [mount for service in services.values() for mount in service["volumes"]]
    files = [mount["source"] for mount in mounts if mount["type"] == "bind"]
    files += [secret["file"] for secret in project["secrets"].values()]
    assert [file for file in files if not Path(file).exists()] == []


def test_a_replicas_settings_are_valid_and_fit_the_other_services(folder, project, tmp_path):
    replica = project["services"]["laneway-1"]
    variables = replica["environment"]
    shutil.copy(folder / "config.toml", tmp_path)
    shutil.copy(folder / "secrets/laneway.env", tmp_path / ".env")
    check_settings(tmp_path, image_settings() | variables)

    proxy_address = project["services"]["proxy"]["networks"]["front"]["ipv4_address"]
    assert variables["LANEWAY_GATEWAY__TRUSTED_PROXIES"] == proxy_address
    replicas = [name for name, service in project["services"].items() if "build" in service]
    assert variables["LANEWAY_GATEWAY__ALLOWED_HOSTS"].split(",") == replicas
    grace_secs = int(variables["LANEWAY_LANES__SHUTDOWN_GRACE_SECS"])
    assert int(replica["stop_grace_period"].removesuffix("s")) >= grace_secs + CLOSING_SECS


def test_redis_is_durable_and_takes_only_the_replicas_password(folder, project, tmp_path):
    service, port = project["services"]["redis"], free_port()
    here = {"/run/secrets": folder / "secrets"}
    command = [redis_server.program(), rewritten(service["entrypoint"][1], here), *service["command"]]
    check = rewritten(
        service["healthcheck"]["test"][1], here | {"$$": "$", "redis-cli": f"redis-cli -p {port}"}
    )
    path = {"PATH": f"{Path(command[0]).parent}:{os.defpath}"}
    url = dotenv_values(folder / "secrets/laneway.env")["LANEWAY_REDIS__URL"]

    with running(tmp_path / "log", *command, "--bind", "127.0.0.1", "--port", str(port), cwd=tmp_path):
        until(lambda: subprocess.run(check, shell=True, env=path, capture_output=True).returncode == 0)
        with Redis.from_url(rewritten(url, {"@redis:6379": f"@127.0.0.1:{port}"})) as client:
            wanted = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
            assert client.config_get(*wanted) == wanted
        with Redis("127.0.0.1", port, retry=None) as stranger, pytest.raises(AuthenticationError):
            stranger.ping()
