import pytest

from tests.agent_core.automation.workflows.support import add, run


@pytest.mark.slow
def test_a_program_that_was_stopped_at_its_limit_is_not_run_again(deploy):
    site = deploy({"sandbox.enabled": True, "sandbox.timeout_secs": 1})
    name = add(site, "steps: [{name: wait, skill: shell, arguments: {command: sleep 20}, retries: 2}]")
    ended = run(site.user(site.start()), name)
    assert (ended["code"], ended["steps"][0]["attempts"]) == ("outcome_unknown", 1)
