from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.deployment import User
from tests.support.waiting import until

BEHIND_A_PROXY = {"gateway.trusted_proxies": ["127.0.0.1"], "gateway.pair_rate_limit_per_minute": 0}


def via(address):
    return {"X-Forwarded-For": address}


def wrong(code):
    return f"{(int(code) + 1) % 10**6:06}"


def test_a_code_works_once_on_any_replica_and_nothing_is_stored_in_clear(deploy, redis):
    site = deploy()
    first, second = site.start_several(2)
    code = first.pairing_code
    assert first.http.get("/health").json()["paired"] is False
    assert code not in str(redis.client.hkeys("lw:{identity}:codes:"))
    assert 590 < redis.client.ttl("lw:{identity}:codes:") <= 600

    with ThreadPoolExecutor(4) as pool:
        replies = sorted(
            pool.map(lambda each: each.pair(code), [first, second] * 2), key=lambda r: r.status_code
        )
    assert [reply.status_code for reply in replies] == [200, 403, 403, 403]
    paired = replies[0].json()
    assert (paired["paired"], paired["persisted"], replies[0].headers["Cache-Control"]) == (
        True,
        True,
        "no-store",
    )
    assert "owner (owner)" in User(second, paired["token"]).ask("/status")
    until(lambda: first.http.get("/health").json()["paired"])

    on_disk = b"".join(file.read_bytes() for file in redis.folder.rglob("*.aof"))
    assert b"owner" in on_disk
    assert paired["token"].encode() not in on_disk


def test_a_code_fixes_its_principal_role_and_scopes(shared):
    replica = shared.replicas[0]
    made = shared.cli("pair", "--principal", "tablet", "--scope", "chat")
    user = User(replica, replica.pair(made["code"]).json()["token"])
    assert made["expires_in"] == 600
    assert "tablet (member)" in user.ask("/status")
    assert user.request("POST", "/mcp", json={}).json()["code"] == "missing_scope"


@pytest.mark.slow
def test_five_failures_on_any_replicas_lock_that_address_out(deploy):
    replicas = deploy(BEHIND_A_PROXY).start_several(2)
    code = replicas[0].pairing_code
    # Addresses of one IPv6 network count as one.
    misses = [replicas[n % 2].pair(wrong(code), **via(f"2001:db8::{n}")).status_code for n in range(5)]
    assert misses == [403] * 5

    locked = replicas[1].pair(code, **via("2001:db8::99"))
    assert (locked.status_code, locked.json()["code"]) == (429, "pairing_locked")
    assert 290 < int(locked.headers["Retry-After"]) <= 300
    assert replicas[1].pair(code, **via("192.0.2.1")).status_code == 200


@pytest.mark.parametrize(("misses", "status"), [(19, 200), (20, 403)])
@pytest.mark.slow
def test_twenty_failures_from_all_addresses_void_the_open_codes(deploy, misses, status):
    site = deploy(BEHIND_A_PROXY)
    replica = site.start()
    for number in range(misses):
        replica.pair(wrong(replica.pairing_code), **via(f"192.0.2.{number}"))
    assert replica.pair(replica.pairing_code, **via("192.0.2.200")).status_code == status

    fresh = site.cli("pair")["code"]
    replica.pair(wrong(fresh), **via("192.0.2.200"))
    assert replica.pair(fresh, **via("192.0.2.200")).status_code == 200


@pytest.mark.slow
def test_a_forwarded_address_from_an_untrusted_peer_escapes_neither_guard(deploy):
    replica = deploy().start()
    codes = [
        replica.pair(wrong(replica.pairing_code), **via(f"192.0.2.{n}")).json()["code"] for n in range(11)
    ]
    assert codes == ["invalid_pairing_code"] * 5 + ["pairing_locked"] * 5 + ["flood"]
