import json
import secrets

import pytest
from redis import Redis
from websockets.exceptions import InvalidStatus

from agent_core.identity.principals import Scope
from agent_core.store.keys import IDENTITY, Key
from gateway.guards.console_cookie import cookie_name
from tests.support.browser import new_session
from tests.support.deployment import User, http_client
from tests.support.waiting import until

SESSION = "/v1/console/session"
PUBLIC = {"Host": "bot.example", "Origin": "https://bot.example"}


@pytest.fixture(scope="module")
def site(open_site):
    settings = {
        "gateway.pair_rate_limit_per_minute": 0,
        "gateway.public_url": "https://bot.example/agent",
        "gateway.allowed_hosts": ["inside.example"],
    }
    with open_site(settings) as site:
        site.start()
        yield site


def sign_in(replica, code, **headers):
    """With a client of its own, which takes the cookie away with it."""
    with http_client(base_url=replica.url) as client:
        return client.post(SESSION, json={"code": code}, headers=headers)


def browser_with(replica, proof, cookie):
    user = User(replica, proof)
    user.headers["Cookie"] = cookie
    return user


def signed_in(site, **options):
    halves = new_session(site, f"operator-{secrets.token_hex(4)}", **options)
    operator = browser_with(site.replicas[0], halves.proof, f"{cookie_name(halves.proof)}={halves.cookie}")
    operator.token_id = halves.whole.id
    return operator


def test_a_link_signs_in_once_and_the_session_is_listed_audited_and_ended_by_signing_out(site):
    replica = site.replicas[0]
    address, code = site.cli("console", "--principal", "ann")["url"].split("#code=")
    assert address == "https://bot.example/agent/console"

    reply = sign_in(replica, code, **PUBLIC)
    cookie, *attributes = reply.headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=strict", "Secure", "Max-Age=43200"} <= set(attributes)
    assert cookie.partition("=")[2] not in reply.text
    assert sign_in(replica, code).json()["code"] == "invalid_pairing_code"

    ann = browser_with(replica, reply.json()["proof"], cookie)
    [listed] = [token for token in site.cli("token", "list") if token["principal"] == "ann"]
    assert (listed["client"], listed["scopes"]) == ("console", ["admin", "chat"])
    assert listed["expires_at"] > listed["created_at"]
    assert ann.request("GET", SESSION).json()["token_id"] == listed["id"]

    assert "Max-Age=0" in ann.request("DELETE", SESSION).headers["set-cookie"]
    assert ann.request("GET", SESSION).status_code == 401
    audit = signed_in(site).request("GET", "/v1/admin/audit", params={"principal": "ann"}).json()
    assert [entry["skill"] for entry in audit["entries"]] == ["admin.sign_out", "admin.sign_in"]


def test_a_code_serves_only_its_own_purpose(site):
    replica = site.replicas[0]
    for purpose in ("device", "oauth"):
        assert sign_in(replica, site.cli("pair", "--for", purpose)["code"]).status_code == 403
    code = site.cli("pair", "--for", "console")["code"]
    assert replica.pair(code).status_code == 403
    assert "Secure" not in sign_in(replica, code).raise_for_status().headers["set-cookie"]


def test_both_halves_open_every_door_and_neither_does_alone(shared, model):
    whole, other = signed_in(shared), signed_in(shared)
    assert whole.ask("hello") == "echo: hello"
    assert whole.request("GET", "/v1/admin/waiting").status_code == 200
    as_a_browser = {"subprotocols": ["laneway.v1", f"bearer.{whole.token}"]}
    with whole.socket(additional_headers={"Cookie": whole.headers["Cookie"]}, **as_a_browser) as socket:
        assert socket.greeting["type"] == "session_start"

    name, half = whole.headers["Cookie"].split("=")
    for headers in (
        {"Cookie": whole.headers["Cookie"]},
        {"Authorization": f"Bearer {whole.token}"},
        {"Authorization": f"Bearer {half}", "Cookie": whole.headers["Cookie"]},
        {
            "Authorization": f"Bearer {whole.token}",
            "Cookie": f"{name}={other.headers['Cookie'].split('=')[1]}",
        },
    ):
        for method, path in (("POST", "/webhook"), ("GET", "/v1/admin/waiting"), ("DELETE", SESSION)):
            reply = whole.replica.http.request(method, path, headers=headers, json={"message": "hello"})
            assert reply.status_code == 401
        with pytest.raises(InvalidStatus, match="401"), whole.socket(additional_headers=headers):
            pass


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("bot.example", "https://bot.example", 200),
        ("inside.example", "https://inside.example", 200),
        ("inside.example:8420", "http://inside.example:8420", 200),
        ("192.0.2.7:8420", "http://192.0.2.7:8420", 200),
        ("bot.example", "http://bot.example", 403),
        ("bot.example", "https://page.example", 403),
        ("inside.example:8420", "http://inside.example:9000", 403),
        ("localhost:8420", "http://localhost:9000", 403),
        ("rebound.example", "http://rebound.example", 403),
    ],
)
def test_only_the_consoles_own_page_may_write_even_with_both_halves(site, host, origin, status):
    reply = signed_in(site).request("DELETE", SESSION, {"Host": host, "Origin": origin})
    assert reply.status_code == status


def test_a_session_expires(shared):
    operator = signed_in(shared, secs=1)
    until(lambda: operator.request("GET", SESSION).status_code == 401)


def test_a_socket_ends_when_its_session_expires(shared):
    operator = signed_in(shared)
    with operator.socket() as socket, Redis.from_url(shared.redis_url) as redis:
        # A short session might end before the socket is open, so its end is moved instead.
        tokens = IDENTITY.key(Key.TOKENS)
        [(digest, record)] = redis.hscan_iter(tokens, f"{operator.token_id}*")
        redis.hset(tokens, digest, json.dumps(json.loads(record) | {"ends_at": 1}))
        assert socket.read_until("error")[-1]["code"] == "UNAUTHORIZED"


def test_revoking_a_session_ends_it_and_its_socket_on_another_replica(shared):
    operator = signed_in(shared)
    admin = shared.user(shared.replicas[1], scopes=[Scope.ADMIN])
    with operator.socket() as socket:
        admin.request("DELETE", f"/v1/admin/tokens/{operator.token_id}").raise_for_status()
        assert socket.read_until("error")[-1]["code"] == "UNAUTHORIZED"
    assert operator.request("GET", SESSION).status_code == 401


def test_signing_out_does_not_end_an_ordinary_token(shared):
    admin = shared.user(shared.replicas[0], scopes=[Scope.ADMIN])
    assert admin.request("DELETE", SESSION).status_code == 404
    assert admin.request("GET", "/v1/admin/waiting").status_code == 200


@pytest.mark.slow
def test_a_session_pairs_no_device_and_guesses_meet_the_flood_guard(deploy):
    site = deploy({"gateway.pair_rate_limit_per_minute": 2})
    new_session(site, "owner")
    replica = site.start()
    assert replica.pairing_code
    assert [sign_in(replica, "a guess").status_code for _ in range(3)] == [403, 403, 429]
