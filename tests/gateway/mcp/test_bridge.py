import asyncio
import json
import os
import queue
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import pytest
from mcp import Client, StdioServerParameters
from mcp.shared.subscriptions import ResourcesListChanged

from tests.standins.openai_server import Pause, after, say
from tests.standins.platform_server import BAD_GATEWAY_PAGE
from tests.support.balancer import Balancer
from tests.support.deployment import LANEWAY, clean_environment
from tests.support.waiting import free_port, until

MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
UNKNOWN_TOKEN = "lw_" + "x" * 43
MIB = 1024 * 1024
ROUTED_PLUGIN = '''
from typing import Annotated, Any
from pydantic import Field
from agent_core import skill

def header(name):
    return Field(json_schema_extra={"x-mcp-header": name})

ZONE = {"properties": {"zone": {"type": "string", "x-mcp-header": "Zone"}}}

@skill(effect="read")
def routed(
    region: Annotated[str, header("REGION")],
    shard: Annotated[int, header("Shard")] = 0,
    dry: Annotated[bool, header("Dry")] = True,
    place: Annotated[dict[str, Any], Field(json_schema_extra=ZONE)] = {},
) -> str:
    """Take arguments that a proxy routes by."""
    return region
'''


def laptop(**variables):
    """A machine with no home, and so no config or Redis."""
    return clean_environment(LANEWAY_HOME="/nonexistent/laneway") | variables


def request(request_id, method, modern=True, **params):
    params |= {"_meta": MODERN | params.get("_meta", {})} if modern else {}
    return {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}


def text_of(answer):
    return answer["result"]["content"][0]["text"]


class Bridge:
    """A real `laneway mcp stdio`. Whatever it prints must be JSON, and be read by the test."""

    def __init__(self, url, token, *arguments):
        self.process = subprocess.Popen(
            [LANEWAY, "mcp", "stdio", "--url", url, *arguments],
            env=laptop(LANEWAY_TOKEN=token),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Never read while it runs, as with some clients.
            stderr=subprocess.PIPE,
        )
        self._token = token
        self._ids = count(1000)
        self._lines = queue.SimpleQueue()
        self._reader = threading.Thread(target=lambda: [*map(self._lines.put, self.process.stdout)])
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        with self.process:
            try:
                self.process.stdin.close()
                status = self.process.wait(20)
            finally:
                self.process.kill()
                self._reader.join()
            log = self.process.stderr.read().decode()
        if kind is None:
            assert (status, self._lines.empty()) == (0, True), log
            assert "Traceback" not in log
            assert self._token not in log

    def write(self, message):
        self.process.stdin.write(
            (message if isinstance(message, bytes) else json.dumps(message).encode()) + b"\n"
        )
        self.process.stdin.flush()

    def read(self):
        return json.loads(self._lines.get(timeout=20))

    def send(self, method, modern=True, **params):
        self.write(request(request_id := next(self._ids), method, modern, **params))
        return request_id

    def ask(self, method, modern=True, **params):
        request_id = self.send(method, modern, **params)
        answer = self.read()
        assert answer["id"] == request_id
        return answer

    def call(self, name, /, modern=True, **arguments):
        return self.ask("tools/call", modern, name=name, arguments=arguments)

    def initialize(self, version):
        hello = {
            "protocolVersion": version,
            "capabilities": {},
            "clientInfo": {"name": "test", "version": "1"},
        }
        return self.send("initialize", False, **hello)

    def cancel(self, request_id):
        self.write(
            {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": request_id}}
        )


class BrokenProxy(ThreadingHTTPServer):
    """Answers each POST with the bytes in `reply`. With `hold`, it then waits for the caller to hang up."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _ProxyHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer(b"")
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, reply, hold=False):
        self.reply, self.hold, self.requests, self.hang_ups = reply, hold, [], []


class _ProxyHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        hang_ups, reply, hold = self.server.hang_ups, self.server.reply, self.server.hold
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((message, self.headers))
        with suppress(ConnectionError):
            self.wfile.write(reply)
            if hold:
                self.rfile.read()
        hang_ups.append(message.get("id"))


def http(status, body=b"", *headers, kind="text/html"):
    return "\r\n".join([f"HTTP/1.1 {status} X", f"Content-Type: {kind}", *headers, "", ""]).encode() + body


def events(body):
    return http(200, body, kind="text/event-stream")


@pytest.fixture(scope="module")
def balancer(shared):
    with Balancer(shared.replicas) as balancer:
        yield balancer


@pytest.fixture(scope="module")
def bridge(shared, balancer):
    with Bridge(balancer.url, shared.user(shared.replicas[0], scopes=["mcp"]).token) as bridge:
        yield bridge


@pytest.fixture(scope="module")
def proxy():
    with BrokenProxy() as proxy:
        yield proxy


@pytest.fixture(scope="module")
def proxied(proxy):
    with Bridge(proxy.url, UNKNOWN_TOKEN) as bridge:
        yield bridge


def with_sdk_client(url, token, mode, work):
    command = StdioServerParameters(
        command=str(LANEWAY), args=["mcp", "stdio", "--url", url], env=laptop(LANEWAY_TOKEN=token)
    )

    async def run():
        async with asyncio.timeout(60), Client(command, mode=mode) as client:
            return await work(client)

    return asyncio.run(run())


@pytest.mark.slow
@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_official_client_calls_tools_on_two_replicas(shared, balancer, user, mode, version):
    async def work(client):
        assert client.protocol_version == version
        assert "agent_chat" in {tool.name for tool in (await client.list_tools()).tools}
        balancer.served.clear()
        await client.call_tool("memory_store", {"text": "The gate code is 9090 🔑"})
        [found] = (await client.call_tool("memory_recall", {"query": "gate"})).structured_content["results"]
        assert found["text"] == "The gate code is 9090 🔑"
        assert set(balancer.served) == set(shared.replicas)
        return await client.call_tool("agent_chat", {"message": "over stdio"})

    assert (
        with_sdk_client(balancer.url, user.token, mode, work).structured_content["response"]
        == "echo: over stdio"
    )


@pytest.mark.parametrize("modern", [False, True], ids=["old", "new"])
def test_progress_arrives_while_the_turn_is_still_going(bridge, model, modern):
    model.on("take your time", after(pause := Pause(), say("at last")))
    chat = {"name": "agent_chat", "arguments": {"message": "take your time"}, "_meta": {"progressToken": "p"}}
    request_id = bridge.send("tools/call", modern, **chat)
    reply = bridge.read()
    assert (reply["method"], reply["params"]["progressToken"]) == ("notifications/progress", "p")
    pause.reached()
    pause.release()
    while "method" in reply:
        reply = bridge.read()
    assert (reply["id"], reply["result"]["structuredContent"]["response"]) == (request_id, "at last")


@pytest.mark.slow
def test_the_official_client_hears_of_a_change_made_on_the_other_replica(balancer, user):
    async def work(client):
        await client.list_tools()
        async with client.listen(resources_list_changed=True) as notices:
            await client.call_tool("memory_store", {"text": "Something new"})
            assert balancer.served[-1] is not balancer.served[-2]
            return await anext(notices)

    assert with_sdk_client(balancer.url, user.token, "auto", work) == ResourcesListChanged()


@pytest.mark.parametrize("version", ["2025-03-26", "2025-06-18", "2025-11-25"])
def test_each_older_revision_calls_a_tool(bridge, version):
    bridge.initialize(version)
    assert bridge.read()["result"]["protocolVersion"] == version
    bridge.write({"jsonrpc": "2.0", "method": "notifications/initialized"})
    assert text_of(bridge.call("produce", modern=False, schema="one\\ntwo \\u2028")) == "one\ntwo \u2028"


def test_a_request_right_behind_the_handshake_carries_the_agreed_revision(proxy, proxied):
    proxy.answer(http(200, b'{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-06-18"}}'))
    proxied.initialize("2025-11-25")
    proxied.send("ping", False)
    assert all("result" in proxied.read() for _ in range(2))
    assert [headers["MCP-Protocol-Version"] for _, headers in proxy.requests] == [None, "2025-06-18"]


def test_a_batch_gets_a_list_of_answers(bridge):
    notice = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    bridge.write([request(1, "ping", False), notice, 7, request("1", "tools/list", False)])
    answers = [(answer["id"], "result" in answer) for answer in bridge.read()]
    assert answers == [(1, True), (None, False), ("1", True)]


@pytest.mark.parametrize("name", ["größe", " padded ", "a\r\nX-Injected: 1", "=?base64?bGl0?="], ids=repr)
def test_a_name_that_no_header_can_hold_reaches_the_gateway(bridge, name):
    # The gateway looks for the tool only if the header matches the body.
    assert "no skill called" in json.dumps(bridge.call(name))


def test_the_gateways_own_protocol_errors_pass_unchanged(bridge):
    assert bridge.ask("no/such")["error"]["code"] == -32601
    future = bridge.ask("tools/list", _meta={"io.modelcontextprotocol/protocolVersion": "2099-01-01"})
    assert "2026-07-28" in future["error"]["data"]["supported"]
    # The gateway refuses this before it has read the id.
    assert bridge.call("produce", modern=False, schema="\ud800")["error"]["code"] == -32700


def test_a_slow_call_holds_up_no_other_and_is_not_answered_once_cancelled(shared, bridge):
    held = {"name": "look_up", "arguments": {"what": "by-bridge", "after": "bridge-release"}}
    cancelled, kept = bridge.send("tools/call", **held), bridge.send("tools/call", **held)
    until(lambda: sum("by-bridge" in line for line in shared.ledger()) == 2)
    bridge.cancel(cancelled)
    assert text_of(bridge.call("produce", schema="meanwhile")) == "meanwhile"
    shared.signal("bridge-release")
    assert bridge.read()["id"] == kept


@pytest.mark.parametrize(
    ("line", "request_id", "number"),
    [
        (b"{broken", None, -32700),
        (b"\xff\xfe\x00", None, -32700),
        (b'{"jsonrpc":"2.0","id":4,"params":' + b"[" * 100_000, 4, -32700),
        (b'[{"jsonrpc":"2.0","id":4,"method":"ping","params":%s}]' % (b"[" * 900 + b"]" * 900), None, -32700),
        (b"[]", None, -32600),
        (b'{"id":5,"method":"ping"}', 5, -32600),
        (b'{"jsonrpc":"2.0","id":{},"method":"ping"}', None, -32600),
        (
            b'{"jsonrpc":"2.0","id":"a","method":"x","params":{"id":0,"a":"%s"}}' % (b"x" * 5 * MIB),
            "a",
            -32600,
        ),
        (b'{"method":"x","params":{"a":"%s","id":0},"jsonrpc":"2.0","id":6}' % (b"x" * 9 * MIB), 6, -32600),
    ],
    ids=[
        "not JSON",
        "binary",
        "deep",
        "deep batch",
        "empty batch",
        "no version",
        "bad id",
        "long, id first",
        "long, id last",
    ],
)
def test_a_bad_line_gets_an_error_and_the_next_is_served(bridge, line, request_id, number):
    bridge.write(line)
    answer = bridge.read()
    assert (answer["id"], answer["error"]["code"]) == (request_id, number)
    bridge.write(b"\r\n\xef\xbb\xbf" + json.dumps(request(2**70, "ping", False)).encode() + b"\r")
    assert bridge.read()["id"] == 2**70


def test_a_large_message_passes_whole(bridge):
    padding = {"example.com/padding": "x" * 3 * MIB}
    assert (
        text_of(bridge.ask("tools/call", _meta=padding, name="produce", arguments={"schema": "end"})) == "end"
    )


@pytest.mark.parametrize(
    ("reply", "code", "cause"),
    [
        (http(502, BAD_GATEWAY_PAGE), "not_mcp", "502 Bad Gateway, and not in MCP. A proxy may have lost"),
        (http(413, b"<html>nginx</html>"), "not_mcp", "413"),
        (http(503, b"", "Retry-After: 7"), "not_mcp", "Try again in 7 seconds."),
        (http(200, b"<html>Sign in to the Wi-Fi</html>"), "not_mcp", "Check the address"),
        (http(200, b'{"ok": true}', kind="application/json"), "not_mcp", "200 OK"),
        (http(202), "not_mcp", "202 Accepted"),
        (http(307, b"", "Location: /login?state=secret"), "redirected", "redirects to /login, and"),
        (b"", "disconnected", "may have run"),
        (b"SSH-2.0-OpenSSH\r\n\r\n", "disconnected", "may have run"),
        (http(200, b'{"jsonrpc"', "Content-Length: 99"), "disconnected", "may have run"),
        (events(b': ping\n\ndata: {"jsonrpc":"2.0","id":1,"res'), "disconnected", "may have run"),
        (events(b"data: " + b"x" * 33 * MIB), "too_large", "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_a_proxy_does_wrong_is_an_error_for_that_request_alone(proxy, proxied, reply, code, cause):
    proxy.answer(reply)
    error = proxied.call("send_invoice", modern=False, customer="acme")["error"]
    assert error["data"]["code"] == code
    assert cause in error["message"]
    assert len(proxy.requests) == 1


def test_a_call_is_not_sent_if_its_tool_cannot_be_looked_up(proxy, proxied):
    proxy.answer(http(502, BAD_GATEWAY_PAGE))
    assert "was not sent" in proxied.call("send_invoice", customer="acme")["error"]["message"]
    assert [message["method"] for message, _ in proxy.requests] == ["tools/list"]


def test_a_stream_flows_while_it_is_open_and_cancelling_hangs_up(proxy, proxied):
    notice = b'data: {"jsonrpc":"2.0",\r\ndata: "method":"notifications/progress"}\r\n\r\n'
    proxy.answer(events(b": ping\r\n\r\nid: 1\r\ndata:\r\n\r\ndata: noise\r\n\r\n" + notice), hold=True)
    request_id = proxied.send("tools/call", name="slow")
    assert proxied.read() == {"jsonrpc": "2.0", "method": "notifications/progress"}
    proxied.cancel(request_id)
    assert until(lambda: proxy.hang_ups) == [request_id]


def test_open_requests_are_capped_and_cancelling_makes_room(proxy, proxied):
    proxy.answer(b"", hold=True)
    held = [proxied.send("ping", False) for _ in range(128)]
    assert proxied.ask("ping", False)["error"]["data"]["code"] == "too_many_open_calls"
    proxied.write(request(held[0], "ping", False))
    assert "still open" in proxied.read()["error"]["message"]
    until(lambda: len(proxy.requests) == 128)
    proxy.answer(http(200, b'{"jsonrpc":"2.0","id":0,"result":{}}'))
    for request_id in held:
        proxied.cancel(request_id)
    assert proxied.ask("ping", False)["result"] == {}


def test_a_log_that_nobody_reads_stops_nothing(proxy, proxied):
    proxy.answer(http(307, b"", "Location: /" + "x" * 500))
    for _ in range(150):
        assert "error" in proxied.ask("ping", False)


@pytest.mark.slow
def test_silence_ends_a_request(proxy):
    with Bridge(proxy.url, UNKNOWN_TOKEN, "--timeout", "0.2") as bridge:
        for reply in (b"", events(b": ping\n\n")):
            proxy.answer(reply, hold=True)
            assert "said nothing for 0.2 seconds" in bridge.ask("tools/list")["error"]["message"]


@pytest.mark.slow
def test_the_end_of_input_closes_subscriptions_and_gives_up_on_a_call_that_goes_on(proxy):
    proxy.answer(events(b""), hold=True)
    with Bridge(proxy.url, UNKNOWN_TOKEN) as bridge:
        call, listen = bridge.send("tools/call", name="slow"), bridge.send("subscriptions/listen")
        until(lambda: len(proxy.requests) == 2)
        bridge.process.stdin.close()
        answer = bridge.read()
        assert (answer["id"], answer["error"]["data"]["code"]) == (call, "input_ended")
    assert until(lambda: proxy.hang_ups[1:] and proxy.hang_ups) == [listen, call]


@pytest.mark.slow
def test_it_ends_quietly_when_nobody_takes_its_output(proxy):
    command, pipe = [LANEWAY, "mcp", "stdio", "--url", proxy.url], subprocess.PIPE
    environment = laptop(LANEWAY_TOKEN=UNKNOWN_TOKEN)
    with subprocess.Popen(
        command, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0
    ) as process:
        process.stdout.close()
        process.stdin.write(b"{broken\n")
        assert (process.wait(20), process.stderr.read()) == (0, b"")


@pytest.mark.slow
def test_it_outlives_refusals_and_restarts_and_follows_a_changed_schema(deploy):
    port = str(free_port())
    site = deploy({"gateway.unauthorized_rate_limit_per_minute": 1})
    plugin = site.home / "plugins" / "routed.py"
    plugin.write_text(ROUTED_PLUGIN)
    created = site.cli("token", "create", "owner", "--scope", "mcp")
    with Bridge(f"http://127.0.0.1:{port}/mcp/", created["token"]) as bridge:
        down = bridge.ask("tools/list")["error"]["message"]
        assert down.endswith(f":{port}/mcp: Connection refused. The request was not sent.")

        replica = site.start("--port", port)
        for region in ("eu", " 世界\n", "=?base64?ZXU=?="):
            answer = bridge.call("routed", region=region, shard=-7, dry=False, place={"zone": "b"})
            assert text_of(answer) == region

        held = bridge.send("tools/call", False, name="look_up", arguments={"what": "x", "after": "never"})
        until(site.ledger)
        replica.kill()
        lost = bridge.read()
        assert (lost["id"], lost["error"]["data"]["code"]) == (held, "disconnected")
        plugin.write_text(ROUTED_PLUGIN.replace("REGION", "Area"))
        site.start("--port", port)
        assert bridge.call("routed", region="eu")["error"]["code"] == -32020
        assert text_of(bridge.call("routed", region="eu")) == "eu"
        assert len(site.ledger()) == 1

        site.cli("token", "revoke", created["id"])
        assert "401 Unauthorized: The token is unknown" in bridge.ask("tools/list")["error"]["message"]
        flooded = bridge.ask("tools/list")["error"]["data"]
        assert (flooded["status"], flooded["retry_after"] > 0) == (429, True)
        site.redis.kill()
        assert bridge.ask("tools/list")["error"]["data"]["status"] == 503


@pytest.mark.slow
def test_piped_requests_are_answered_at_the_configs_address_without_loading_the_sdk(shared, tmp_path):
    replica = shared.replicas[0]
    (tmp_path / "config.toml").write_text(f'[gateway]\nhost = "0.0.0.0"\nport = {replica.port}\n')
    (tmp_path / "token").write_text(f"\ufeff{shared.user(replica, scopes=['chat']).token}\r\n")
    (tmp_path / "requests").write_text(json.dumps(request(1, "tools/list")))
    with (tmp_path / "requests").open() as requests:
        ended = subprocess.run(
            [LANEWAY, "mcp", "stdio", "--token-file", "~/token"],
            env=laptop(LANEWAY_HOME=str(tmp_path), HOME=str(tmp_path), PYTHONPROFILEIMPORTTIME="1"),
            stdin=requests,
            capture_output=True,
            text=True,
            timeout=60,
        )
    assert ended.returncode == 0
    assert "403 Forbidden: This token lacks the scope `mcp`." in json.loads(ended.stdout)["error"]["message"]
    assert {line.split()[-1] for line in ended.stderr.splitlines()} & {"aiohttp", "mcp", "starlette"} == {
        "aiohttp"
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("url", "saved", "cause"),
    [
        ("http://127.0.0.1:1", None, "No such file"),
        ("http://127.0.0.1:1", "sk-another-secret", "holds no token"),
        ("http://127.0.0.1:1", f"{UNKNOWN_TOKEN}\n{UNKNOWN_TOKEN}y", "several tokens"),
        ("http://127.0.0.1:1", " " * 5000, "limit"),
        ("127.0.0.1:1", UNKNOWN_TOKEN, "should look like https://"),
        ("http://me:secret@127.0.0.1:1", UNKNOWN_TOKEN, "no user, password or query"),
        ("http://127.0.0.1:1/mcp?token=secret", UNKNOWN_TOKEN, "no user, password or query"),
    ],
    ids=["no file", "wrong file", "two tokens", "large file", "no scheme", "password", "query"],
)
def test_a_mistake_at_the_start_gets_its_cause_and_shows_no_secret(shared, tmp_path, url, saved, cause):
    if saved:
        (tmp_path / "token").write_text(saved)
    ended = shared.run("mcp", "stdio", "--url", url, "--token-file", tmp_path / "token")
    assert (ended.returncode, ended.stdout) == (1, "")
    assert cause in ended.stderr
    assert "secret" not in ended.stderr.replace(str(tmp_path), "")


@pytest.mark.slow
def test_streams_that_do_not_block_are_waited_for(user):
    (its_input, requests), (answers, its_output) = os.pipe(), os.pipe()
    for descriptor in (its_input, its_output):
        os.set_blocking(descriptor, False)
    command = [LANEWAY, "mcp", "stdio", "--url", user.replica.url]
    with (
        subprocess.Popen(command, env=laptop(LANEWAY_TOKEN=user.token), stdin=its_input, stdout=its_output),
        os.fdopen(requests, "w") as writing,
        os.fdopen(answers) as reading,
    ):
        os.close(its_input)
        os.close(its_output)
        # The answer repeats the id, and the second is more than a pipe holds.
        for request_id in ("short", "long" * 100_000):
            print(json.dumps(request(request_id, "ping", modern=False)), file=writing, flush=True)
            assert json.loads(reading.readline())["id"] == request_id
