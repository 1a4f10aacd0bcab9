"""The limits and the end of a run, which bubblewrap and native share."""

import asyncio
import sys

import pytest

from agent_core.sandbox.bubblewrap import Bubblewrap
from agent_core.sandbox.native import Native
from agent_core.sandbox.protocol import SandboxRequest
from agent_core.sandbox.settings import MB, SandboxSettings
from tests.support.waiting import until
from tests.support.workspace import is_held

pytestmark = pytest.mark.slow
# The daemon holds a lock for as long as it lives, and ends by itself after a minute.
DAEMON = """
import fcntl, os, time
fcntl.flock(lock := open("lock", "w"), fcntl.LOCK_EX)
if not os.fork():
    os.setsid()
    os.fork() or time.sleep(60)
    os._exit(0)
os.wait()
print("begun")
open("begun", "w")
"""


@pytest.fixture(params=[Bubblewrap, Native], ids=lambda kind: kind.kind)
def python(request, tmp_path):
    def run(code, **settings):
        if request.param is Native:
            settings |= {"network": True, "programs": [f"{sys.base_prefix}/bin/python3"]}
        sandbox = request.param(SandboxSettings(**settings))
        return sandbox.run(SandboxRequest(argv=("python3", "-ISuc", code), folder=tmp_path))

    return run


def test_a_daemon_ends_with_the_call(python, tmp_path):
    result = asyncio.run(python(DAEMON))
    assert (result.output, result.exit_code, result.limit) == ("begun\n", 0, None)
    assert not is_held(tmp_path / "lock")


def test_a_daemon_ends_at_the_time_limit(python, tmp_path):
    result = asyncio.run(python(DAEMON + "time.sleep(60)", timeout_secs=2))
    assert (result.output, result.limit) == ("begun\n", "time")
    assert not is_held(tmp_path / "lock")


def test_a_daemon_ends_when_the_call_is_cancelled(python, tmp_path):
    async def cancel():
        call = asyncio.create_task(python(DAEMON + "time.sleep(60)"))
        await asyncio.to_thread(until, (tmp_path / "begun").exists)
        assert is_held(tmp_path / "lock")
        call.cancel()
        await asyncio.wait([call])

    asyncio.run(cancel())
    assert not is_held(tmp_path / "lock")


def test_memory_is_limited_for_one_process_and_for_all_together(python):
    assert "MemoryError" in asyncio.run(python("b'x' * 80_000_000", memory_mb=64)).output
    four = "import os, time; os.fork(); os.fork(); kept = b'x' * 30_000_000; time.sleep(20)"
    assert asyncio.run(python(four, memory_mb=64)).limit == "memory"


def test_processes_are_limited(python):
    sixteen = "import os, time; [os.fork() for _ in range(4)]; time.sleep(20)"
    result = asyncio.run(python(sixteen, max_processes=8))
    assert result.limit == "processes" or "Resource temporarily unavailable" in result.output


def test_files_and_output_are_limited(python, tmp_path):
    code = "print('start', 'x' * 2_000_000); open('big', 'wb').write(bytes(2_000_000))"
    result = asyncio.run(python(code, max_file_mb=1, max_output_bytes=400))
    assert result.output.startswith("start \n[")
    assert result.output.endswith("File too large\n")
    assert "bytes cut]" in result.output
    assert "xx" not in result.output, "a word that is cut may be part of a secret"
    assert len(result.output) < 450
    assert (tmp_path / "big").stat().st_size == MB
