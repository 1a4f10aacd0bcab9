import hmac

import pytest

from tests.gateway.hooks.test_events import NOTICE
from tests.standins.openai_server import call
from tests.support.waiting import until


def test_revoking_a_token_counts_the_schedules_that_go_on(shared, user, planner_of):
    planner = planner_of(user)
    active, paused = planner.add("every 2 days", text="a"), planner.add("every 2 days", text="b", paused=True)
    spare = shared.cli("token", "create", user.name)

    assert shared.cli("token", "revoke", spare["id"])["active_schedules"] == 1
    for schedule in (active, paused):
        planner.request("DELETE", schedule).raise_for_status()


@pytest.mark.slow
def test_a_hooks_schedule_pauses_once_the_hook_is_gone(deploy, model):
    hook = {"scheme": "github", "secret": "hook-secret", "prompt": "plan it", "skills": ["cron_create"]}
    replica = deploy({f"hooks.ci.{key}": value for key, value in hook.items()}).start()
    model.on(NOTICE + "plan it", call(("cron_create", {"when": "every 2 days", "task": "look again"})))
    signature = "sha256=" + hmac.new(b"hook-secret", b"{}", "sha256").hexdigest()
    replica.http.post("/hooks/ci", content=b"{}", headers={"X-Hub-Signature-256": signature})
    until(lambda: replica.metric("turns_total", kind="turn"))
    replica.kill()

    site = deploy()
    site.start()
    [schedule] = site.cli("cron", "list")
    site.cli("cron", "run", schedule["id"])
    until(lambda: site.cli("cron", "list")[0]["state"] == "paused")
    assert not any("look again" in asked for asked in model.asked)
