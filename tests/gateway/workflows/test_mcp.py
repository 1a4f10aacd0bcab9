import asyncio
import json

from mcp import types
from mcp.server.subscriptions import ResourcesListChanged, ResourceUpdated, ToolsListChanged

from tests.gateway.workflows.support import (
    decide,
    fresh,
    looking,
    run_once,
    runs_of,
    shelve,
    start,
    times_done,
)
from tests.support.mcp_client import call_tool, list_tools, rpc, with_client
from tests.support.waiting import until


def result_of(user, name, **arguments):
    return rpc(user, "tools/call", name=name, arguments=arguments)["result"]


def test_a_workflow_is_a_tool_and_its_run_a_resource_of_the_callers_alone(owner, member):
    tools = list_tools(member)
    assert [name for name in tools if "workflow" in name] == ["workflow_bill", "workflow_find"]
    tool = tools["workflow_find"]
    assert (tool.input_schema["required"], tool.annotations.read_only_hint) == (["what"], False)
    assert tool.input_schema["properties"]["pages"] == {"type": "array", "items": {}}

    run = call_tool(member, "workflow_find", mode="legacy", what="keys").structured_content
    assert run["response"] == run["output"] == "Found 1 of keys."
    read = rpc(member, "resources/read", uri=run["resource"])["result"]["contents"][0]["text"]
    assert (json.loads(read)["trigger"], json.loads(read)["steps"][0]["result"]) == ("mcp", {"found": "keys"})
    assert [each["uri"] for each in rpc(member, "resources/list")["result"]["resources"]] == [run["resource"]]
    assert "error" in rpc(owner, "resources/read", uri=run["resource"])
    assert result_of(owner, "turn_wait", id=run["id"])["isError"]


def test_refusals_and_failures_are_tool_errors_that_name_the_cause(owner, member):
    for user, name, cause in [
        (member, "workflow_find", "'what' is a required"),
        (member, "workflow_owners-only", "no skill called"),
        (owner, "workflow_absent", "no skill called"),
        (owner, "workflow_broken", "The customer is unknown. Its steps are in laneway://runs/"),
    ]:
        result = result_of(user, name)
        assert (result["isError"], cause in result["content"][0]["text"]) == (True, True), result


def test_a_plugin_keeps_its_name_and_the_workflow_its_other_doors(owner):
    assert result_of(owner, "workflow_taken")["structuredContent"] == {"result": "plugin"}
    assert start(owner, "taken", wait_secs=20).json()["output"] == {"found": "taken"}


def test_tools_come_and_go_on_every_replica_and_clients_are_told(site, owner):
    name = fresh()

    async def work(client):
        async with client.listen(tools_list_changed=True) as events, asyncio.timeout(20):
            for change, is_there in (({}, True), ({"remove": [name]}, False)):
                await asyncio.to_thread(shelve, site, *[looking(name)] * is_there, **change)
                assert await anext(events) == ToolsListChanged()
                assert (
                    f"workflow_{name}" in {tool.name for tool in (await client.list_tools()).tools}
                ) == is_there

    for replica in site.replicas:
        with_client(owner.on(replica), work)


def test_a_run_that_awaits_an_owner_is_followed_by_subscription_and_collected_by_turn_wait(
    site, owner, member
):
    customer = fresh()
    run = result_of(member, "workflow_bill", customer=customer)["structuredContent"]
    assert (run["status"], times_done(site, customer)) == ("waiting", 0)

    async def work(client):
        wanted = {"resources_list_changed": True, "resource_subscriptions": [run["resource"]]}
        async with client.listen(**wanted) as events, asyncio.timeout(20):
            await asyncio.to_thread(decide, owner, run["approvals"][0])
            assert await anext(events) == ResourceUpdated(run["resource"])
            await asyncio.to_thread(start, member, "find", what="more")
            while await anext(events) != ResourcesListChanged():
                pass
        return await client.call_tool("turn_wait", {"id": run["id"]})

    ended = with_client(member.on(site.replicas[0]), work).structured_content
    assert (ended["response"], times_done(site, customer)) == (f"Invoiced {customer} 100.", 1)


def test_a_client_that_can_ask_its_user_is_asked_for_each_approval(site, owner):
    customer, questions = fresh(), []

    async def accept(context, params):
        questions.append(params.message)
        return types.ElicitResult(action="accept", content={})

    async def work(client):
        billed = await client.call_tool("workflow_bill", {"customer": customer})
        return billed, await client.call_tool("workflow_guarded", {})

    billed, guarded = with_client(owner, work, elicitation_callback=accept)
    assert billed.structured_content["response"] == f"Invoiced {customer} 100."
    assert guarded.structured_content["output"] == {"found": "guarded"}
    assert (customer in questions[0], questions[1][:32]) == (True, "May Laneway run workflow_guarded")
    assert len(runs_of(owner)) == 2


def test_always_ask_holds_a_run_back_until_an_owner_agrees(owner):
    asked = result_of(owner, "workflow_guarded")["structuredContent"]
    assert (asked["status"], "resource" in asked, runs_of(owner)) == ("waiting", False, [])
    decide(owner, asked["approvals"][0])
    ended = result_of(owner, "turn_wait", id=asked["id"])["structuredContent"]
    assert run_once(owner, ended["id"])["output"] == ended["output"] == {"found": "guarded"}


def test_a_field_whose_name_a_models_api_would_refuse_is_offered_under_a_plain_one(site, owner):
    name, fields = fresh(), {"Straße": {"type": "string"}, "post code": {"type": "integer"}}
    schema = {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}
    shelve(site, looking(name) | {"input": schema, "output": "{{ input }}"})
    offered = until(lambda: list_tools(owner).get(f"workflow_{name}")).input_schema
    assert [*offered["properties"]] == offered["required"] == ["Stra_e", "post_code"]
    run = result_of(owner, f"workflow_{name}", Stra_e="High", post_code=7)["structuredContent"]
    assert run["output"] == {"Straße": "High", "post code": 7}
    shelve(site, remove=[name])
