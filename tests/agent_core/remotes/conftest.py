import pytest

from tests.agent_core.remotes.calling import HOOK, program, reaches, server
from tests.agent_core.vault.stored import store_secret
from tests.standins.mcp_server import McpServer
from tests.standins.mcp_tools import TOOLS, tool
from tests.support.waiting import free_port

WEB_TOKEN = "token-for-the-web-server"


@pytest.fixture(scope="session")
def door(open_site, tmp_path_factory):
    """One replica with servers of every kind, sound and broken."""
    with McpServer(WEB_TOKEN) as web, McpServer(WEB_TOKEN) as spare:
        spare.tools.listed = [TOOLS[0], *map(tool, ("about", "wait", "files.delete"))]
        env = {"API_TOKEN": "secret:program", "MODE": "production", "PORT": 3000}
        settings = {
            **program("local", " a b; $HOME ", env=env, serve=True, max_reply_bytes=100_000),
            **program(
                "strict",
                "--strict",
                tools=["echo", "files*", "get_weather", "ecco"],
                effect="read",
                effects={"files*": "local", "files.read": "external"},
            ),
            **server(
                "web",
                url=web.url,
                bearer_token="secret:web",
                headers={"X-Team": "platform-team"},
                max_reply_bytes=100_000,
            ),
            **server(
                "hasty",
                url=web.url,
                headers={"Authorization": f"Bearer {WEB_TOKEN}"},
                tools=["hang"],
                timeout_secs=0.2,
            ),
            **server("spare", url=spare.url, bearer_token="secret:web"),
            **server("absent", url=f"http://127.0.0.1:{free_port()}/mcp?api_key=key-in-the-query"),
            **server("missing", command="no-such-program"),
            **server("off", command="no-such-program", enabled=False),
            "skills.max_schemas": 100,
            "skills.breaker_failures": 3,
            "roles.member.skills": ["local__echo", "strict__*"],
            "autonomy.always_ask": ["local__Bare", "spare__files_delete"],
            **HOOK,
            "hooks.ci.skills": ["web__echo"],
        }
        with open_site(settings) as site:
            site.stored = {"program": "token-for-the-program", "web": WEB_TOKEN}
            for name, value in site.stored.items():
                store_secret(site, name, value)
            site.replica, site.web = site.start(LANEWAY_MCP__SERVERS__LOCAL__ENV__From_Outside="yes"), web
            site.spare = spare
            for name in ("local", "strict", "web", "hasty", "spare"):
                reaches(site.replica, name, "ok")
            yield site


@pytest.fixture
def owner(door, model):
    return door.user(door.replica)
