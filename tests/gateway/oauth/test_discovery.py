import pytest

from tests.gateway.oauth.flow import CALLBACK, PUBLIC_URL, Flow, refusal

METADATA = "/.well-known/oauth-protected-resource/mcp"
SERVER = "/.well-known/oauth-authorization-server"


def test_a_refusal_by_mcp_leads_to_the_public_endpoints_whatever_the_host(public, flow):
    where = f'resource_metadata="{PUBLIC_URL}{METADATA}", scope="mcp"'
    chat_only = public.user(public.replicas[0], scopes=["chat"])
    replies = [
        flow.request("POST", "/mcp"),
        flow.request("POST", "/mcp", headers={"Authorization": "Bearer lw_wrong"}),
        chat_only.request("POST", "/mcp"),
        flow.request("POST", "/webhook"),
    ]
    assert [(reply.status_code, reply.headers["WWW-Authenticate"]) for reply in replies] == [
        (401, f"Bearer {where}"),
        (401, f'Bearer error="invalid_token", {where}'),
        (403, f'Bearer error="insufficient_scope", {where}'),
        (401, "Bearer"),
    ]
    resource = flow.request("GET", METADATA, headers={"X-Forwarded-Host": "other.example"}).json()
    assert (resource["resource"], resource["authorization_servers"]) == (f"{PUBLIC_URL}/mcp", [PUBLIC_URL])
    assert flow.request("GET", METADATA.removesuffix("/mcp")).json() == resource
    server = flow.request("GET", SERVER).json()
    assert (server["issuer"], server["token_endpoint"]) == (PUBLIC_URL, f"{PUBLIC_URL}/oauth/token")


def test_without_a_public_url_it_is_offered_on_loopback_alone(shared):
    http = shared.replicas[0].http
    assert http.get(SERVER, headers={"Host": "localhost:9"}).json()["issuer"] == "http://localhost:9"
    for host in ("192.0.2.1", 'localhost/",x="y'):
        assert "gateway.public_url" in http.get(SERVER, headers={"Host": host}).json()["error"]
        assert http.post("/mcp", headers={"Host": host}).headers["WWW-Authenticate"] == 'Bearer scope="mcp"'


def test_registering_makes_a_public_client_and_strangers_store_nothing(public, flow):
    before = set(public.redis.client.keys("*{identity}*"))
    reply = flow.register(
        redirect_uris=[CALLBACK], token_endpoint_auth_method="client_secret_post", scope="admin", logo_uri="x"
    )
    client = reply.json()
    assert (reply.status_code, client["token_endpoint_auth_method"], client["scope"]) == (201, "none", "mcp")
    assert "Unnamed client" in flow.page(client_id=client["client_id"]).text
    flow.answer("wrong"), flow.answer("", "deny"), flow.trade("wrong"), flow.revoke("wrong")
    assert set(public.redis.client.keys("*{identity}*")) <= before


def test_an_unsafe_redirect_uri_cannot_be_registered(flow):
    for uri in (
        "javascript:alert(1)",
        "javascript://client.example/%0Aalert(1)",
        "JavaScript://client.example/",
        "data:/text/html,x",
        "file://localhost/etc/passwd",
        "ms-msdt:/id",
        "x-safari-https://other.example/",
        "http://client.example/",
        "http://localhost.other.example/",
        "http://localhost@other.example/",
        "https://client.example\\@other.example/",
        "https:/other.example",
        "https:///other.example",
        "https://client.example/#fragment",
        "https://client.example/\r\nSet-Cookie:x",
        "https://client.example/\n",
        "https://cliënt.example/",
        "https://client.example:99999/",
        "https://client.example/" + "x" * 500,
        "/callback",
        "",
    ):
        assert refusal(flow.register(redirect_uris=[CALLBACK, uri])) == (400, "invalid_redirect_uri"), uri


def test_bad_registrations_are_refused(flow):
    long_ones = [f"{CALLBACK}/{number}{'x' * 400}" for number in range(5)]
    for uris in (None, [], CALLBACK, [1], [CALLBACK] * 21, long_ones):
        assert refusal(flow.register(redirect_uris=uris)) == (400, "invalid_client_metadata")
    assert refusal(flow.request("POST", "/oauth/register", content=b"{")) == (400, "invalid_client_metadata")
    for path in ("register", "token", "revoke", "authorize"):
        reply = flow.request("POST", f"/oauth/{path}", params=flow.query(), content=b"x" * 65_537)
        assert reply.status_code == 413


@pytest.mark.slow
def test_tokens_hold_only_under_the_address_and_settings_that_issued_them(public, deploy):
    flow = Flow(public)
    tokens = flow.tokens()
    site = deploy(redis_url=public.redis_url)
    (site.home / "secret.key").write_bytes((public.home / "secret.key").read_bytes())

    moved = Flow(site, [site.start(LANEWAY_GATEWAY__PUBLIC_URL="https://Other.example:443/agent/")])
    assert moved.request("GET", METADATA).json()["resource"] == "https://other.example/agent/mcp"
    assert not moved.admitted(tokens["access_token"])
    assert refusal(moved.trade(flow.consent(), code_verifier=flow.verifier)) == (400, "invalid_grant")
    assert refusal(moved.refresh(tokens)) == (400, "invalid_grant")

    off = site.start(LANEWAY_GATEWAY__PUBLIC_URL=PUBLIC_URL, LANEWAY_OAUTH__ENABLED="false")
    plain = site.start(LANEWAY_GATEWAY__PUBLIC_URL="http://bot.example")
    for replica, why in ((off, "oauth.enabled"), (plain, "https://")):
        replies = [
            replica.http.post(f"/oauth/{path}") for path in ("register", "authorize", "token", "revoke")
        ]
        assert all(why in reply.json()["error"] for reply in [*replies, replica.http.get(SERVER)])
        bearer = {"Authorization": f"Bearer {tokens['access_token']}"}
        assert replica.http.post("/mcp", headers=bearer).status_code == 401
    assert flow.admitted(tokens["access_token"])


@pytest.mark.slow
def test_strangers_are_limited_and_load_no_sdk_and_a_valid_token_is_never_refused(deploy):
    site = deploy({"gateway.unauthorized_rate_limit_per_minute": 8, "gateway.pair_rate_limit_per_minute": 3})
    replica = site.start(PYTHONPROFILEIMPORTTIME="1")
    flow = Flow(site)
    tokens = flow.tokens()
    assert [flow.answer("wrong").status_code for _ in range(2)] == [403, 403]
    limited = flow.answer(flow.pairing_code())
    assert (limited.status_code, "<form" in limited.text) == (429, True)
    assert 0 < int(limited.headers["Retry-After"]) <= 60

    assert [flow.trade("wrong").status_code for _ in range(4)] == [400, 400, 400, 429]
    others = [flow.page(), flow.register(redirect_uris=[CALLBACK]), flow.revoke("wrong")]
    assert [reply.status_code for reply in others] == [429] * 3
    assert flow.revoke(flow.refresh(tokens).json()["access_token"]).status_code == 200

    assert flow.request("POST", "/mcp", json={}).status_code == 401
    imported = {line.split()[-1] for line in replica.log_text().splitlines()}
    assert imported & {"starlette", "mcp"} == {"starlette"}
