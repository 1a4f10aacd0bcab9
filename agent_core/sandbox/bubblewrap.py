"""Namespaces of its own for each run, with the host's system folders and one workspace."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from agent_core.config.faults import ConfigError, Fault
from agent_core.sandbox.jobs import Job, Limits, bare_environment, run_job
from agent_core.sandbox.protocol import Sandbox, SandboxRequest, SandboxResult
from agent_core.sandbox.settings import INSIDE, MB, SandboxSettings

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# Not all of /etc, which holds the host's secrets.
FROM_ETC = ("alternatives", "ld.so.cache", "localtime", "ssl/certs", "ssl/openssl.cnf")
FOR_NETWORK = ("resolv.conf", "hosts", "nsswitch.conf", "ca-certificates", "pki/ca-trust", "pki/tls/certs")


class Bubblewrap(Sandbox):
    kind = "bubblewrap"

    def __init__(self, settings: SandboxSettings) -> None:
        if not (program := shutil.which("bwrap")):
            raise ConfigError(Fault("sandbox.kind", "bwrap is not on PATH. Install bubblewrap 0.8 or later."))
        self._settings = settings
        self._command = (program, *_isolation(settings), *_mounts(settings))

    async def run(self, request: SandboxRequest) -> SandboxResult:
        settings = self._settings
        workspace = ("--bind", str(request.folder), INSIDE, "--chdir", INSIDE, "--remount-ro", "/")
        # Set inside, it counts this run's processes. Outside it would count all of the user's.
        counted = ("prlimit", f"--nproc={settings.max_processes}", "--")
        return await run_job(
            Job(
                argv=(*self._command, *workspace, "--", *counted, *request.argv),
                env=bare_environment("/tmp"),
                timeout_secs=settings.timeout_secs,
                max_output_bytes=settings.max_output_bytes,
                limits=Limits.of(settings),
            )
        )


def _isolation(settings: SandboxSettings) -> Iterator[str]:
    # --unshare-all alone would go on without a user namespace where it cannot have one.
    yield from ("--unshare-all", "--unshare-user", "--disable-userns", "--hostname", "sandbox")
    yield from ("--die-with-parent", "--new-session")
    if os.getuid() == 0:
        yield from ("--cap-drop", "ALL")
    if settings.network:
        yield "--share-net"


def _mounts(settings: SandboxSettings) -> Iterator[str]:
    for folder in map(Path, SYSTEM):
        if folder.is_symlink():
            yield from ("--symlink", str(folder.readlink()), str(folder))
        else:
            yield from ("--ro-bind-try", str(folder), str(folder))
    for name in FROM_ETC + (FOR_NETWORK if settings.network else ()):
        yield from ("--ro-bind-try", f"/etc/{name}", f"/etc/{name}")
    yield from ("--proc", "/proc", "--dev", "/dev")
    for scratch in ("/tmp", "/dev/shm"):
        yield from ("--size", str(settings.max_file_mb * MB), "--tmpfs", scratch)
    # Root may write the kernel's settings in /proc with no capability, and /dev is memory with no limit.
    yield from ("--remount-ro", "/proc", "--remount-ro", "/dev")
