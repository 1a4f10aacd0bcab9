"""Listed programs, with limits and no isolation: each has all the rights of the gateway's user."""

import re
import shlex
import shutil
import sys
from pathlib import Path

from agent_core.config.faults import ConfigError, Fault
from agent_core.cuts import clip
from agent_core.sandbox.jobs import Job, Limits, bare_environment, run_job
from agent_core.sandbox.protocol import Sandbox, SandboxRequest, SandboxResult
from agent_core.sandbox.settings import SandboxSettings
from agent_core.skills.protocol import SkillError

SHELLS = {"sh", "ash", "bash", "dash", "zsh", "ksh", "csh", "tcsh", "fish"}
QUOTED = re.compile(r"""\\[^\n]|'[^']*'|"((?:\\.|[^"\\])*+)\"""", re.DOTALL)
SYNTAX = re.compile(r"[|&;<>()$`*?\[{\n]|(?<!\S)[~#]")


class Native(Sandbox):
    kind = "native"

    def __init__(self, settings: SandboxSettings) -> None:
        if sys.platform != "linux":
            raise ConfigError(Fault("sandbox.kind", "native keeps to its limits only on Linux. Use docker."))
        if not settings.network:
            cause = "native cannot keep a program off the network. Set this to true, or choose another kind."
            raise ConfigError(Fault("sandbox.network", cause))
        if not settings.programs:
            raise ConfigError(Fault("sandbox.programs", "It is required. List the programs that may start."))
        self._settings = settings
        self.programs = {Path(listed).name: _find(listed) for listed in settings.programs}

    async def run(self, request: SandboxRequest) -> SandboxResult:
        settings, (name, *arguments) = self._settings, request.argv
        if name not in self.programs:
            raise SkillError(f"{clip(name, 64)} is not an allowed program: {', '.join(self.programs)}.")
        return await run_job(
            Job(
                argv=(self.programs[name], *arguments),
                env=bare_environment(str(request.folder)),
                folder=str(request.folder),
                timeout_secs=settings.timeout_secs,
                max_output_bytes=settings.max_output_bytes,
                limits=Limits.of(settings),
            )
        )


def split_command(command: str) -> tuple[str, ...]:
    """What a shell would act on is refused, since passing it on as text would do something else."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise SkillError(f"The command cannot be split into words: {error}.") from None
    unquoted = QUOTED.sub(_still_special, command.strip())
    if found := SYNTAX.search(unquoted):
        raise SkillError(
            f"There is no shell here, so {found[0]!r} cannot be used. Give one program and its arguments, "
            "with single quotes around what is meant as text."
        )
    if not words:
        raise SkillError("The command is empty.")
    return tuple(words)


def _still_special(quoted: re.Match[str]) -> str:
    return "".join(re.findall(r"[$`]", quoted[1] or "")) or "_"


def _find(listed: str) -> str:
    if Path(listed).name in SHELLS:
        raise ConfigError(Fault("sandbox.programs", f"{listed} is a shell, and native runs none."))
    found = shutil.which(listed)
    if not found or not Path(found).is_absolute():
        raise ConfigError(Fault("sandbox.programs", f"{listed} was not found. Give its absolute path."))
    return found
