"""Programs from conda-forge, installed once into the user's cache."""

import asyncio
import fcntl
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agent_core.errors import SetupError

INSTALL_TIMEOUT_SECS = 900


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "laneway"


@contextmanager
def exclusively(lock_file: Path) -> Iterator[None]:
    with lock_file.open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def install_program(program: str, spec: str) -> Path:
    """The path of `program` from the conda-forge package `spec`. Blocks while it downloads."""
    prefix = cache_folder() / re.sub(r"\W+", "-", spec).strip("-")
    complete = prefix / ".complete"
    prefix.mkdir(parents=True, exist_ok=True)
    with exclusively(prefix / ".install-lock"):
        if not complete.exists():
            print(f"Installing {program} from conda-forge into {prefix} (once).", file=sys.stderr)
            _install_in_child(spec, prefix)
            complete.touch()
    return prefix / "bin" / program


def _install_in_child(spec: str, prefix: Path) -> None:
    # A child process keeps the solver's memory and threads out of a long-lived server.
    command = [sys.executable, "-P", "-m", __name__, spec, str(prefix)]
    try:
        subprocess.run(command, check=True, capture_output=True, text=True, timeout=INSTALL_TIMEOUT_SECS)
    except subprocess.TimeoutExpired:
        raise SetupError(f"Installing {spec} from conda-forge timed out.") from None
    except subprocess.CalledProcessError as error:
        cause = error.stderr.strip()[-500:]
        raise SetupError(f"Could not install {spec} from conda-forge: {cause}") from None


async def _install(spec: str, prefix: str) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, target_prefix=prefix, show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(_install(*sys.argv[1:]))
    except Exception as failure:  # noqa: BLE001 - rattler's exceptions share no base class
        sys.exit(str(failure))
    # rattler's threads can crash the interpreter's orderly exit.
    os._exit(0)
