import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.deploy.dockerfile import Replay, last
from tests.deploy.programs import run
from tests.support.deployment import Deployment, Replica, User
from tests.support.waiting import free_port

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]
ENTRYPOINT = json.loads(last("ENTRYPOINT"))
COMMAND = ENTRYPOINT + json.loads(last("CMD"))
HEALTH_CHECK = json.loads(last("HEALTHCHECK").partition(" CMD ")[2])
MEMORY = Path("/dev/shm")
SECRET_KEY = "LANEWAY_SECRET_KEY=" + "k" * 32


@pytest.fixture(scope="module")
def image():
    """In memory if there is room, since writing it to a disk stalls the other tests for seconds."""
    memory = os.statvfs(MEMORY) if MEMORY.is_dir() else None
    fits = memory and memory.f_bavail * memory.f_frsize > 2**32 and not memory.f_flag & os.ST_NOEXEC
    with tempfile.TemporaryDirectory(dir=MEMORY if fits else None) as folder:
        yield Replay(Path(folder) / "root").build()


@pytest.fixture
def variables(image):
    """The image's own, but on loopback, and with every folder that it might write inside the image."""
    shutil.rmtree(image.workdir)
    image.workdir.mkdir()
    bind = {"LANEWAY_GATEWAY__HOST": "127.0.0.1", "LANEWAY_GATEWAY__PORT": str(free_port())}
    return image.variables | bind | {"HOME": str(image.root), "TMPDIR": str(image.root)}


@contextmanager
def serving(variables, log_file):
    replica = Replica([*COMMAND, "--json"], variables, log_file)
    try:
        yield replica.wait_until_serving()
    finally:
        replica.close(gently=False)


def files_in(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


def test_it_serves_from_its_own_install_and_writes_nothing(image, variables, redis, model, tmp_path):
    settings = Deployment(tmp_path / "home", redis.url, model).home / "config.toml"
    shutil.copy(settings, image.workdir)
    (image.workdir / ".env").write_text(SECRET_KEY)
    before = files_in(image.root)

    with serving(variables, tmp_path / "log") as replica:
        run(*HEALTH_CHECK, env=variables)
        token = json.loads(run(*ENTRYPOINT, "token", "create", "owner", "--json", env=variables))["token"]
        assert User(replica, token).ask("hello") == "echo: hello"
        assert replica.stop() == 0

    # Python would also have written any bytecode that the build left out.
    assert files_in(image.root) == before
    assert subprocess.run(HEALTH_CHECK, env=variables, capture_output=True).returncode == 1


def test_it_has_the_tracing_libraries(variables):
    run("python", "-c", "import opentelemetry.exporter.otlp.proto.http.trace_exporter", env=variables)


def test_it_asks_for_redis_rather_than_starting_one(image, variables):
    (image.workdir / ".env").write_text(SECRET_KEY)
    ended = subprocess.run(COMMAND, env=variables, capture_output=True, text=True, timeout=30)
    assert ended.returncode != 0
    assert "redis.url" in ended.stderr
