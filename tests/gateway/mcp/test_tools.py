import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.standins.openai_server import Pause, after, call, fail, say
from tests.support.mcp_client import call_tool, list_tools, rpc, with_client
from tests.support.waiting import until

ACCEPT = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_official_client_lists_and_calls_skills(user, elsewhere, mode):
    tools = list_tools(user, mode)
    assert {"agent_chat", "memory_store", "memory_recall", "send_invoice"} <= set(tools)
    assert tools["memory_recall"].annotations.read_only_hint

    stored = call_tool(user, "memory_store", mode, text="The gate code is 9090").structured_content
    [found] = call_tool(elsewhere, "memory_recall", mode, query="gate").structured_content["results"]
    assert (found["id"], found["text"], found["score"] > 0) == (stored["id"], "The gate code is 9090", True)
    assert (
        call_tool(user, "send_invoice", mode, customer="acme", cents=5).content[0].text == "Invoiced acme 5."
    )


def test_agent_chat_shares_its_sessions_with_the_webhook(user, model):
    user.ask("by webhook", session="work")
    answer = call_tool(user, "agent_chat", message="by MCP", session="work").structured_content
    assert answer["response"] == user.turn(answer["id"])["response"] == "echo: by MCP"
    assert model.history("by MCP") == ["by webhook", "echo: by webhook"]


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("agent_chat", {}, "message: Field required"),
        ("agent_chat", {"message": " "}, "empty"),
        ("agent_chat", {"message": "x" * 70_000}, "65536"),
        ("agent_chat", {"message": "fails"}, "API key"),
        ("agent_chat", {"message": "x", "wait_secs": 301}, "wait_secs"),
        ("turn_wait", {}, "either id or session"),
        ("turn_wait", {"id": ""}, "no turn with that id"),
        ("turn_wait", {"session": "unused"}, "no recent turn"),
        ("memory_recall", {"query": "x", "limit": 0}, "limit"),
        ("send_invoice", {}, "customer: Field required"),
        ("misbehave", {"how": "explain"}, "The customer is unknown."),
        ("missing", {}, "no skill called missing"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_failures_are_tool_errors(user, model, name, arguments, cause):
    model.on("fails", fail(401))
    result = call_tool(user, name, **arguments)
    assert result.is_error
    assert cause in result.content[0].text


@pytest.mark.parametrize(
    "body",
    [
        b"{broken",
        b"[]",
        b"[" * 100_000,
        b'{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"x":[%s0]}}' % (b"0," * 10_000),
        b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"\\ud800"}}',
        b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":7}}',
        b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"x","arguments":{"a":%s}}}'
        % (b"[" * 900 + b"]" * 900),
    ],
    ids=lambda body: repr(body[-20:]),
)
def test_a_malformed_request_gets_a_json_rpc_error(user, body):
    reply = user.request("POST", "/mcp", ACCEPT, content=body)
    assert reply.status_code in (200, 400)
    assert reply.json()["error"]["code"] in (-32700, -32600, -32602)


@pytest.mark.slow
def test_an_external_call_survives_its_callers_leaving_and_is_not_repeated_after_a_crash(deploy):
    site = deploy({"lanes.lease_secs": 0.5})
    first, second = site.start_several(2)
    user = site.user(first)
    list_tools(user)
    params = {"name": "send_invoice", "arguments": {"customer": "acme", "after": "never"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    with pytest.raises(httpx2.ReadTimeout):
        user.request("POST", "/mcp", ACCEPT, json=request, timeout=0.5)
    until(site.ledger)
    assert first.metric("turns_in_flight") == 1
    first.kill()

    [ended] = until(lambda: second.log("turn_ended"))
    assert "outcome is unknown" in user.on(second).turn(ended["turn_id"])["response"]
    assert site.ledger() == ["invoice acme"]


@pytest.mark.parametrize("revision", ["2025-03-26", "2025-06-18", "2025-11-25"])
def test_a_client_initialises_on_one_replica_and_calls_on_another(user, elsewhere, revision):
    client = {"name": "test", "version": "1"}
    hello = rpc(user, "initialize", revision, protocolVersion=revision, clientInfo=client, capabilities={})
    assert hello["result"]["protocolVersion"] == revision
    called = rpc(elsewhere, "tools/call", revision, name="look_up", arguments={"what": "it"})
    assert called["result"]["content"] == [{"type": "text", "text": '{"found":"it"}'}]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_agent_chat_reports_its_progress(user, model, mode):
    model.on("dig", call(("look_up", {"what": "private"})))
    notices = []

    async def note(progress, total, message):
        notices.append((progress, message))

    result = with_client(
        user, lambda client: client.call_tool("agent_chat", {"message": "dig"}, progress_callback=note), mode
    )
    numbers, messages = zip(*notices, strict=True)
    assert numbers == tuple(range(1, len(notices) + 1))
    assert [message for message in messages if "in all" not in message and message != "Working."] == [
        f"Working on turn {result.structured_content['id']}.",
        "Calling look_up.",
        "Going on after look_up.",
    ]


def test_a_long_turn_gives_an_id_to_wait_on_which_is_of_no_use_to_others(shared, user, elsewhere, model):
    model.on("slow", after(pause := Pause(), say("at last")))
    going = call_tool(user, "agent_chat", message="slow", wait_secs=0).structured_content
    pause.reached()
    assert (going["status"], "response" in going) == ("running", False)
    assert call_tool(elsewhere, "turn_wait", id=going["id"], wait_secs=0.05).structured_content == going
    stranger = shared.user(user.replica, scopes=["mcp", "admin"])
    assert "no turn with that id" in call_tool(stranger, "turn_wait", id=going["id"]).content[0].text
    pause.release()
    done = call_tool(elsewhere, "turn_wait", id=going["id"]).structured_content
    assert done == {"response": "at last", "id": going["id"]}


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_turn_outlives_its_callers_leaving_and_is_found_by_its_session(user, elsewhere, model, mode):
    model.on("leave", after(pause := Pause(), say("kept")))

    async def ignore(*notice):
        pass

    async def leave(client):
        arguments = {"message": "leave", "session": "away"}
        calling = asyncio.ensure_future(client.call_tool("agent_chat", arguments, progress_callback=ignore))
        await asyncio.to_thread(pause.reached)
        calling.cancel()

    with_client(user, leave, mode)
    assert (
        call_tool(elsewhere, "turn_wait", session="away", wait_secs=0).structured_content["status"]
        == "running"
    )
    pause.release()
    for _ in range(2):
        found = call_tool(elsewhere, "turn_wait", session="away").structured_content
        assert (found["message"], found["response"]) == ("leave", "kept")


def test_only_the_first_revision_takes_a_batch(user):
    def send(batch, **headers):
        return user.request("POST", "/mcp", ACCEPT | headers, json=batch)

    notice = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    look = ping | {
        "id": 2,
        "method": "tools/call",
        "params": {"name": "look_up", "arguments": {"what": "it"}},
    }
    pong, found, refused = send([ping, notice, look, 7]).json()
    assert (pong["id"], found["id"], found["result"]["structuredContent"]) == (1, 2, {"found": "it"})
    assert "error" in refused
    assert send([ping], Accept="text/html").status_code == 406
    assert send([ping], **{"Content-Type": "text/plain"}).status_code == 400
    assert send([notice]).status_code == 202
    assert "1 to 20" in send([ping] * 21).json()["error"]["message"]
    assert send([ping], **{"MCP-Protocol-Version": "2025-06-18"}).json()["error"]["code"] == -32600


def test_a_revoked_token_runs_no_more_of_its_batch(shared, user):
    calls = [("look_up", {"what": user.name, "after": "never"}), ("send_invoice", {"customer": user.name})]
    batch = [
        {
            "jsonrpc": "2.0",
            "id": name,
            "method": "tools/call",
            "params": {"name": name, "arguments": arguments},
        }
        for name, arguments in calls
    ]
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(user.request, "POST", "/mcp", ACCEPT, json=batch)
        until(lambda: any(user.name in line for line in shared.ledger()))
        shared.cli("token", "revoke", user.token_id)
        interrupted, refused = sending.result().json()
    assert (interrupted["result"]["isError"], refused["id"]) == (True, "send_invoice")
    assert "did not run" in refused["error"]["message"]
    assert f"invoice {user.name}" not in shared.ledger()


def test_a_client_that_is_set_up_wrongly_is_told_how(user):
    assert "/mcp, by" in user.request("POST", "/mcp/").json()["error"]
    unfilled = user.request("POST", "/mcp", {"Authorization": "Bearer ${env:LANEWAY_TOKEN}"})
    assert (unfilled.status_code, "not filled in" in unfilled.json()["error"]) == (401, True)
