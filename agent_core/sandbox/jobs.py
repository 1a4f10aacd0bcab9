"""Hands a program to a warden."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import orjson

from agent_core.cuts import after_cut, before_cut
from agent_core.sandbox.protocol import SandboxResult
from agent_core.sandbox.settings import MB, SYSTEM_PATH, SandboxSettings
from agent_core.skills.protocol import SkillError

WARDEN = Path(__file__).parents[1] / "children" / "warden.py"
# More than the warden may need to end a job.
ENDING_SECS = 15


@dataclass(frozen=True, kw_only=True)
class Limits:
    memory: int
    processes: int
    file: int

    @classmethod
    def of(cls, settings: SandboxSettings) -> "Limits":
        return cls(
            memory=settings.memory_mb * MB, processes=settings.max_processes, file=settings.max_file_mb * MB
        )


@dataclass(frozen=True, kw_only=True)
class Job:
    """`cleanup` runs after a program that failed or was stopped."""

    argv: Sequence[str]
    env: Mapping[str, str]
    timeout_secs: float
    max_output_bytes: int
    limits: Limits | None
    folder: str = "/"
    cleanup: Sequence[str] = ()


def bare_environment(home: str) -> dict[str, str]:
    """Nothing in it comes from the gateway's."""
    return {"PATH": SYSTEM_PATH, "HOME": home, "LANG": "C.UTF-8", "PYTHONUNBUFFERED": "1"}


async def run_job(job: Job) -> SandboxResult:
    # In a session of its own, the warden is spared the Ctrl-C that asks the gateway to drain.
    command = (sys.executable, "-I", "-S", "-X", "utf8", WARDEN)
    warden = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env={}, start_new_session=True
    )
    assert warden.stdin
    assert warden.stdout
    try:
        warden.stdin.write(orjson.dumps(asdict(job)) + b"\n")
        report = await warden.stdout.read()
    finally:
        warden.stdin.close()
        await warden.stdout.read()
        await warden.wait()
    if warden.returncode:
        # A native program can do this, so it must not count against the skill.
        raise SkillError("The process that watched the program was ended. Its outcome is unknown.").doubting()
    return _result(**orjson.loads(report))


def _result(
    output: str, exit_code: int, limit: str | None = None, dropped: int = 0, end: str = ""
) -> SandboxResult:
    if dropped:
        head, tail = before_cut(output), after_cut(end)
        dropped += len(output) + len(end) - len(head) - len(tail)
        output = f"{head}\n[{dropped} bytes cut]\n{tail}"
    if limit:
        # The program was ended wherever it had got to.
        output = before_cut(output)
    return SandboxResult(output=output, exit_code=exit_code, limit=limit)
