"""Version control for a workspace. The repository is kept where no skill and no sandbox can write."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from agent_core.sandbox.jobs import Job, Limits, run_job
from agent_core.sandbox.protocol import SandboxResult
from agent_core.sandbox.settings import INSIDE, MB
from agent_core.skills.function import FunctionSkill
from agent_core.skills.protocol import Skill, SkillContext, SkillError
from agent_core.store.store import Store
from agent_core.workspace.desk import Desk
from agent_core.workspace.git.arguments import checked, effect_of
from agent_core.workspace.git.stage import carry_back, changes_between, listing, require_no_link_above, staged
from agent_core.workspace.git.undo import undone_on_error
from agent_core.workspace.receipts import Receipt
from agent_core.workspace.workspaces import Workspaces

INTERRUPTED = "This command failed or was interrupted, and was not repeated. See git status and git log."
SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.symlinks=false",
    "core.trustctime=false",  # each hard link changes it
    "core.quotePath=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "init.defaultBranch=main",
)


def git_skill(program: str, workspaces: Workspaces, store: Store, max_chars: int) -> Skill:
    async def git(args: list[str], context: SkillContext) -> str:
        """Local git for your whole workspace, such as ["commit", "-am", "Why"]. Begin with ["init"]."""
        words, receipt = checked(args), Receipt(store, context)

        def run(desk: Desk, stage: Path) -> SandboxResult:
            desk.mind_time()
            result = desk.wait(run_job(_job(program, words, desk, stage, context.principal, max_chars)))
            if result.limit:
                raise SkillError(f"git was stopped at the limit on {result.limit}.")
            return result

        def work(desk: Desk) -> str:
            repository = desk.private / "git"
            if words[0] != "init" and not (repository / "HEAD").exists():
                raise SkillError('The workspace has no repository yet. Make one with ["init"].')
            if effect_of(words) == "read":
                with staged(desk) as stage:
                    return _report(run(desk, stage), desk, stage)
            # Done twice, `reset HEAD~1` or `revert` would go further.
            if first := desk.wait(receipt.read()):
                return first
            # The workspace's lock is held, so these are from a git that was killed.
            for stale in [*repository.glob("*.lock"), *repository.glob("refs/**/*.lock")]:
                stale.unlink()
            desk.wait(receipt.write(INTERRUPTED))
            result = _change(desk, run, must_fit=words[0] != "rm")
            desk.wait(receipt.write(result))
            return result

        return await workspaces.run(context.principal, work)

    return FunctionSkill(
        git,
        "local",
        "git",
        untrusted=True,
        timeout_secs=workspaces.deadline_secs,
        effect_for=lambda arguments: effect_of(arguments["args"]),
    )


def _change(desk: Desk, run: Callable[[Desk, Path], SandboxResult], *, must_fit: bool) -> str:
    with staged(desk) as stage:
        before = listing(stage)
        with undone_on_error(desk.private / "git"):
            result = run(desk, stage)
            changes = changes_between(before, listing(stage))
            require_no_link_above(desk, changes)
            if must_fit:
                desk.require_fit(changes.growth)
            desk.mind_time()
        # After a failure too: a merge that stops at a conflict has changed files.
        carry_back(desk, stage, changes)
    return _report(result, desk, stage)


def _job(program: str, words: list[str], desk: Desk, stage: Path, principal: str, max_chars: int) -> Job:
    author = principal if re.search(r"[^\W_]", principal) else "Laneway"
    env = {
        "GIT_DIR": str(desk.private / "git"),
        "GIT_WORK_TREE": str(stage),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_ATTR_NOSYSTEM": "1",
        "GIT_TEMPLATE_DIR": "",
        "GIT_ALLOW_PROTOCOL": "",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_EDITOR": ":",
        "GIT_AUTHOR_NAME": author,
        "GIT_COMMITTER_NAME": "Laneway",
        "EMAIL": "laneway@localhost",
        "PATH": os.devnull,
    }
    return Job(
        argv=(program, *(word for setting in SETTINGS for word in ("-c", setting)), *words),
        env=env,
        folder=str(stage),
        timeout_secs=desk.settings.timeout_secs,
        max_output_bytes=max_chars,
        limits=Limits(memory=1024 * MB, processes=256, file=desk.settings.max_total_mb * MB),
    )


def _report(result: SandboxResult, desk: Desk, stage: Path) -> str:
    output = result.output.replace(str(stage), INSIDE).replace(str(desk.private / "git"), f"{INSIDE}/.git")
    if result.exit_code:
        raise SkillError(output.strip() or f"git ended with code {result.exit_code}.")
    return output or "[No output]"
