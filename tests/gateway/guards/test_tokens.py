from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.deployment import User
from tests.support.mcp_client import call_tool


@pytest.mark.parametrize(
    "authorization", [None, "Bearer", "Basic abc", "Bearer lw_wrong", b"Bearer \xff\xfe"]
)
def test_every_route_needs_a_token_on_loopback_too(shared, authorization):
    headers = {"Authorization": authorization} if authorization else {}
    for method, path in (
        ("POST", "/webhook"),
        ("POST", "/mcp"),
        ("GET", "/v1/turns/x"),
        ("DELETE", "/v1/turns/x"),
    ):
        reply = shared.replicas[0].http.request(method, path, headers=headers, content=b"{broken")
        assert (reply.status_code, reply.json()["code"]) == (401, "unauthorized")
        assert reply.headers["WWW-Authenticate"].split()[0] == "Bearer"


def test_a_token_opens_only_its_scopes(shared, user):
    mcp_only = shared.user(user.replica, scopes=["mcp"])
    refused = mcp_only.post("hello")
    assert (refused.status_code, refused.json()["code"]) == (403, "missing_scope")
    assert not call_tool(mcp_only, "agent_chat", message="hello").is_error


def test_revoking_ends_requests_streams_and_sockets_on_every_replica(shared, user, elsewhere, model):
    pause = model.hold("long")
    stream = user.stream("long")
    next(stream)
    with elsewhere.socket("session_id=idle") as socket:
        shared.cli("token", "revoke", user.token_id)
        assert socket.read()["code"] == next(stream)["code"] == "UNAUTHORIZED"
        with pytest.raises(ConnectionClosed) as closed:
            socket.read()
    assert closed.value.rcvd.code == 1008
    assert list(stream) == []
    assert elsewhere.post("again").status_code == 401
    pause.release()


def test_a_socket_closes_even_if_the_news_of_the_revocation_is_lost(shared, user):
    tokens = "lw:{identity}:tokens:"
    with user.socket() as socket:
        shared.redis.client.hdel(
            tokens, *(key for key in shared.redis.client.hkeys(tokens) if key.startswith(user.token_id))
        )
        assert socket.read()["code"] == "UNAUTHORIZED"


@pytest.mark.slow
def test_the_quota_spans_replicas_and_transports_and_counts_only_new_work(deploy, model):
    site = deploy({"gateway.webhook_rate_limit_per_minute": 6})
    replicas = site.start_several(2)
    user = site.user(replicas[0])
    user.ask("first", key="k")
    free = [user.post("first", key="k"), user.post("other", key="k"), user.post("")]
    assert [reply.status_code for reply in free] == [200, 422, 400]
    model.hold("runaway")
    runaway = user.send("runaway", session="busy")
    assert not call_tool(user, "agent_chat", message="by MCP").is_error

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: user.on(replicas[n % 2]).post("burst"), range(8)))
    assert sorted(reply.status_code for reply in replies) == [200] * 3 + [429] * 5
    refused = max(replies, key=lambda reply: reply.status_code)
    assert 0 < refused.json()["retry_after"] == int(refused.headers["Retry-After"]) <= 60
    with user.socket() as socket:
        socket.send(content="by socket")
        assert socket.read()["code"] == "RATE_LIMITED"

    assert user.post("first", key="k").json()["status"] == "duplicate"
    assert user.post("new", key="unseen").status_code == 429
    user.ask("/stop", session="busy")
    assert user.ended(runaway)["status"] == "cancelled"
    assert site.user(replicas[0]).ask("someone else") == "echo: someone else"


@pytest.mark.slow
def test_the_quota_slides(deploy, redis):
    site = deploy({"gateway.webhook_rate_limit_per_minute": 2})
    user = site.user(site.start())
    user.ask("one"), user.ask("two")
    # Ageing the first charge stands in for a minute's wait.
    [charges] = redis.client.keys("*:quota:*")
    redis.client.zincrby(charges, -60_000, redis.client.zrange(charges, 0, 0)[0])
    assert [user.post("more").status_code for _ in range(2)] == [200, 429]


@pytest.mark.slow
def test_the_flood_guard_meets_strangers_alone_and_the_webhook_secret_is_required(deploy):
    site = deploy(
        {"gateway.unauthorized_rate_limit_per_minute": 3, "gateway.webhook_secret": "shared-secret"}
    )
    user = site.user(site.start())
    stranger, secret = User(user.replica, "lw_guess"), {"X-Webhook-Secret": "shared-secret"}

    assert user.post("hello").json()["code"] == "invalid_webhook_secret"
    assert user.post("hello", headers={"X-Webhook-Secret": "é".encode()}).status_code == 401
    assert [stranger.post("hello", headers=secret).status_code for _ in range(3)] == [401, 429, 429]
    assert user.ask("hello", headers=secret) == "echo: hello"
