import json
import socket

import pytest

from tests.standins.openai_server import call
from tests.support.waiting import until
from tests.support.workspace import Caller, is_held

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(open_site):
    with open_site({"sandbox.enabled": True, "sandbox.max_concurrent": 1, "sandbox.max_file_mb": 1}) as site:
        site.start(A_SECRET="of the gateway")
        yield site


@pytest.fixture
def caller(site):
    return Caller(site)


def test_each_language_runs_and_tells_of_its_failure(caller):
    assert caller.does("code_run", language="node", code="console.log(6 * 7)") == "42\n"
    assert caller.does("code_run", language="python", code="exit('no')") == "[Exit code 1]\nno\n"
    assert caller.does("code_run", language="bash", code="cd .\r\necho a > /dev/stderr\r\n") == "a\n"
    assert "in a file" in caller.is_refused("shell", command="#" * 100_001)


def test_a_program_sees_nothing_of_the_gateway_and_changes_only_its_folder(site, caller):
    other = Caller(site).has({"theirs": "x"})
    code = f"""
import json, os
print(json.dumps([
    sorted(os.environ),
    [path for path in {[str(site.home), str(other), "/etc/shadow", "/run"]} if os.path.exists(path)],
    [at for at in "/ /usr /etc /proc/sys /dev /tmp .".split() if not os.statvfs(at).f_flag & os.ST_RDONLY],
    [line.split()[1] for line in open("/proc/self/status") if line.startswith("CapEff")],
    os.statvfs("/tmp").f_blocks * os.statvfs("/tmp").f_frsize,
]))"""
    variables, visible, writable, rights, scratch = json.loads(
        caller.does("code_run", language="python", code=code)
    )
    assert variables == ["HOME", "LANG", "PATH", "PWD", "PYTHONUNBUFFERED"]
    assert (visible, writable, rights, scratch) == ([], ["/tmp", "."], ["0" * 16], 2**20)


def test_there_is_no_network(caller):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert "refused" in caller.does("shell", command=f": < /dev/tcp/127.0.0.1/{server.getsockname()[1]}")


def test_runs_past_the_cap_wait_their_turn(caller, model):
    alone = ("shell", {"command": "mkdir only && sleep 0.1 && rmdir only && echo alone"})
    model.on("three", call(alone, alone, alone))
    caller.user.ask("three")
    assert ["alone" in result for result in model.tool_results("three")] == [True] * 3


def test_a_killed_replica_takes_its_programs_with_it(deploy, model):
    site = deploy({"sandbox.enabled": True, "sandbox.network": True})
    caller = Caller(site, site.start())
    with socket.create_server(("127.0.0.1", 0)) as server:
        reach = f": < /dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        command = f"{reach} && setsid flock lock sh -c ': > begun; sleep 60' & sleep 60"
        model.on("linger", call(("shell", {"command": command})))
        caller.user.send("linger")
        until((caller.folder / "begun").exists)
    assert is_held(caller.folder / "lock")
    caller.user.replica.kill()
    until(lambda: not is_held(caller.folder / "lock"))
