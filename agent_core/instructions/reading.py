"""The skill through which the agent and MCP clients find and read installed packages."""

import posixpath
import re
from typing import Annotated

from pydantic import Field

from agent_core.errors import NotFound
from agent_core.instructions.catalogue import Catalogue, line_for
from agent_core.instructions.package import MAIN_FILE, as_text, folder_of, split_front_matter, tidy_name
from agent_core.instructions.shelf import Shelf
from agent_core.paging import Pager
from agent_core.skills.function import FunctionSkill
from agent_core.skills.protocol import SkillError

MAX_PATH_ARGUMENT = 1000
# How packages for OpenClaw, Claude Code and Hermes refer to their own folder.
_OWN_FOLDER = re.compile(r"\$?\{(?:baseDir|(?:CLAUDE|HERMES)_SKILL_DIR)\}")


def reading_skill(shelf: Shelf, catalogue: Catalogue, pager: Pager) -> FunctionSkill:
    async def skill_read(
        name: str = "", file: str = "", search: str = "", part: Annotated[int, Field(ge=1)] = 1
    ) -> str:
        """Read an instruction skill, or one `file` of it. With no name, list those that match `search`."""
        if not name:
            text = "\n".join(map(line_for, catalogue.search(search))) or "No instruction skill matches."
            return await pager.part(text, part)
        try:
            return await pager.part(await _read(shelf, tidy_name(name), file), part)
        except NotFound as error:
            raise SkillError(f"{error.message} Leave out `name` to list them.") from None

    return FunctionSkill(skill_read, "read", "skill_read")


async def _read(shelf: Shelf, name: str, file: str) -> str:
    folder = folder_of(name)
    asked = posixpath.normpath(_OWN_FOLDER.sub(folder, file[:MAX_PATH_ARGUMENT]) or MAIN_FILE)
    reading = await shelf.read(name, path := asked)
    if reading.content is None and asked.startswith(f"{folder}/"):
        reading = await shelf.read(name, path := asked.removeprefix(f"{folder}/"))
    if reading.content is None:
        raise SkillError(f"{name} has no file {asked}. Leave out `file` to list them.")
    if (text := as_text(reading.content)) is None:
        raise SkillError(
            f"{path} is not UTF-8 text ({len(reading.content):,} bytes). Use it through skill_copy."
        )
    if path != MAIN_FILE:
        return text or f"{path} is empty."
    body = _OWN_FOLDER.sub(folder, split_front_matter(text)[1]) or reading.entry.description
    if others := [other for other in reading.paths if other != MAIN_FILE]:
        heading = f"Its files, which skill_read reads and skill_copy puts in {folder}/:"
        return "\n".join([body, "", heading, *others])
    return body
