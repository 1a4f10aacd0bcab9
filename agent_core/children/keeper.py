"""Runs a server's program, and ends all that it started. A process of its own: standard library only.

`keeper.py FD` reads its job, one line of JSON, from that socket. The socket's end means stop, and so a
replica that is killed ends its servers too. The program has this process's standard streams.
"""

import ctypes
import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agent_core.children import warden
else:
    # By its package's name, it would bring all of Laneway into this process.
    sys.path.append(str(Path(__file__).parent))
    import warden

PR_SET_PDEATHSIG = 1
GRACE_SECS = 1


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def keep(
    program: subprocess.Popen[bytes], lifeline: int, signals: int, reads_input: bool, grace_secs: float
) -> None:
    while warden.reap(program) and program.returncode is None:
        ready = select.select([lifeline, signals], [], [])[0]
        if lifeline in ready or signal.SIGTERM in os.read(signals, 4096):
            break
    if reads_input:
        # The end of its input has already asked it to go.
        wait_for(program)
    with suppress(OSError):
        os.killpg(program.pid, signal.SIGTERM)
    wait_for(program, grace_secs)


def wait_for(program: subprocess.Popen[bytes], secs: float = GRACE_SECS) -> None:
    deadline = time.monotonic() + secs
    while warden.reap(program) and program.returncode is None and time.monotonic() < deadline:
        time.sleep(0.01)


def main(lifeline: int) -> int:
    with os.fdopen(lifeline, "rb", closefd=False) as stream:
        job = json.loads(stream.readline())
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    prctl(warden.PR_SET_CHILD_SUBREAPER, 1)
    with ExitStack() as stack:
        try:
            # Not Laneway's own folder, where a program may find a .env and load it.
            folder = job["cwd"] or stack.enter_context(
                tempfile.TemporaryDirectory(
                    prefix="laneway-mcp-", dir=job["env"].get("TMPDIR"), ignore_cleanup_errors=True
                )
            )
            program = subprocess.Popen(
                job["argv"],
                cwd=folder,
                env=job["env"],
                start_new_session=True,
                preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, signal.SIGKILL),
            )
        except OSError as error:
            print(f"Cannot use {error.filename}: {error.strerror}.", file=sys.stderr)
            return warden.CANNOT_START
        # Each side must see it when the other closes its end.
        os.close(0)
        os.close(1)
        try:
            keep(program, lifeline, signals, job.get("reads_input", True), job.get("grace_secs", GRACE_SECS))
        finally:
            warden.end_all(program)
    return program.returncode if program.returncode >= 0 else 128 - program.returncode


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
