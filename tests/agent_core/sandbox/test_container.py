"""The real docker client, against a stand-in engine. It shows what is asked for, not what is enforced."""

import asyncio
import os
import tempfile

import pytest

from agent_core.kits.workspace import check
from agent_core.sandbox.container import Docker
from agent_core.sandbox.protocol import SandboxRequest, SandboxResult
from agent_core.sandbox.settings import MB, SandboxSettings
from agent_core.settings import CoreSettings
from tests.standins.docker_engine import IMAGE, DockerEngine

pytestmark = pytest.mark.slow


@pytest.fixture
def engine(monkeypatch):
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder, DockerEngine(f"{folder}/engine") as engine:
        for name in [name for name in os.environ if name.startswith("DOCKER_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("DOCKER_HOST", f"unix://{folder}/engine")
        monkeypatch.setenv("DOCKER_CONFIG", folder)
        yield engine


def run_in(folder):
    return Docker(SandboxSettings(image=IMAGE)).run(SandboxRequest(argv=("echo", "--rm"), folder=folder))


def test_the_engine_is_asked_for_a_confined_container(engine, tmp_path):
    folder = tmp_path / 'odd,target=/: "name"'
    engine.output, engine.exit_code = b"printed", 3
    engine.ended.set()
    assert asyncio.run(run_in(folder)) == SandboxResult(output="printed", exit_code=3)

    container, host = engine.container, engine.container["HostConfig"]
    assert (container["Entrypoint"], container["Cmd"][0]) == (["env"], "-i")
    assert container["Cmd"][-2:] == ["echo", "--rm"]
    assert host["Mounts"] == [{"Type": "bind", "Source": str(folder), "Target": "/workspace"}]
    wanted = {
        "NetworkMode": "none",
        "ReadonlyRootfs": True,
        "CapDrop": ["ALL"],
        "SecurityOpt": ["no-new-privileges"],
        "Memory": 1024 * MB,
        "MemorySwap": 1024 * MB,
        "PidsLimit": 128,
        "AutoRemove": True,
        "Privileged": False,
    }
    assert {key: host[key] for key in wanted} == wanted
    assert {"Name": "fsize", "Soft": 100 * MB, "Hard": 100 * MB} in host["Ulimits"]


def test_a_cancelled_call_removes_its_container(engine, tmp_path):
    async def cancel():
        call = asyncio.create_task(run_in(tmp_path))
        assert await asyncio.to_thread(engine.started.wait, 30)
        call.cancel()
        await asyncio.wait([call])

    asyncio.run(cancel())
    assert engine.removed.is_set()


def test_a_missing_image_is_a_fault_in_the_engines_words(engine, tmp_path):
    settings = CoreSettings(sandbox={"enabled": True, "kind": "docker", "image": "absent:1"})
    [fault] = check(settings, tmp_path)
    assert "No such image: absent:1" in fault.message
