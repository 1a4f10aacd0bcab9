import pytest

from tests.standins.openai_server import call
from tests.support.mcp_client import call_tool, list_tools

EACH_EFFECT = (
    ("produce", {"schema": "read"}),
    ("memory_store", {"text": "local"}),
    ("send_invoice", {"customer": "x"}),
)


def test_readonly_refuses_all_but_reading_with_a_reason(deploy, redis, model):
    site = deploy({"autonomy.level": "readonly", "autonomy.auto_approve": ["send_invoice"]})
    user = site.user(site.start())
    model.on("act", call(*EACH_EFFECT))
    user.ask("act")

    results = model.tool_results("act")
    assert ["was refused" in result for result in results] == [False, True, True]
    assert "readonly" in results[-1]
    assert "readonly" in call_tool(user, "send_invoice", customer="x").content[0].text
    assert site.ledger() == []
    assert len(redis.client.keys("*:job:*")) == 1, "a refused call is not stored"


def test_a_member_is_neither_offered_nor_allowed_other_skills(shared, user, model):
    member = shared.user(user.replica, "member")
    model.on("sneak", call(("send_invoice", {"customer": member.name})))
    member.ask("sneak")

    own = ["memory_store", "memory_recall", "memory_forget", "session_search"]
    own += ["cron_create", "cron_list", "cron_update", "cron_delete", "notify", "local_time"]
    assert [tool["function"]["name"] for tool in model.requests("sneak")[0]["tools"]] == own
    assert set(list_tools(member)) == {"agent_chat", "turn_wait", *own}
    assert "no skill called" in model.tool_results("sneak")[0]
    assert call_tool(member, "send_invoice", customer=member.name).is_error
    assert f"invoice {member.name}" not in shared.ledger()


def test_the_role_is_read_when_the_turn_runs(shared, user, model):
    pause = model.hold("ahead")
    model.on("queued as an owner", call(("produce", {"schema": "ran"})))
    user.send("ahead")
    turn = user.send("queued as an owner")
    shared.user(user.replica, "member", user.name)
    pause.release()
    user.ended(turn)
    assert "no skill called" in model.tool_results("queued as an owner")[0]


@pytest.mark.slow
def test_granted_skills_have_an_hourly_limit_and_a_deadline(deploy, model):
    granted = ["send_invoice", "hang_in_a_thread", "misbehave"]
    site = deploy(
        {"roles.member.skills": granted, "autonomy.max_actions_per_hour": 2, "skills.timeout_secs": 0.5}
    )
    member = site.user(site.start(), "member")
    invoices = [call(("send_invoice", {"customer": "x", "after": after})) for after in ("", "never", "")]
    model.on("act", *invoices, call(("hang_in_a_thread", {}), ("misbehave", {"how": "resist"})))
    member.ask("act")

    sent, slow, over, hung, stubborn = model.tool_results("act")
    assert sent == "Invoiced x 100."
    assert "timed out after 0.5 seconds. Its outcome is unknown" in slow
    assert "limit of 2 external actions" in over
    assert "timed out" in hung
    assert "timed out" in stubborn
    assert member.replica.stop() == 0
