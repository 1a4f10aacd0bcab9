import shutil

import pytest

from tests.gateway.workflows.support import runs_of, shelve
from tests.standins.openai_server import call, say
from tests.support.deployment import ROOT

SANDBOXES = {
    "sandbox": {"enabled": True, "image": "shared", "network": True},
    "agents.jailed.sandbox": {"image": "jail", "network": False},
    "agents.online.sandbox": {"image": "online", "network": True},
}
RUN = {"name": "program", "steps": [{"name": "run", "skill": "shell", "arguments": {"command": "id"}}]}
ASK = {"name": "errand", "steps": [{"name": "ask", "agent": "online", "task": "Look around."}]}


@pytest.mark.slow
def test_an_agent_cannot_leave_its_sandbox_through_a_workflow(deploy, model):
    tables = {name: table | {"kind": "remote"} for name, table in SANDBOXES.items()}
    site = deploy({f"{name}.{key}": value for name, table in tables.items() for key, value in table.items()})
    shutil.copy(ROOT / "tests/agent_core/agents/extensions.py", site.home / "plugins")
    owner = site.user(site.start())
    shelve(site, RUN, ASK)
    for agent, has_shell in (("online", True), ("jailed", False)):
        model.on("go", call(("workflow_program", {})), call(("workflow_errand", {})), say("Done."))
        owner.ask("go", agent=agent, session=agent)
        assert (runs_of(owner, workflow="program")[0]["status"] == "done") == has_shell
        tools = {tool["function"]["name"] for tool in model.requests("Look around.")[-1]["tools"]}
        assert ("shell" in tools) == has_shell
    assert "no skill called shell" in model.tool_results("go")[0]
