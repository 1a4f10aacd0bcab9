"""A container for each run, through the engine's own command."""

import math
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from agent_core.config.faults import ConfigError, Fault
from agent_core.sandbox.jobs import ENDING_SECS, Job, bare_environment, run_job
from agent_core.sandbox.protocol import Sandbox, SandboxRequest, SandboxResult
from agent_core.sandbox.settings import INSIDE, MB, SandboxSettings

# What the command needs to find its engine. None of it reaches the container.
FOR_THE_CLIENT = ("PATH", "HOME", "XDG_", "DBUS_", "DOCKER_", "CONTAINER_", "CONTAINERS_")


class Docker(Sandbox):
    kind = "docker"

    def __init__(self, settings: SandboxSettings) -> None:
        if not (program := shutil.which(self.kind)):
            raise ConfigError(Fault("sandbox.kind", f"{self.kind} is not on PATH."))
        if not settings.image:
            raise ConfigError(Fault("sandbox.image", "It is required. Name a pulled image that has bash."))
        self._program, self._image, self._settings = program, settings.image, settings

    async def run(self, request: SandboxRequest) -> SandboxResult:
        settings, name = self._settings, f"laneway-{secrets.token_hex(8)}"
        # The image and the client's own settings both add variables, and `env -i` drops them.
        variables = [f"{key}={value}" for key, value in bare_environment("/tmp").items()]
        # Should the warden die with the replica, the container still ends.
        timer = ("timeout", "-s", "KILL", str(math.ceil(settings.timeout_secs) + ENDING_SECS))
        inside = ("--entrypoint=env", self._image, "-i", *variables, *timer, *request.argv)
        return await run_job(
            Job(
                argv=(self._program, "run", f"--name={name}", *self._options(request.folder), *inside),
                env={key: value for key, value in os.environ.items() if key.startswith(FOR_THE_CLIENT)},
                timeout_secs=settings.timeout_secs,
                max_output_bytes=settings.max_output_bytes,
                limits=None,
                # Ending the client does not end the container.
                cleanup=(self._program, "rm", *self._removal(), name),
            )
        )

    def _options(self, folder: Path) -> Iterator[str]:
        settings = self._settings
        yield from ("--rm", "--init", "--pull=never", "--log-driver=none", "--no-healthcheck")
        yield from ("--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges")
        yield f"--user={os.getuid()}:{os.getgid()}"
        if not settings.network:
            yield "--network=none"
        yield from (f"--memory={settings.memory_mb}m", f"--memory-swap={settings.memory_mb}m")
        yield f"--pids-limit={settings.max_processes}"
        yield from (f"--ulimit=fsize={settings.max_file_mb * MB}", "--ulimit=core=0")
        yield f"--tmpfs=/tmp:exec,mode=1777,size={settings.max_file_mb}m"
        source = str(folder).replace('"', '""')  # the option is a line of CSV
        yield from (f'--mount=type=bind,"source={source}",target={INSIDE}', f"--workdir={INSIDE}")

    def _removal(self) -> tuple[str, ...]:
        return ("--force", "--volumes")


class Podman(Docker):
    kind = "podman"

    def _options(self, folder: Path) -> Iterator[str]:
        yield from super()._options(folder)
        if os.getuid():
            yield "--userns=keep-id"

    def _removal(self) -> tuple[str, ...]:
        return (*super()._removal(), "--time=0")
