import asyncio
import json

import psutil
import pytest

from agent_core.children.parser import Parser
from agent_core.config.secret_key import ensure_secret_key
from agent_core.safety.redaction import Redactor
from agent_core.store.store import Store
from agent_core.vault.vault import Vault
from agent_core.web import extractor
from tests.standins.openai_server import API_KEY, call, say
from tests.standins.search_servers import SearXNG
from tests.standins.web_site import redirect, reply
from tests.support.files import pdf
from tests.support.mcp_client import call_tool, list_tools

TOKEN = "bound-value-0123456789"
WITH_TOKEN = {"Authorization": "Bearer {{secret:crm}}"}
PROSE = "The lock keeper opens the gates at dawn, and the barges pass one by one down to the sea. " * 4
ARTICLE = f"""<html><head><meta charset="windows-1251"><title>Шлюз</title><script>track()</script></head>
<body><nav><a href="/">Home</a></nav><article><h1>Locks</h1><p>{PROSE}</p>
<p>{PROSE} See <a href="/tides">the tides</a>.</p></article><footer>Cookie notice</footer></body></html>"""


@pytest.fixture(scope="module")
def searxng():
    with SearXNG() as server:
        yield server


@pytest.fixture(scope="module")
def site(open_site, hosts, searxng):
    settings = {
        "egress.allow_private": hosts.allowed,
        "web.searxng_url": searxng.url,
        "skills.max_output_chars": 2000,
        "roles.member.skills": ["http_request"],
    }

    async def bind_secret():
        store = Store(site.redis_url)
        vault = Vault(store, ensure_secret_key(site.home), site.home, Redactor())
        await vault.set("crm", TOKEN, [hosts.plain.host, hosts.secure.host, hosts.closed.host])
        await store.close()

    with open_site(settings) as site:
        site.start(**hosts.trust)
        asyncio.run(bind_secret())
        yield site


@pytest.fixture
def owner(site):
    return site.user(site.replicas[0])


def result(user, name, **arguments):
    outcome = call_tool(user, name, **arguments)
    assert not outcome.is_error, outcome.content[0].text
    return outcome.content[0].text


def refusal(user, name, **arguments):
    outcome = call_tool(user, name, **arguments)
    assert outcome.is_error, outcome.content[0].text
    return outcome.content[0].text


def test_a_turn_reads_a_page_without_its_furniture(owner, model, hosts):
    url = hosts.secure.serve(reply(ARTICLE.encode("cp1251"), "text/html"))
    model.on("read it", call(("web_fetch", {"url": hosts.plain.serve(redirect(url))})), say("Done."))
    owner.ask("read it")
    [text] = model.tool_results("read it")
    assert "Title: Шлюз" in text
    assert f"[the tides]({hosts.secure.url}/tides)" in text
    assert not any(noise in text for noise in ("track()", "Cookie notice", "<p>"))
    assert "Links:" not in text


def test_an_index_keeps_its_links(owner, hosts):
    items = "".join(f'<li><a href="/lock/{number}">Lock {number}</a></li>' for number in range(20))
    page = f'<nav><a href="/home">Home</a></nav><main><p>{PROSE}</p><h2>Locks</h2><ul>{items}</ul></main>'
    text = result(owner, "web_fetch", url=hosts.plain.serve(reply(page, "text/html")))
    assert all(text.count(f"({hosts.plain.url}/lock/{number})") == 1 for number in range(20))
    assert "/home" not in text


@pytest.mark.parametrize(
    ("body", "kind", "text"),
    [
        (b'{"a":  "<b>\xc3\xa9</b>"}', "application/problem+json", '{"a":  "<b>é</b>"}'),
        (b"\xef\xbb\xbfone\r\ntwo", "text/plain", "one\r\ntwo"),
        (b"caf\xe9 \x80", "text/csv; charset=ISO-8859-1", "café €"),
        ("運河".encode("shift_jis"), "text/plain; charset=Shift_JIS", "運河"),
        pytest.param(b"odd", "text/plain; " + "(" * 5000, "odd", id="hostile header"),
        (b"Only a few words", "text/html", "Only a few words"),
        pytest.param(pdf("Tide tables"), "application/pdf", "Tide tables", id="pdf"),
    ],
)
def test_text_comes_as_it_is_in_its_declared_charset(owner, hosts, body, kind, text):
    assert result(owner, "web_fetch", url=hosts.plain.serve(reply(body, kind))) == text


def test_a_long_text_comes_whole_in_parts_and_no_cut_splits_a_secret(owner, hosts):
    text = "word-" * 338 + API_KEY + "-more" * 400
    url = hosts.plain.serve(reply(text, "text/plain"))
    parts = [result(owner, "web_fetch", url=url, part=part).rpartition("\n") for part in (1, 2, 3)]
    assert "".join(part[0] for part in parts) == text.replace(API_KEY, "[redacted]")
    assert parts[0][2] == "[Part 1 of 3. Ask for part=2 to go on.]"
    assert "the last is 3" in refusal(owner, "web_fetch", url=url, part=4)


def test_what_a_site_does_wrong_is_told_and_opens_no_breaker(owner, hosts):
    for answer, words in (
        (reply(status=500), "status 500"),
        (reply(b"\x89PNG", "image/png"), "not text"),
        (reply("a", "text/plain; charset=punycode"), "unknown charset"),
        (redirect(hosts.closed.url), "not a public address"),
        (redirect(hosts.forged.url), "valid certificate"),
    ):
        assert words in refusal(owner, "web_fetch", url=hosts.plain.serve(answer))
    assert result(owner, "web_fetch", url=hosts.plain.serve(reply("fine", "text/plain"))) == "fine"


def test_a_page_that_takes_too_long_to_read_leaves_no_process():
    parser = Parser(extractor.__file__, extractor.MEMORY_BYTES, deadline_secs=0.2)
    with pytest.raises(TimeoutError):
        asyncio.run(parser.run(b"<div><p>a</p>" * 300_000, "http://localhost/"))
    children = [child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE]
    assert not [child for child in children if "extractor.py" in " ".join(child.cmdline())]


def test_http_request_gives_any_status_with_its_headers_and_body(owner, hosts):
    url = hosts.plain.serve(reply({"error": "taken"}, status=409, headers={"X-Version": "7"}))
    text = result(owner, "http_request", url=url, method="put", body='{"name": "é"}')
    assert text.startswith("HTTP 409")
    assert "\nX-Version: 7\n" in text
    assert text.endswith('\n\n{"error": "taken"}')
    [seen] = hosts.plain.requests(url)
    assert (seen.method, seen.headers["Content-Type"]) == ("PUT", "application/json")
    assert json.loads(seen.body) == {"name": "é"}


@pytest.mark.parametrize("name", ["plain", "secure"])
def test_a_bound_secret_reaches_its_host_and_never_the_model(owner, model, hosts, name):
    host = getattr(hosts, name)
    url = host.serve(reply(f"You sent {TOKEN}", headers={"Set-Cookie": "session=earned"}))
    model.on("call it", call(("http_request", {"url": url, "headers": WITH_TOKEN})), say("Done."))
    owner.ask("call it")
    assert [seen.headers["Authorization"] for seen in host.requests(url)] == [f"Bearer {TOKEN}"]
    [text] = model.tool_results("call it")
    assert "You sent [redacted]" in text
    assert "earned" not in text
    assert TOKEN not in str(model.requests("call it"))


def test_a_secret_goes_nowhere_else(site, owner, hosts):
    bound, unbound = hosts.plain.serve(reply()), hosts.other.serve(reply())
    for arguments, words in (
        ({"url": unbound, "headers": WITH_TOKEN}, "crm may be sent only to"),
        ({"url": hosts.closed.url, "headers": WITH_TOKEN}, "only by https"),
        ({"url": bound, "headers": {"A": "{{secret:guess}}"}}, "There are: crm for 127.0.0.1:"),
        ({"url": bound, "headers": {"A": "{{secret:crm}} " + API_KEY}}, "holds a secret"),
        ({"url": bound, "headers": WITH_TOKEN | {"Host": "another"}}, "Host cannot be set"),
        ({"url": bound, "headers": WITH_TOKEN | {"Range": "bytes=0-9"}}, "Range"),
        ({"url": bound, "headers": {"A": "{{ secret: guess }}"}}, "There are: crm"),
        ({"url": bound, "headers": {"A": "Bearer secret:crm"}}, "Write a secret as"),
        ({"url": bound, "method": "POST", "body": {"key": "{{secret:crm}}"}}, "only in a header"),
        ({"url": bound, "method": "POST", "body": "{{secret:crm}}"}, "only in a header"),
        ({"url": unbound, "method": "POST", "body": TOKEN}, "holds a secret"),
    ):
        assert words in refusal(owner, "http_request", **arguments)
    member = site.user(site.replicas[0], "member")
    assert "Only an owner" in refusal(member, "http_request", url=bound, headers=WITH_TOKEN)
    moved = hosts.plain.serve(redirect(unbound))
    assert result(owner, "http_request", url=moved, headers=WITH_TOKEN).startswith("HTTP 302")
    assert hosts.plain.requests(bound) == hosts.other.requests(unbound) == []


def test_a_private_search_engine_is_open_to_search_alone(owner, searxng):
    found = call_tool(owner, "web_search", query="tides & locks", limit=2).structured_content
    assert [hit["title"] for hit in found["results"]] == ["tides & locks 0", "tides & locks 1"]
    for name in ("web_fetch", "http_request"):
        assert "not a public address" in refusal(owner, name, url=searxng.url)
    assert "holds a secret" in refusal(owner, "web_search", query=f"whose is {API_KEY}")
    assert len(searxng.seen) == 1


def test_search_and_the_browser_are_offered_only_when_set_up(user):
    assert {"web_fetch", "web_search", "browser"} & set(list_tools(user)) == {"web_fetch"}
