import json
import subprocess

import pytest

from tests.support.balancer import Balancer
from tests.support.npm import node_environment, npm_command

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector_calls_a_tool_on_two_replicas_with_a_printed_snippet(shared, model, tmp_path, era):
    user = shared.user(shared.replicas[0], scopes=["mcp"])
    with Balancer(shared.replicas) as balancer:
        snippet = shared.run("mcp", "config", "claude-code", "--url", balancer.url).stdout
        (tmp_path / "mcp.json").write_text(snippet.replace("${LANEWAY_TOKEN}", user.token))
        server = ["--config", tmp_path / "mcp.json", "--server", "laneway", "--protocol-era", era]
        call = [
            "--method",
            "tools/call",
            "--tool-name",
            "agent_chat",
            "--tool-arg",
            f"message=in the {era} era",
        ]
        ended = subprocess.run(
            [*npm_command("inspector"), "--cli", *server, "--stored-auth-only", *call],
            env=node_environment() | {"HOME": str(tmp_path)},
            capture_output=True,
            text=True,
            timeout=60,
        )
    assert ended.returncode == 0, ended.stderr
    assert json.loads(ended.stdout)["structuredContent"]["response"] == f"echo: in the {era} era"
    assert set(balancer.served) == set(shared.replicas)
