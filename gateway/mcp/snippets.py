"""What to paste into each MCP client's settings. No snippet holds a token, so its file can be shared."""

import sys
from dataclasses import dataclass, field
from pathlib import Path

from yarl import URL

from agent_core.errors import InvalidInput
from agent_core.text import Json
from gateway.mcp.bridge.access import MAKE_A_TOKEN, TOKEN_VARIABLE, is_local

NAME = "laneway"
INPUT_ID = "laneway-token"
MAKE = f"Where the gateway runs, make a token with `{MAKE_A_TOKEN}`."
EXPORT = f"Set {TOKEN_VARIABLE} to it in the environment that starts {{title}}."
SIGN_IN = "The client opens a consent page. Give it a code from `laneway pair --for oauth`."


@dataclass(frozen=True)
class Snippet:
    value: Json | str
    steps: list[str]


@dataclass(frozen=True)
class Client:
    """`token` is the client's own way to refer to a secret. One that has none needs the bridge."""

    title: str
    file: str
    section: str = "mcpServers"
    names_transport: bool = False
    token: str | None = None
    how_to_give_token: str = EXPORT
    beside_token: Json = field(default_factory=dict)

    def with_header(self, endpoint: URL) -> Snippet:
        entry = {"url": str(endpoint), "headers": {"Authorization": f"Bearer {self.token}"}}
        how = self.how_to_give_token.format(title=self.title)
        return Snippet(self.beside_token | self._settings("http", entry), [self._where, MAKE, how])

    def with_oauth(self, endpoint: URL) -> Snippet:
        if self.token:
            return Snippet(self._settings("http", {"url": str(endpoint)}), [self._where, SIGN_IN])
        if endpoint.scheme != "https" or is_local(endpoint):
            raise InvalidInput(
                f"{self.title}'s connectors call from Anthropic's servers, so OAuth needs a public https "
                "address. Set gateway.public_url or pass --url, or leave out --oauth."
            )
        where = f"In {self.title}, open Settings > Connectors, and add a custom connector with this address."
        return Snippet(str(endpoint), [where, SIGN_IN])

    def with_bridge(self, endpoint: URL, token_file: Path) -> Snippet:
        program, *arguments = _own_command()
        arguments += ["mcp", "stdio", "--url", str(endpoint), "--token-file", str(token_file)]
        if self.token and "${" in str(token_file):
            raise InvalidInput(
                f"{self.title} would take the ${{ in {token_file} for a variable. Move the file."
            )
        save = f"Save it in {token_file}, readable only by you, and restart {self.title}."
        entry = {"command": program, "args": arguments}
        return Snippet(self._settings("stdio", entry), [self._where, MAKE, save])

    @property
    def _where(self) -> str:
        return f"Merge this into {self.file}."

    def _settings(self, transport: str, entry: Json) -> Json:
        return {self.section: {NAME: ({"type": transport} if self.names_transport else {}) | entry}}


CLIENTS = {
    "claude-code": Client(
        "Claude Code",
        ".mcp.json at the root of your project",
        names_transport=True,
        token=f"${{{TOKEN_VARIABLE}}}",
    ),
    "claude-desktop": Client(
        "Claude Desktop", "claude_desktop_config.json, which Settings > Developer > Edit Config opens"
    ),
    "cursor": Client(
        "Cursor", "~/.cursor/mcp.json, or .cursor/mcp.json in one project", token=f"${{env:{TOKEN_VARIABLE}}}"
    ),
    "vscode": Client(
        "VS Code",
        ".vscode/mcp.json in your workspace, or the file that `MCP: Open User Configuration` opens",
        section="servers",
        names_transport=True,
        token=f"${{input:{INPUT_ID}}}",
        how_to_give_token="{title} asks for it once, and stores it.",
        beside_token={
            "inputs": [
                {"type": "promptString", "id": INPUT_ID, "description": "Laneway token", "password": True}
            ]
        },
    ),
}


def _own_command() -> list[str]:
    """By its whole path, since a desktop application does not have the shell's PATH."""
    beside_python = Path(sys.executable).with_name("laneway")
    # -P keeps a folder called `gateway` in the client's project from being run instead.
    return [str(beside_python)] if beside_python.exists() else [sys.executable, "-P", "-m", "gateway"]
