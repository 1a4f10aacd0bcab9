"""A platform that Laneway has never heard of, added as the manual says."""

import hashlib
import hmac
import json
import re

from tests.standins.openai_server import say
from tests.support.deployment import ROOT
from tests.support.platforms import wait_until_idle


def test_the_manuals_plugin_is_a_whole_channel(deploy, model, own_telegram):
    # The example posts {chat_id, text} to an address, which the stand-in's sendMessage can be.
    server = own_telegram.server
    pager = {
        "secret": "pager-secret",
        "url": f"{server.url}/bot{server.token}/sendMessage",
        "allow_from": [5],
    }
    site = deploy({f"channels.pager.{key}": value for key, value in pager.items()})
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/channels.md").read_text(), re.DOTALL)[1]
    (site.home / "plugins/pager.py").write_text(example)
    replica = site.start()

    def post(number, sender, text, secret=b"pager-secret"):
        body = json.dumps({"id": number, "from": sender, "text": text}).encode()
        signature = hmac.new(secret, body, hashlib.sha256).hexdigest()
        return replica.http.post("/pager", content=body, headers={"X-Signature": signature}).status_code

    model.on("hello", say("**Plain** words."))
    assert [post(1, 5, "hello"), post(1, 5, "hello"), post(2, 6, "me too")] == [200] * 3
    assert post(3, 5, "forged", b"wrong") == 401
    wait_until_idle(site)
    assert server.wait_for(5) == ["Plain words."]
    assert "pairing code" in server.wait_for(6)[0]
