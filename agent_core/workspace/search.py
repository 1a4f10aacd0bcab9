"""The skills that find files, and text in them."""

import re
import sys
from pathlib import Path

from agent_core.cuts import after_cut, before_cut
from agent_core.sandbox.jobs import Job, Limits, run_job
from agent_core.sandbox.settings import MB
from agent_core.skills.function import FunctionSkill
from agent_core.skills.protocol import Kit, SkillContext, SkillError, kit_of
from agent_core.text import to_json
from agent_core.workspace.desk import Desk, about
from agent_core.workspace.globs import split_start
from agent_core.workspace.roots import Roots
from agent_core.workspace.tree import MAX_PATH_CHARS, Unfit
from agent_core.workspace.workspaces import Workspaces

SEARCHER = (sys.executable, "-S", "-P", "-u", "-X", "utf8", "-W", "ignore", "-m", "workspace.searcher")
EXCERPT = re.compile("(…?)\0([^\0]*)\0(…?)")


def search_skills(workspaces: Workspaces, roots: Roots, max_chars: int) -> Kit:
    async def search(context: SkillContext, path: str, names: str, pattern: str | None) -> str:
        if max(len(path), len(names), len(pattern or "")) > MAX_PATH_CHARS:
            raise SkillError(f"A path or a pattern has up to {MAX_PATH_CHARS} characters.")

        def work(desk: Desk) -> str:
            tree = roots.tree_for(path, desk, context.role)
            where = {"top": tree.top, "alias": tree.alias, "path": path, "names": names}
            order = where | {"pattern": pattern, "max_bytes": desk.max_file_bytes, "room": max_chars}
            job = Job(
                argv=(*SEARCHER, to_json(order)),
                env={"PYTHONPATH": str(Path(__file__).parents[1])},
                timeout_secs=desk.settings.timeout_secs,
                max_output_bytes=2 * max_chars + 1000,
                limits=Limits(memory=256 * MB + 16 * desk.max_file_bytes, processes=1, file=MB),
            )
            result = desk.wait(run_job(job))
            if result.limit:
                raise SkillError(
                    f"The search was stopped at the limit on {result.limit}. "
                    "Use a simpler pattern or a smaller folder."
                )
            with about(path):
                if result.exit_code:
                    raise Unfit(result.output.strip().rpartition("\n")[2])
            return EXCERPT.sub(_whole_words, result.output).removesuffix("\n") or "[No matches]"

        return await workspaces.run(context.principal, work)

    async def glob(pattern: str, context: SkillContext) -> str:
        """List workspace paths that match a pattern, such as * or src/**/*.py."""
        return await search(context, *split_start(pattern), None)

    async def grep(pattern: str, context: SkillContext, path: str = ".", glob: str = "*") -> str:
        """Find lines in workspace files by regular expression. Start it with (?i) to ignore case."""
        return await search(context, path, glob, pattern)

    return kit_of(
        FunctionSkill(glob, "read", "glob", untrusted=True, timeout_secs=workspaces.deadline_secs),
        FunctionSkill(grep, "read", "grep", untrusted=True, timeout_secs=workspaces.deadline_secs),
    )


def _whole_words(excerpt: re.Match[str]) -> str:
    opening, text, closing = excerpt.groups()
    text = after_cut(text) if opening else text
    return f"{opening}{before_cut(text) if closing else text}{closing}"
