"""The skill that puts a package's files where the caller's programs can use them."""

import asyncio
import os
from functools import partial

from agent_core.errors import NotFound
from agent_core.instructions.package import folder_of
from agent_core.instructions.shelf import Shelf
from agent_core.skills.function import FunctionSkill
from agent_core.skills.protocol import SkillContext, SkillError
from agent_core.workspace.desk import Desk, about
from agent_core.workspace.workspaces import Workspaces

# Each holds a whole package in memory.
MAX_AT_ONCE = 4


def copying_skill(shelf: Shelf, workspaces: Workspaces) -> FunctionSkill:
    slots = asyncio.Semaphore(MAX_AT_ONCE)

    async def skill_copy(name: str, context: SkillContext) -> str:
        """Copy an instruction skill's files into your workspace, to run its scripts or use its assets."""
        try:
            async with asyncio.timeout(workspaces.deadline_secs), slots:
                entry, files = await shelf.files(name)
                folder = folder_of(entry.name)
                await workspaces.write_files(context.principal, folder, files)
                if scripts := [f"{folder}/{path}" for path, data in files.items() if data.startswith(b"#!")]:
                    await workspaces.run(context.principal, partial(_make_executable, scripts))
        except NotFound as error:
            raise SkillError(error.message) from None
        except TimeoutError:
            raise SkillError("The files were not copied in time. Try again.") from None
        return f"Copied to {folder}/. The paths in its instructions start there."

    return FunctionSkill(skill_copy, "local", "skill_copy", timeout_secs=workspaces.deadline_secs + 5)


def _make_executable(paths: list[str], desk: Desk) -> None:
    for path in paths:
        with about(path), desk.tree.locate(path) as place:
            file = os.open(place.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=place.folder)
            try:
                os.fchmod(file, 0o755)
            finally:
                os.close(file)
