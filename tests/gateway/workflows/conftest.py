import pytest

from tests.gateway.workflows.support import HOOKS, WORKFLOWS, shelve
from tests.standins.telegram_server import TelegramServer
from tests.support.platforms import Telegram, wait_until_idle

CLASH = """
from agent_core import skill

@skill(effect="read")
def workflow_taken() -> str:
    return "plugin"
"""


@pytest.fixture(scope="session")
def telegram():
    with TelegramServer(chat_per_sec=100, group_per_min=6000) as server:
        yield Telegram(server)


@pytest.fixture(scope="session")
def workflow_site(open_site, telegram):
    settings = {f"hooks.{name}.{key}": value for name, hook in HOOKS.items() for key, value in hook.items()}
    settings |= {
        "roles.member.skills": ["workflow_find", "workflow_bill", "look_up", "send_invoice"],
        "autonomy.always_ask": ["workflow_guarded"],
        "workflows.max_open_runs": 3,
    }
    with open_site(settings | telegram.settings(owners=[])) as site:
        (site.home / "plugins/clash.py").write_text(CLASH)
        site.start_several(2)
        shelve(site, *WORKFLOWS)
        site.admin = site.user(site.replicas[0], scopes=["admin", "chat"])
        yield site


@pytest.fixture
def site(workflow_site, model, telegram):
    yield workflow_site
    wait_until_idle(workflow_site)
    assert telegram.server.refusals == []


@pytest.fixture
def owner(site):
    return site.user(site.replicas[0])


@pytest.fixture
def member(site):
    return site.user(site.replicas[1], "member")
