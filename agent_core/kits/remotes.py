"""The skills that are the tools of others' MCP servers."""

from contextlib import AbstractAsyncContextManager

from agent_core.config.faults import Fault
from agent_core.remotes.program import faults_in
from agent_core.remotes.servers import Surroundings, open_servers
from agent_core.remotes.settings import McpSettings
from agent_core.services import Services
from agent_core.settings import CoreSettings
from agent_core.skills.changes import Changes, RemoteKit
from agent_core.skills.function import NAME
from agent_core.skills.protocol import SERVER_MARK, server_of
from agent_core.store.hints import Hints
from agent_core.vault.logins import Logins


def logins_of(services: Services) -> Logins:
    return Logins(services.store, services.secret_key, services.vault, services.redact)


def open_kit(
    settings: CoreSettings, services: Services, hints: Hints, changes: Changes
) -> AbstractAsyncContextManager[RemoteKit]:
    around = Surroundings(
        settings.egress, settings.autonomy.always_ask, logins_of(services), services.redact, hints, changes
    )
    return open_servers(settings.mcp, around)


def may_name(settings: McpSettings, name: str) -> bool:
    """Whether a list of skills may hold it. Which tools there are is known only once a server answers."""
    server = server_of(name)
    tool = name.removeprefix(server + SERVER_MARK)
    return server in settings.servers and (tool == "*" or bool(tool and NAME.fullmatch(name)))


def check(settings: CoreSettings) -> list[Fault]:
    programs = {name: server for name, server in settings.mcp.enabled.items() if server.command}
    return [fault for name, server in programs.items() for fault in faults_in(name, server)]
