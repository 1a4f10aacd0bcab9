"""Where a run's output goes."""

import pytest

from tests.agent_core.automation.workflows.support import add
from tests.gateway.workflows.support import SIGNED, send_event
from tests.standins.telegram_server import TelegramServer
from tests.support.platforms import Phone, Telegram
from tests.support.waiting import until


@pytest.mark.slow
def test_a_hooks_run_waits_out_the_quiet_hours_of_its_chat(deploy, model):
    with TelegramServer() as server:
        telegram = Telegram(server)
        her = telegram.user()
        hook = SIGNED | {"workflow": "alert", "deliver_to": f"telegram:{her['id']}"}
        site = deploy(telegram.settings() | {f"hooks.alerts.{key}": value for key, value in hook.items()})
        # This deployment has no light tier, so the usual model stands in.
        add(site, "steps: [{name: say, prompt: Disk full, tier: light}]", "alert")
        phone = Phone(telegram, replica := site.start(), server.private(her), her["id"], None)
        phone.ask("/dnd on")
        send_event(replica, "alerts", {})
        until(lambda: site.redis.client.keys("*:queue:*/held") or len(phone.shown()) > 1)
        assert len(phone.shown()) == 1
        phone.say("/dnd off")
        assert "echo: Disk full" in phone.sees(3)
        assert "--principal hook:alerts" in site.run("workflows", "runs", "alert").stderr
