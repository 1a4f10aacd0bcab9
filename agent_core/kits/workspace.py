"""The skills that work on files, and those that run programs."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import structlog

from agent_core.config.faults import ConfigError, Fault
from agent_core.kits.parts import Parts
from agent_core.sandbox.kinds import working_sandbox
from agent_core.sandbox.protocol import Sandbox
from agent_core.settings import CoreSettings
from agent_core.skills.protocol import Kit
from agent_core.workspace.files import file_skills
from agent_core.workspace.git.skill import git_skill
from agent_core.workspace.programs import longest_run_secs, program_skills
from agent_core.workspace.roots import Roots
from agent_core.workspace.search import search_skills

NAMES = ("file_read", "file_write", "file_edit", "glob", "grep", "git", "shell", "code_run")
# For a skill's own last line, which says how to see the rest and so must not be cut.
NOTE_CHARS = 200
log = structlog.get_logger()


@asynccontextmanager
async def open_kit(parts: Parts) -> AsyncIterator[Kit]:
    settings, store = parts.settings, parts.services.store
    workspaces, roots = parts.workspaces, Roots(settings.workspace, parts.home)
    await workspaces.report_wrong_volume()
    sandbox, faults = await _sandbox(settings, parts.home)
    for fault in [*roots.faults, *faults]:
        log.error("skill_left_out", source=fault.key, cause=fault.message)

    max_chars = max(settings.skills.max_output_chars - NOTE_CHARS, NOTE_CHARS)
    kit = file_skills(workspaces, roots, store, parts.services.redact, max_chars)
    kit |= search_skills(workspaces, roots, max_chars)
    if git := shutil.which("git"):
        kit["git"] = git_skill(git, workspaces, store, max_chars)
    if sandbox:
        kit |= program_skills(workspaces, sandbox, settings.sandbox)
    yield kit


def check(settings: CoreSettings, home: Path) -> list[Fault]:
    """For `laneway config check`. It runs a trial program in an enabled sandbox."""
    faults = [*Roots(settings.workspace, home).faults, *asyncio.run(_sandbox(settings, home))[1]]
    run_secs, turn_secs = longest_run_secs(settings.sandbox), settings.lanes.turn_timeout_secs
    if settings.sandbox.enabled and run_secs >= turn_secs:
        cause = (
            f"A program may take {run_secs:g} seconds to wait for a place, run and be ended, so one that "
            f"hangs can fail its whole turn. Lower this, or raise lanes.turn_timeout_secs from {turn_secs:g} "
            f"to more than {run_secs:g}."
        )
        faults.append(Fault("sandbox.timeout_secs", cause))
    return faults


async def _sandbox(settings: CoreSettings, home: Path) -> tuple[Sandbox | None, tuple[Fault, ...]]:
    if not settings.sandbox.enabled:
        return None, ()
    try:
        return await working_sandbox(settings.sandbox, home, settings.workspace.volume(home)), ()
    except ConfigError as error:
        return None, error.faults
