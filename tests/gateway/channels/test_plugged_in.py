"""A platform that Laneway has never heard of, added as the manual says."""

import hashlib
import hmac
import json
import re

import pytest

from tests.standins.openai_server import say
from tests.support.deployment import ROOT
from tests.support.platforms import wait_until_idle
from tests.support.waiting import until

pytestmark = pytest.mark.slow
FAULTY_PARSE = """
    well = parse

    async def parse(self, body):
        if b"crash" in body:
            raise RuntimeError("a bug")
        if b"hang" in body:
            await __import__("asyncio").Event().wait()
        return await self.well(body)
"""
SLOW_PACE = """
    def pace(self, chat):
        from gateway.channels import Pace

        return Pace(12)
"""
FAULTY_LISTEN = """
    def listen(self):
        self.listen = super().listen
        raise RuntimeError("a bug")
"""


@pytest.fixture
def start(deploy, own_telegram):
    """Serves the manual's example, with more methods if they are given."""

    def start(methods=""):
        # The example posts {chat_id, text} to an address, which the stand-in's sendMessage can be.
        url = f"{own_telegram.server.url}/bot{own_telegram.server.token}/sendMessage"
        pager = {"secret": "pager-secret", "url": url, "allow_from": [5]}
        site = deploy({f"channels.pager.{key}": value for key, value in pager.items()})
        example = re.search(r"```python\n(.*?)```", (ROOT / "docs/channels.md").read_text(), re.DOTALL)[1]
        (site.home / "plugins/pager.py").write_text(example + methods)
        site.start()
        return site

    return start


def post(site, number, sender, text, secret=b"pager-secret"):
    body = json.dumps({"id": number, "from": sender, "text": text}).encode()
    signature = hmac.new(secret, body, hashlib.sha256).hexdigest()
    return site.replicas[0].http.post("/pager", content=body, headers={"X-Signature": signature}).status_code


def test_the_manuals_plugin_is_a_whole_channel(start, model, own_telegram):
    site, server = start(), own_telegram.server
    model.on("hello", say("**Plain** words."))
    assert [post(site, 1, 5, "hello"), post(site, 1, 5, "hello"), post(site, 2, 6, "me too")] == [200] * 3
    assert post(site, 3, 5, "forged", b"wrong") == 401
    wait_until_idle(site)
    assert server.wait_for(5) == ["Plain words."]
    assert "pairing code" in server.wait_for(6)[0]


def test_a_parse_that_crashes_drops_its_update_and_one_that_hangs_asks_for_it_again(start):
    site = start(FAULTY_PARSE)
    assert [post(site, 1, 5, "crash"), post(site, 2, 5, "hang")] == [200, 503]
    assert site.replicas[0].metric("channel_events_total", outcome="malformed") == 1


def test_a_listener_that_crashes_is_started_again(start):
    [replica] = start(FAULTY_LISTEN).replicas
    until(lambda: replica.metric("channel_up"))
    replica.kill()
    assert len(replica.log("loop_failed")) == 1
    # Or the deployment would report it as a bug of Laneway's.
    replica.log_file.write_text("")


def test_a_pace_too_slow_to_wait_for_still_sends(start, own_telegram):
    site, server = start(SLOW_PACE), own_telegram.server
    assert [post(site, 1, 5, "one"), post(site, 2, 5, "two")] == [200] * 2
    assert server.wait_for(5, 2, secs=20) == ["echo: one", "echo: two"]
    first, second = server.calls("sendMessage", 5)
    assert second.time - first.time > 10


def test_a_plugin_keeps_its_kind_when_a_built_in_channel_has_the_same(deploy):
    site = deploy({"channels.slack.secret": "pager-secret", "channels.slack.url": "http://127.0.0.1:1"})
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/channels.md").read_text(), re.DOTALL)[1]
    (site.home / "plugins/pager.py").write_text(example.replace('"pager"', '"slack"'))
    body = b'{"id": 1, "from": 5, "text": ""}'
    signature = hmac.new(b"pager-secret", body, hashlib.sha256).hexdigest()
    reply = site.start().http.post("/slack", content=body, headers={"X-Signature": signature})
    assert reply.json() == {"status": "ok"}
