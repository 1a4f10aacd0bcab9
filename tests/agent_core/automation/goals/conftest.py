import pytest

from tests.agent_core.automation.goals.scripting import GoalModel
from tests.standins.telegram_server import TelegramServer
from tests.support.platforms import Telegram

PLUGIN = """
import asyncio, os, pathlib
from agent_core import SkillError, guard, skill

HOME = pathlib.Path(os.environ["LANEWAY_HOME"])

@guard("before_turn")
async def no_shouting(event):
    if "FORBIDDEN" in event.message:
        raise SkillError("Not that word.")

@skill(effect="external")
async def wire(to: str, after: str = "") -> str:
    'Send money, and lose the receipt.'
    with (HOME / "ledger").open("a") as ledger:
        ledger.write(f"wire {to}\\n")
    while after and not (HOME / after).exists():
        await asyncio.sleep(0.02)
    raise ConnectionResetError
"""


@pytest.fixture(scope="session")
def mind():
    with GoalModel() as server:
        yield server
    assert server.refusals == []


@pytest.fixture(scope="session")
def goal_site(open_site, mind):
    with TelegramServer() as server:
        telegram = Telegram(server)
        settings = {
            **telegram.settings(),
            "providers.main.base_url": mind.url,
            "providers.main.max_retries": 1,
            "autonomy.level": "supervised",
            "autonomy.auto_approve": ["wire"],
            "roles.member.skills": ["look_up"],
            "goals.max_active": 2,
            "goals.max_notes_bytes": 1500,
        }
        with open_site(settings) as site:
            (site.home / "plugins/for_goals.py").write_text(PLUGIN)
            site.start()
            site.telegram = telegram
            yield site


@pytest.fixture
def ada(goal_site):
    return goal_site.user(goal_site.replicas[0])
