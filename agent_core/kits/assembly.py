"""Puts the built-in skills and the plugins' behind the one path."""

import re
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path

import structlog

from agent_core.automation.workflows.definition import SKILL_PREFIX
from agent_core.config.faults import ConfigError, Fault
from agent_core.config.plugins import load_plugins
from agent_core.kits import instructions, memory, remotes, spawning, web, workspace
from agent_core.kits.automation import assembly as automation
from agent_core.kits.automation import workflow_triggers
from agent_core.kits.parts import Parts
from agent_core.providers.window import Window
from agent_core.sessions.shown import RESULT_READER
from agent_core.settings import CoreSettings
from agent_core.skills.audit import Audit
from agent_core.skills.breakers import Breakers
from agent_core.skills.catalogue import LOADER, Catalogue
from agent_core.skills.plugins import plugin_skills
from agent_core.skills.policy import Policy
from agent_core.skills.protocol import SERVER_MARK, Kit, server_of
from agent_core.skills.toolbox import Toolbox
from agent_core.skills.watchers import Watchers
from agent_core.tasks import Tasks
from agent_core.telemetry.metrics import Metrics
from agent_core.turn.result_reader import result_reader

FAMILIES = (workspace, web, instructions)
BUILT_IN_NAMES = (*memory.NAMES, *(name for family in FAMILIES for name in family.NAMES))
# Which workflows there are is in Redis, and may change at any time.
OF_A_WORKFLOW = re.compile(rf"{SKILL_PREFIX}(?!.*{SERVER_MARK})[a-z][a-z0-9_-]*")
log = structlog.get_logger()


def find_plugin_skills(
    settings: CoreSettings, home: Path, other_lists: Mapping[str, Sequence[str]]
) -> tuple[Kit, list[Fault]]:
    """Also a fault for each unknown skill in the settings' lists, and in `other_lists` by their keys."""
    # Without agents, a plugin may keep a skill of that name.
    taken = [*BUILT_IN_NAMES, *(spawning.NAMES if spawning.is_offered(settings) else ())]
    skills, faults = plugin_skills(home, [*taken, "agent_chat", "turn_wait", LOADER, RESULT_READER])
    for name in [name for name in skills if server_of(name) in settings.mcp.servers]:
        del skills[name]
        faults.append(
            Fault(f"mcp.servers.{server_of(name)}", f"A plugin's skill is called {name}. Rename one.")
        )
    of_servers = (f"{server}{SERVER_MARK}TOOL" for server in settings.mcp.servers)
    known = [*BUILT_IN_NAMES, *spawning.NAMES, *automation.NAMES, *skills, *of_servers, f"{SKILL_PREFIX}NAME"]
    lists = {
        "roles.member.skills": settings.roles.member.skills,
        "autonomy.auto_approve": settings.autonomy.auto_approve,
        "autonomy.always_ask": settings.autonomy.always_ask,
        **other_lists,
    }
    for key, names in lists.items():
        for name in names:
            if not (name in known or OF_A_WORKFLOW.fullmatch(name) or remotes.may_name(settings.mcp, name)):
                faults.append(Fault(key, f"No skill is called {name}. There are: {', '.join(known)}."))
    return skills, faults


def refuse_unasked(faults: Sequence[Fault], home: Path) -> None:
    """A mistyped name in always_ask lets the skill run unasked. A plugin that failed may explain it."""
    unasked = [fault for fault in faults if fault.key == "autonomy.always_ask"]
    if unasked and not load_plugins(home)[1]:
        raise ConfigError(*unasked)


@asynccontextmanager
async def open_skills(
    parts: Parts, watchers: Watchers, metrics: Metrics
) -> AsyncIterator[Callable[[CoreSettings, Window | None], Toolbox]]:
    """Opens the kits, and gives what makes a toolbox of them under the settings in force."""
    settings, services = parts.settings, parts.services
    added, faults = find_plugin_skills(settings, parts.home, {})
    refuse_unasked(faults, parts.home)
    for fault in faults:
        log.error("skill_left_out", source=fault.key, cause=fault.message)
    log.info("plugins_loaded", skills=list(added), hooks=watchers.names)

    for_all = memory.build_kit(parts)
    late_notes = Tasks()
    async with AsyncExitStack() as stack:
        stack.push_async_callback(late_notes.cancel)
        kits = [await stack.enter_async_context(family.open_kit(parts)) for family in FAMILIES]
        remote = await stack.enter_async_context(
            remotes.open_kit(settings, services, parts.hints, parts.changes)
        )
        offer = await stack.enter_async_context(workflow_triggers.open_kit(parts, added))
        for name, state in remote.servers.items():
            metrics.mcp_server_up.labels(name).set_function(state.is_up)

        def build_toolbox(settings: CoreSettings, window: Window | None) -> Toolbox:
            now = replace(parts, settings=settings)
            delegating, timekeeping = spawning.build_kit(now), automation.kit_for_all(now, added)
            remote.unserved.update(delegating)
            remote.mind(settings.autonomy.always_ask)
            policy = Policy(
                settings.autonomy, {*for_all, *timekeeping, *settings.roles.member.skills}, services.quotas
            )
            catalogue = Catalogue(
                [for_all, delegating, *kits, timekeeping],
                added,
                remote,
                workflow_triggers.build_kit(now, offer),
                result_reader(services.shards, services.redact, settings.skills.max_output_chars, window),
                parts.changes,
                policy,
                settings.skills.max_schemas,
            )
            return Toolbox(
                catalogue,
                policy,
                watchers,
                Breakers(services.store, settings.skills),
                Audit(services.store, settings.audit),
                settings.skills,
                services.redact,
                metrics,
                late_notes,
            )

        yield build_toolbox
