import json
import re

from agent_core.agents.settings import AgentProfile
from agent_core.config.section import Section
from agent_core.providers.settings import ProviderSettings
from agent_core.remotes.settings import ServerSettings
from gateway.settings import Settings
from tests.support.deployment import ROOT


def defaults(section, prefix=""):
    for name, value in section:
        if isinstance(value, Section):
            yield from defaults(value, f"{prefix}{name}.")
        elif name == "providers":
            yield from defaults(ProviderSettings.model_construct(), "providers.NAME.")
        elif name == "agents":
            yield from defaults(AgentProfile(), "agents.NAME.")
        elif name == "servers":
            yield from defaults(ServerSettings.model_construct(), "mcp.servers.NAME.")
        elif name not in ("channels", "hooks"):  # these have pages, and tests, of their own
            yield prefix + name, None if name == "system_prompt" else value


def test_the_manual_gives_every_setting_with_its_default():
    pages = ("configuration", "workspace", "web", "mcp-servers", "models", "costs", "agents", "sub-agents")
    pages += ("schedules", "workflows", "goals", "notifications", "pulse")
    manual = "".join((ROOT / f"docs/{page}.md").read_text() for page in pages)
    rows = re.findall(r"^\| `(\w+\.[\w.]+)` \| ?`?([^`|]*)`? \|", manual, re.MULTILINE)
    assert {key: json.loads(default or "null") for key, default in rows} == dict(defaults(Settings()))
