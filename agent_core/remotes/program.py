"""What a server's program is started with."""

import os
import shlex
import shutil
from pathlib import Path

from agent_core.config.faults import Fault
from agent_core.remotes.settings import ServerSettings
from agent_core.text import Json, to_json

INHERITED = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR")


def job_for(settings: ServerSettings) -> Json:
    assert settings.command
    env = {name: os.environ[name] for name in INHERITED if name in os.environ}
    return {
        "argv": [_expanded(settings.command), *settings.args],
        "env": env | {name: value.get_secret_value() for name, value in settings.env.items()},
        "cwd": settings.cwd and _expanded(settings.cwd),
    }


def faults_in(name: str, settings: ServerSettings) -> list[Fault]:
    """For `laneway config check`. It starts nothing."""
    key, job = f"mcp.servers.{name}", job_for(settings)
    program, folder = job["argv"][0], job["cwd"]
    if folder and not (Path(folder).is_absolute() and os.access(f"{folder}/", os.X_OK)):
        return [Fault(f"{key}.cwd", "It should be the full path of a folder that exists.")]
    if any("${" in argument for argument in settings.args) and Path(program).name not in ("sh", "bash"):
        return [Fault(f"{key}.args", "Nothing fills in ${...} here. Write the value itself.")]
    path = str(Path(folder or "/nowhere", program)) if "/" in program else program
    if shutil.which(path, path=job["env"].get("PATH")):
        return []
    return [Fault(f"{key}.command", _why_not_found(program, settings.args))]


def _why_not_found(program: str, arguments: list[str]) -> str:
    try:
        first, *rest = shlex.split(program)
    except ValueError:
        first, rest = program, []
    if rest and (shutil.which(first) or "/" not in first):
        fix = f"command = {to_json(first)} and args = {to_json([*rest, *arguments])}"
        return f"It names the program alone, since no shell reads it. Write {fix}."
    if program.lower().removesuffix(".exe") == "cmd":
        return "cmd /c is for Windows. Make the word after /c the command, and the rest its args."
    if "/" in program:
        return f"{program} is not a program that can be run. Give its full path, or set cwd."
    return f"{program} is not on PATH. Install it, or give its full path."


def _expanded(path: str) -> str:
    return os.path.expanduser(path)  # noqa: PTH111 - Path would drop the ./ that keeps PATH out of it
