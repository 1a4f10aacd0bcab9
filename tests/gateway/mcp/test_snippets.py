import json
import os
import subprocess

import pytest

PUBLIC = {"LANEWAY_GATEWAY__PUBLIC_URL": "https://bot.example/agent/"}
PUBLIC_ENDPOINT = "https://bot.example/agent/mcp"
CALL = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "tools/call",
    "params": {"name": "produce", "arguments": {"schema": "pasted"}},
}


def printed(site, *arguments, **variables):
    ended = site.run("mcp", "config", *arguments, **variables)
    assert ended.returncode == 0, ended.stderr
    return json.loads(ended.stdout), ended.stderr


@pytest.mark.parametrize(
    ("client", "section", "reference", "file"),
    [
        ("claude-code", "mcpServers", "${LANEWAY_TOKEN}", ".mcp.json"),
        ("cursor", "mcpServers", "${env:LANEWAY_TOKEN}", ".cursor/mcp.json"),
        ("vscode", "servers", "${input:laneway-token}", ".vscode/mcp.json"),
    ],
)
def test_a_snippet_works_once_the_client_fills_in_its_token(shared, user, client, section, reference, file):
    address = {"LANEWAY_GATEWAY__PORT": str(user.replica.port), "LANEWAY_TOKEN": user.token}
    snippet, steps = printed(shared, client, **address)
    assert user.token not in json.dumps(snippet) + steps
    assert file in steps
    assert "--scope mcp" in steps
    secrets_asked_for = [f"${{input:{each['id']}}}" for each in snippet.get("inputs", []) if each["password"]]
    assert secrets_asked_for == ([reference] if client == "vscode" else [])

    entry = snippet[section]["laneway"]
    headers = {name: value.replace(reference, user.token) for name, value in entry["headers"].items()}
    accept = {"Accept": "application/json, text/event-stream"}
    assert '"text":"pasted"' in user.replica.http.post(entry["url"], headers=headers | accept, json=CALL).text


@pytest.mark.slow
def test_claude_desktops_command_works_with_no_path_and_a_token_saved_as_it_was_shown(shared, tmp_path):
    token_file = tmp_path / 'my "token" $HOME é'
    shown = shared.run("token", "create", "desk", "--role", "owner", "--scope", "mcp").stdout
    token_file.write_text(shown, encoding="utf-16")
    relative = os.path.relpath(token_file)
    snippet, _ = printed(shared, "claude-desktop", "--url", shared.replicas[0].url, "--token-file", relative)
    entry = snippet["mcpServers"]["laneway"]
    ended = subprocess.run(
        [entry["command"], *entry["args"]],
        env={"PATH": "", "PYTHONPATH": os.environ.get("PYTHONPATH", "")},
        cwd=tmp_path,
        input=json.dumps(CALL),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (ended.returncode, ended.stderr) == (0, "")
    assert json.loads(ended.stdout)["result"]["content"][0]["text"] == "pasted"


@pytest.mark.slow
def test_the_bridge_is_the_default_for_claude_desktop_and_a_choice_for_others(shared):
    snippet, steps = printed(shared, "claude-desktop", **PUBLIC)
    default_file = str(shared.home.resolve() / "mcp-token")
    assert snippet["mcpServers"]["laneway"]["args"][2:] == [
        "--url",
        PUBLIC_ENDPOINT,
        "--token-file",
        default_file,
    ]
    assert default_file in steps

    snippet, steps = printed(shared, "vscode", "--token-file", "/token", "--url", "http://bot.example")
    assert (set(snippet), snippet["servers"]["laneway"]["type"]) == ({"servers"}, "stdio")
    assert "not https" in steps


@pytest.mark.slow
@pytest.mark.parametrize(
    ("client", "expected"),
    [
        ("claude-code", {"mcpServers": {"laneway": {"type": "http", "url": PUBLIC_ENDPOINT}}}),
        ("vscode", {"servers": {"laneway": {"type": "http", "url": PUBLIC_ENDPOINT}}}),
        ("claude-desktop", PUBLIC_ENDPOINT),
    ],
    ids=["claude-code", "vscode", "claude-desktop"],
)
def test_for_oauth_there_is_only_the_public_address(shared, client, expected):
    snippet, steps = printed(shared, client, "--oauth", "--json", **PUBLIC)
    assert snippet == expected
    assert "laneway pair --for oauth" in steps


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["claude-desktop", "--oauth"], {}, "public https address"),
        (["cursor", "--oauth", "--token-file", "token"], {}, "not both"),
        (["cursor", "--token-file", "${env:HOME}"], {}, "for a variable"),
        (["cursor", "--url", "https://${env:HOME}"], {}, "should look like"),
        (["cursor"], {"LANEWAY_GATEWAY__PORT": "0"}, "Pass --url"),
    ],
    ids=["local connector", "two ways", "variable in path", "variable in address", "any port"],
)
def test_a_snippet_that_could_not_work_is_not_printed(shared, arguments, variables, cause):
    ended = shared.run("mcp", "config", *arguments, **variables)
    assert (ended.returncode, ended.stdout) == (1, "")
    assert cause in ended.stderr
