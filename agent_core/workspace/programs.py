"""The skills that run programs in the caller's workspace."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Literal

from agent_core.sandbox.jobs import ENDING_SECS
from agent_core.sandbox.native import Native, split_command
from agent_core.sandbox.protocol import Sandbox, SandboxRequest, SandboxResult
from agent_core.sandbox.settings import SandboxSettings
from agent_core.skills.function import FunctionSkill
from agent_core.skills.protocol import Kit, SkillContext, SkillError, kit_of
from agent_core.workspace.workspaces import Workspaces

# Linux takes 128 KiB in one argument.
MAX_CODE_BYTES = 100_000
Language = Literal["python", "node", "bash"]
INTERPRETERS: dict[Language, Callable[[str], tuple[str, ...]]] = {
    "python": lambda code: ("python3", "-c", code),
    "node": lambda code: ("node", f"--eval={code}"),
    "bash": lambda code: ("bash", "-c", "--", code),
}


def longest_run_secs(settings: SandboxSettings) -> float:
    """It may wait for a place as long as it may run."""
    return 2 * settings.timeout_secs + ENDING_SECS


def program_skills(workspaces: Workspaces, sandbox: Sandbox, settings: SandboxSettings) -> Kit:
    places = asyncio.Semaphore(settings.max_concurrent)

    async def run(argv: tuple[str, ...], context: SkillContext) -> str:
        folder = await workspaces.run(context.principal, lambda desk: desk.folder)
        try:
            async with asyncio.timeout(settings.timeout_secs):
                await places.acquire()
        except TimeoutError:
            raise SkillError("Too many programs are running, so this one was not started.") from None
        try:
            return _report(await sandbox.run(SandboxRequest(argv=argv, folder=folder)), settings)
        finally:
            places.release()

    async def shell(command: str, context: SkillContext) -> str:
        """Run a Bash command in your workspace. Only its files last; background processes end with it."""
        split = split_command if isinstance(sandbox, Native) else INTERPRETERS["bash"]
        return await run(split(_runnable(command)), context)

    async def code_run(language: Language, code: str, context: SkillContext) -> str:
        """Run code in your workspace and get what it prints."""
        return await run(INTERPRETERS[language](_runnable(code)), context)

    deadline_secs = workspaces.deadline_secs + longest_run_secs(settings)
    make = partial(FunctionSkill, effect="external", untrusted=True, timeout_secs=deadline_secs)
    kit = kit_of(make(shell, name="shell"), make(code_run, name="code_run"))
    if isinstance(sandbox, Native):
        listed = ", ".join(sandbox.programs)
        kit["shell"].description = f"Run one program in your workspace, with no shell syntax: {listed}."
        if not sandbox.programs.keys() & {"python3", "node"}:
            del kit["code_run"]
    return kit


def _runnable(code: str) -> str:
    if not code.strip() or "\0" in code or len(code.encode()) > MAX_CODE_BYTES:
        raise SkillError(f"Give 1 to {MAX_CODE_BYTES} bytes with no NUL. Put a longer program in a file.")
    # Bash would take a carriage return for part of a word.
    return code.removeprefix("\ufeff").replace("\r\n", "\n")


def _report(result: SandboxResult, settings: SandboxSettings) -> str:
    if result.limit:
        sizes = {"time": f"{settings.timeout_secs:g} seconds", "memory": f"{settings.memory_mb} MB"}
        size = f", {sizes[result.limit]}" if result.limit in sizes else ""
        raise SkillError(
            f"The program was stopped at the limit on {result.limit}{size}.\n{result.output}".strip()
        ).doubting()
    if result.exit_code:
        return f"[Exit code {result.exit_code}]\n{result.output}"
    return result.output or "[No output]"
