"""`laneway config check` on servers' settings, as people paste them."""

import json

import pytest
from typer.testing import CliRunner

from gateway.cli.main import app
from tests.support.deployment import clean_environment

TABLE = "[mcp.servers.gh]\n"
PROGRAM = TABLE + 'command = "sh"\n'
URL = TABLE + 'url = "https://mcp.example.com/mcp"\n'


@pytest.fixture
def check(tmp_path, monkeypatch):
    def check(toml):
        monkeypatch.setattr("os.environ", clean_environment(LANEWAY_HOME=str(tmp_path)))
        (tmp_path / "config.toml").write_text(toml)
        faults = json.loads(CliRunner().invoke(app, ["config", "check", "--json"]).stdout)["faults"]
        return "\n".join(f"{fault['key']}: {fault['message']}" for fault in faults)

    return check


@pytest.mark.parametrize(
    "toml",
    [
        PROGRAM
        + 'type = "stdio"\nargs = ["-c", "exec x ${PORT}", 8]\nenv = { PORT = 1, ON = true, K = "secret:k" }',
        TABLE + 'command = ["sh", "-c", "true"]',
        TABLE + 'command = "./sh"\ncwd = "/bin"',
        TABLE + 'command = "no-such-program"\nenabled = false',
        URL + 'type = "streamable-http"\nheaders = { Authorization = "Bearer abc", X-Key = "secret:k" }',
        TABLE + 'url = "secret:address"\nbearer_token = "secret:gh"',
        URL + '[autonomy]\nauto_approve = ["gh__*"]\nalways_ask = ["gh__delete-repo"]',
    ],
)
def test_sound_settings_pass(check, toml):
    assert check(toml) == ""


@pytest.mark.parametrize(
    ("toml", "fault"),
    [
        ('{\n  "mcpServers": {"gh": {"command": "npx"}}\n}', "Part of it is JSON"),
        (PROGRAM + 'env = { "KEY": "value" }', "Part of it is JSON"),
        ('[mcpServers.gh]\ncommand = "sh"', "mcpServers: Unknown key. Did you mean mcp.servers?"),
        ('[mcp_servers.gh]\ncommand = "sh"', "Did you mean mcp.servers?"),
        ('[mcp.servers]\ncommand = "sh"', "written [mcp.servers.NAME]"),
        ('[mcp.servers."my server"]\ncommand = "sh"', "Rename 'my server'"),
        (TABLE, "mcp.servers.gh: Give either command"),
        (URL + 'command = "sh"', "Give either command"),
        (URL + 'env = { A = "b" }', "env has no meaning beside url"),
        (TABLE + 'command = "npx -y a-server"', 'Write command = "npx" and args = ["-y","a-server"].'),
        (TABLE + 'command = "cmd"\nargs = ["/c", "npx"]', "cmd /c is for Windows"),
        (TABLE + 'command = "no-such-program"', "gh.command: no-such-program is not on PATH"),
        (TABLE + 'command = "./server"', "Give its full path, or set cwd"),
        (PROGRAM + 'cwd = "src"', "gh.cwd: It should be the full path"),
        (PROGRAM + 'args = "-y a-server"', "gh.args: It should be a list"),
        (PROGRAM + 'args = ["secret:k"]', "Pass a secret in env"),
        (TABLE + 'command = "env"\nargs = ["${workspaceFolder}"]', "Nothing fills in"),
        (PROGRAM + 'env = ["A=b"]', "env should be a table"),
        (PROGRAM + 'env = { TOKEN = "<YOUR_TOKEN>" }', "env.TOKEN has a placeholder"),
        (PROGRAM + 'env = { A = "secret:a", TOKEN = "${input:token}" }', "`laneway secrets set NAME`"),
        (PROGRAM + "disabled = false", "write enabled = false"),
        (PROGRAM + "autoApprove = []", "autonomy.auto_approve"),
        (PROGRAM + 'effect = "write"', "gh.effect: Input should be 'read', 'local' or 'external'"),
        (TABLE + 'serverUrl = "https://mcp.example.com"', "Call it url"),
        (TABLE + 'url = "mcp.example.com/mcp"', "gh.url: It should be an address"),
        (URL + 'type = "sse"', "usually ends in /mcp"),
        (URL + 'type = "stdio"', 'the type is "http"'),
        (URL + 'headers = { Authorization = "Bearer ${TOKEN}" }', "in bearer_token instead"),
        (URL + 'headers = { Authorization = "Bearer secret:gh" }', "in bearer_token instead"),
        (URL + 'headers = { Host = "other" }', "Laneway sets the header Host itself"),
        (URL + 'headers = { X-Key = "a\\nb" }', "an HTTP header cannot carry"),
        (URL + 'bearer_token = "Bearer abc"', "without the word Bearer"),
        (URL + 'bearer_token = "abc"\noauth_client_id = "x"', "Keep one of"),
        (URL + '[roles.member]\nskills = ["github__search"]', "No skill is called github__search"),
        (URL + '[autonomy]\nalways_ask = ["gh__delete_*"]', "gh__TOOL"),
    ],
)
def test_a_fault_is_named_with_its_likely_fix(check, toml, fault):
    assert fault in check(toml)


def test_a_plugin_cannot_take_the_name_of_a_servers_tool(check, tmp_path):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/twin.py").write_text("from agent_core import skill\n@skill\ndef gh__search(): ...")
    assert check(URL) == "mcp.servers.gh: A plugin's skill is called gh__search. Rename one."
