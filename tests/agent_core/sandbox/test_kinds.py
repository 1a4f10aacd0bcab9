import sys
from pathlib import Path

import pytest

from agent_core.kits.workspace import check
from agent_core.sandbox.native import split_command
from agent_core.settings import CoreSettings
from agent_core.skills.protocol import SkillError
from tests.support.mcp_client import list_tools
from tests.support.workspace import Caller

NATIVE = {"kind": "native", "network": True}
PLUGIN = """
from agent_core import Sandbox, SandboxResult

class Remote(Sandbox):
    kind = "remote"

    def __init__(self, settings):
        self.image = settings.image

    async def run(self, request):
        if not self.image:
            raise ConnectionError("no machine is free")
        (request.folder / "tried").touch()
        return SandboxResult(output=f"{self.image} ran {request.argv[-1]}", exit_code=0)
"""


def faults(home, **sandbox):
    return "\n".join(map(str, check(CoreSettings(sandbox={"enabled": True} | sandbox), home)))


@pytest.mark.parametrize(
    ("sandbox", "fault"),
    [
        ({"kind": "chroot"}, "sandbox.kind: It must be one of: bubblewrap"),
        ({"kind": "native", "programs": ["ls"]}, "sandbox.network: native cannot"),
        (NATIVE, "sandbox.programs: It is required"),
        (NATIVE | {"programs": ["bash"]}, "bash is a shell"),
        (NATIVE | {"programs": ["/absent/tool"]}, "was not found"),
        (NATIVE | {"programs": ["ls"], "timeout_secs": 150}, "turn_timeout_secs from 300 to more than 315"),
    ],
)
def test_a_sandbox_that_cannot_keep_its_promises_is_a_fault(tmp_path, sandbox, fault):
    assert fault in faults(tmp_path, **sandbox)


@pytest.mark.slow
def test_bubblewrap_is_tried_before_it_is_trusted(tmp_path, monkeypatch):
    assert faults(tmp_path) == ""
    assert "system folder" in faults(Path("/usr/local/laneway"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "bwrap is not on PATH" in faults(tmp_path)
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions to create a namespace'; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    assert "No permissions" in faults(tmp_path)


@pytest.mark.parametrize(
    "command",
    ["a; b", "a|b", "a && b", "a > f", "a $(b)", "a `b`", 'a "$HOME"', "a *.py", "a\nb", "a ~", "a 'b'&"],
)
def test_native_refuses_shell_syntax(command):
    with pytest.raises(SkillError, match="There is no shell here"):
        split_command(command)


def test_native_takes_quoted_syntax_as_text():
    assert split_command(r"""a 'b; $c' "d|'" \* HEAD~1""") == ("a", "b; $c", "d|'", "*", "HEAD~1")


@pytest.mark.slow
def test_native_runs_only_what_is_listed(deploy):
    programs = ["printenv", f"{sys.base_prefix}/bin/python3"]
    settings = {"enabled": True, "programs": programs} | NATIVE
    site = deploy({f"sandbox.{key}": value for key, value in settings.items()})
    caller = Caller(site, site.start())
    assert "LANEWAY" not in caller.does("shell", command="printenv")
    assert (
        caller.does("code_run", language="python", code="import os; print(os.getcwd())")
        == f"{caller.folder}\n"
    )
    for command in ("touch made", "./printenv", "A=1 printenv"):
        assert "not an allowed program" in caller.is_refused("shell", command=command)
    assert "not an allowed program" in caller.is_refused("code_run", language="bash", code="touch made")
    assert "no shell here" in caller.is_refused("shell", command="printenv > made")
    assert list(caller.folder.iterdir()) == []


@pytest.mark.slow
def test_a_plugins_sandbox_is_used_and_one_that_fails_is_not_replaced(deploy):
    site = deploy({"sandbox.enabled": True, "sandbox.kind": "remote"})
    (site.home / "plugins/remote.py").write_text(PLUGIN)
    working, failing = site.start(LANEWAY_SANDBOX__IMAGE="tiny"), site.start()
    assert Caller(site, working).does("shell", command="ls") == "tiny ran ls"
    assert "no machine is free" in failing.log("skill_left_out")[0]["cause"]
    assert {"shell", "file_read"} & set(list_tools(site.user(failing))) == {"file_read"}
