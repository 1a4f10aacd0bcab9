"""MCP's own tools from npm, installed once into the user's cache and run by conda-forge's Node."""

import json
import os
import subprocess

from agent_core.store.programs import cache_folder, exclusively, install_program

PACKAGES = {
    "everything": ("@modelcontextprotocol/server-everything", "2026.8.31", "mcp-server-everything"),
    "inspector": ("@modelcontextprotocol/inspector", "2.12.0", "mcp-inspector"),
    "conformance": ("@modelcontextprotocol/conformance", "0.1.16", "conformance"),
    "conformance-2026": ("@modelcontextprotocol/conformance", "0.2.0-alpha.12", "conformance"),
}


def node():
    return install_program("node", "nodejs=22")


def node_environment():
    return os.environ | {"PATH": f"{node().parent}{os.pathsep}{os.environ['PATH']}"}


def npm_command(name):
    """Node and the script, as the start of a command line."""
    package, version, program = PACKAGES[name]
    folder = cache_folder() / f"npm-{name}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    with exclusively(folder / ".install-lock"):
        if not (folder / ".complete").exists():
            (folder / "package.json").write_text(json.dumps({"dependencies": {package: version}}))
            install = [node().with_name("npm"), "install", "--ignore-scripts", "--no-audit", "--no-fund"]
            ended = subprocess.run(
                install, cwd=folder, env=node_environment(), capture_output=True, text=True, timeout=300
            )
            assert ended.returncode == 0, ended.stderr
            (folder / ".complete").touch()
    return [str(node()), str((folder / "node_modules/.bin" / program).resolve())]
