"""A run whose replica is killed goes on at its step."""

import pytest

from tests.agent_core.automation.workflows.support import add, answer, asked, ended, look, path_of, start
from tests.standins.openai_server import Pause, after, call, say
from tests.support.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture
def site(deploy):
    return deploy({"lanes.lease_secs": 1})


def kill_and_replace(site, user):
    user.replica.kill()
    return user.on(site.start())


def test_an_external_step_is_not_repeated_whether_it_had_ended_or_not(site):
    user = site.user(site.start())
    name = add(site, """
        steps:
          - {name: first, skill: send_invoice, arguments: {customer: first}}
          - {name: read, skill: look_up, arguments: {what: it, after: go}}
          - {name: second, skill: send_invoice, arguments: {customer: second, after: never}, retries: 3,
             routes: {error: tell}}
          - {name: tell, skill: send_invoice, arguments: {customer: "{{ steps.read.result.found }}"}}
    """)  # fmt: skip
    run_id = start(user, name)
    until(lambda: len(site.ledger()) == 2)
    user.replica.kill()
    site.signal("go")
    site.cli("workflows", "remove", name)
    user = user.on(site.start())
    until(lambda: "invoice second" in site.ledger(), 30)
    done = ended(kill_and_replace(site, user), run_id)

    assert path_of(done) == ["first:ok", "read:ok", "second:error", "tell:ok"]
    assert "its outcome is unknown" in done["steps"][2]["error"]
    read = f"look_up it {run_id}-1-0"
    assert site.ledger() == ["invoice first", read, read, "invoice second", "invoice it"]


def test_an_approval_an_agent_and_a_prompt_each_outlive_their_replica(site, model):
    user = site.user(site.start())
    name = add(site, """
        steps:
          - {name: act, agent: default, task: Bill, approval: true}
          - {name: sum, prompt: Sum up}
    """)  # fmt: skip
    acting = Pause()
    model.on(
        "Bill", call(("send_invoice", {"customer": "acme"})), after(acting, say("Lost.")), say("Billed.")
    )
    summing = model.hold("Sum up", say("All done."))
    run_id = start(user, name)
    request = asked(user, run_id)
    until(lambda: look(user, run_id)["status"] == "waiting")
    user = kill_and_replace(site, user)
    answer(user, request, "approve")
    for pause in (acting, summing):
        pause.reached()
        user = kill_and_replace(site, user)
        pause.release()

    done = ended(user, run_id)
    assert [step["result"] for step in done["steps"]] == ["Billed.", "All done."]
    assert site.ledger() == ["invoice acme"]
