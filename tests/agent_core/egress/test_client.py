"""Every server here is the test's own, on loopback. `closed` stands for a host that is not allowed."""

import asyncio
import gzip
import socket
import tracemalloc
from base64 import b64encode
from urllib.parse import quote

import pytest

from agent_core.egress.client import Egress, Request
from agent_core.egress.errors import Blocked, EgressError, Unreachable
from agent_core.egress.settings import EgressSettings
from agent_core.safety.redaction import Redactor
from tests.standins.web_site import WebSite, hang_up, make_certificate, never_end, redirect, reply

SECRET = "Known/secret+value 0123456789"


@pytest.fixture(scope="module")
def sites():
    with WebSite() as site, WebSite() as other, WebSite() as closed:
        yield site, other, closed
    assert closed.connections == 0


@pytest.fixture
def site(sites):
    return sites[0]


@pytest.fixture
def other(sites):
    return sites[1]


@pytest.fixture
def closed(sites):
    return sites[2]


@pytest.fixture
def use(site, other):
    def run(work, **settings):
        async def main():
            chosen = EgressSettings(**{"allow_private": [site.host, other.host]} | settings)
            async with Egress(chosen, Redactor([SECRET]).holds_secret) as egress:
                return await work(egress)

        return asyncio.run(main())

    return run


@pytest.fixture
def send(use):
    return lambda request, **settings: use(lambda egress: egress.send(request), **settings)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "0x7f000001", "[::ffff:127.0.0.1]"])
def test_a_private_address_is_refused_directly_and_after_a_redirect(send, site, closed, host):
    url = f"http://{host}:{closed.server_port}/"
    for start in (url, site.serve(redirect(url))):
        with pytest.raises(Blocked, match="not a public address"):
            send(Request(start))
    assert closed.connections == 0


def test_a_websocket_obeys_the_same_rules_and_follows_no_redirect(use, site, other, closed):
    with pytest.raises(Blocked):
        use(lambda egress: egress.open_websocket(Request(closed.url), []))
    target = other.serve(reply())
    with pytest.raises(EgressError, match="opened no WebSocket"):
        use(lambda egress: egress.open_websocket(Request(site.serve(redirect(target))), []))
    assert not other.requests(target)


def test_a_listed_name_does_not_open_its_address(send, site):
    url, listed = site.serve(reply("here")), [f"localhost:{site.server_port}"]
    assert send(Request(url.replace("127.0.0.1", "localhost")), allow_private=listed).body == b"here"
    with pytest.raises(Blocked):
        send(Request(url), allow_private=listed)


def test_a_name_is_looked_up_once_and_only_its_checked_addresses_are_dialled(send, site, monkeypatch):
    real, lookups = socket.getaddrinfo, []
    with socket.create_server(("127.0.0.2", site.server_port)) as trap:

        def changing(host, *rest):
            lookups.append(host)
            return real("127.0.0.2", *rest) + (real("127.0.0.1", *rest) if len(lookups) == 1 else [])

        monkeypatch.setattr(socket, "getaddrinfo", changing)
        request = Request(site.serve(reply("checked")).replace("127.0.0.1", "localhost"))
        assert (send(request).body, lookups) == (b"checked", ["localhost"])
        with pytest.raises(Blocked):
            send(request)
        trap.setblocking(False)
        with pytest.raises(BlockingIOError):
            trap.accept()


def test_an_odd_name_that_is_not_found_is_an_error_in_words(send, monkeypatch):
    def nothing(*_):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", nothing)
    for host in ("xn--a.localhost", "a_b.localhost:0", "-.localhost."):
        with pytest.raises(Unreachable, match="was not found"):
            send(Request(f"https://{host}/"))


def test_a_redirect_cannot_leave_http_or_go_on_for_ever(send, site, tmp_path):
    with pytest.raises(Blocked, match="http://"):
        send(Request(site.serve(redirect(tmp_path.as_uri()))))
    loop = site.serve(redirect("/loop"), "/loop")
    with pytest.raises(EgressError, match="limit of 2"):
        send(Request(loop), max_redirects=2)
    assert len(site.requests(loop)) == 3


def test_credentials_follow_a_redirect_only_within_their_origin(send, site, other):
    away = other.serve(reply())
    near = site.serve(redirect(away))
    headers = {"Authorization": "Bearer mine", "Cookie": "a=b", "X-Api-Key": "mine", "Accept": "text/csv"}
    send(Request(site.serve(redirect(near)), headers=headers))
    assert [name for name in headers if name in site.requests(near)[0].headers] == list(headers)
    arrived = other.requests(away)[0].headers
    assert [name for name in headers if arrived[name] == headers[name]] == ["Accept"]


def test_a_redirect_takes_no_body_or_secret_to_another_origin(send, site, other):
    away = other.serve(reply())
    assert send(Request(site.serve(redirect(away, 307)), "POST", body=b"mine")).status == 307
    assert send(Request(site.serve(redirect(away)), secret_headers={"X-Key": SECRET})).status == 302
    assert not other.requests(away)
    assert send(Request(site.serve(redirect(away, 303)), "POST", body=b"mine")).status == 200
    assert [(seen.method, seen.body) for seen in other.requests(away)] == [("GET", b"")]


def test_no_cookie_proxy_or_netrc_is_picked_up(use, site, closed, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password mine\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", closed.url)
    monkeypatch.setenv("no_proxy", "")
    url = site.serve(reply(headers={"Set-Cookie": "who=first"})).replace("127.0.0.1", "localhost")

    async def twice(egress):
        await egress.send(Request(url))
        await egress.send(Request(url))

    use(twice)
    assert {"Cookie", "Authorization"}.isdisjoint(site.requests(url)[1].headers)


@pytest.mark.parametrize("spelling", [SECRET, quote(SECRET, safe=""), b64encode(SECRET.encode()).decode()])
def test_a_known_secret_is_not_sent(send, site, spelling):
    url = site.serve(reply())
    for request in (
        Request(f"{url}?a={spelling}"),
        Request(url, headers={"X-Note": spelling}),
        Request(url, "POST", body=b"\xff" * 20_000 + spelling.encode()),
        Request(site.serve(redirect(f"{url}?a={spelling}"))),
    ):
        with pytest.raises(Blocked, match="holds a secret"):
            send(request)
    assert not site.requests(url)


@pytest.mark.parametrize(
    "fields",
    [
        {"headers": {"Host": "another"}},
        {"headers": {"Transfer-Encoding": "chunked"}},
        {"headers": {"A": "b\r\nHost: another"}},
        {"headers": {"A b": "c"}},
        {"method": "TRACE"},
    ],
)
def test_a_caller_cannot_forge_the_message(send, site, fields):
    url = site.serve(reply())
    with pytest.raises(Blocked):
        send(Request(url, **fields))
    assert not site.requests(url)


def test_a_large_answer_or_a_bomb_is_dropped_at_the_limit(send, site):
    packed = {"Content-Encoding": "gzip"}
    assert send(Request(site.serve(reply(gzip.compress(b"small"), headers=packed)))).body == b"small"
    large, bomb = reply(bytes(100_001)), reply(gzip.compress(bytes(50_000_000), 1), headers=packed)
    tracemalloc.start()
    try:
        for answer in (large, bomb):
            with pytest.raises(EgressError, match="limit of 100000 bytes"):
                send(Request(site.serve(answer)), max_response_bytes=100_000)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_an_answer_that_trickles_or_is_damaged_is_an_error(send, site):
    with pytest.raises(EgressError, match=r"in 0\.2 seconds"):
        send(Request(site.serve(never_end)), timeout_secs=0.2)
    with pytest.raises(EgressError, match="malformed"):
        send(Request(site.serve(reply("plain", headers={"Content-Encoding": "gzip"}))))


def test_a_request_that_acts_is_never_sent_twice(send, site):
    url = site.serve(hang_up)
    with pytest.raises(EgressError, match="may have acted"):
        send(Request(url, "DELETE"))
    assert len(site.requests(url)) == 1


def test_a_certificate_that_nobody_vouches_for_is_refused(send, tmp_path):
    with WebSite(make_certificate(tmp_path / "site.pem")) as site:
        with pytest.raises(Unreachable, match="valid certificate"):
            send(Request(site.url), allow_private=[site.host])
        assert not site.seen
