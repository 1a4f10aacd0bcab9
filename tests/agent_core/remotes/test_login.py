"""`laneway mcp login`, and the life of the tokens that it brings."""

import asyncio
import json
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from agent_core.config.secret_key import ensure_secret_key
from agent_core.safety.redaction import Redactor
from agent_core.store.store import Store
from agent_core.vault.logins import Logins
from agent_core.vault.vault import Vault
from tests.agent_core.remotes.calling import data_from, reaches, server, use
from tests.agent_core.vault.stored import NEW_KEY, OLD_KEY
from tests.standins.mcp_authorizer import Authorizer
from tests.standins.mcp_server import McpServer
from tests.support import forking
from tests.support.deployment import LANEWAY, http_client
from tests.support.waiting import free_port, until

pytestmark = pytest.mark.slow
LOGINS = "lw:{identity}:logins:"


@pytest.fixture
def oauth():
    with Authorizer() as authorizer:
        yield authorizer


@pytest.fixture
def web(oauth):
    with McpServer(oauth=oauth) as protected:
        yield protected


@pytest.fixture
def make_site(deploy, web, oauth):
    def make(**settings):
        reach = {"egress.allow_private": [oauth.origin.removeprefix("http://")]}
        return deploy(server("web", url=web.url, **settings) | reach)

    return make


def browse(address, **options):
    with http_client(**options) as browser:
        return browser.get(address)


def log_in(site, *arguments, **variables):
    """With a browser on the same machine."""
    command, said = [LANEWAY, "mcp", "login", "web", "--json", *arguments], site.home / "login.log"
    login = forking.Fork(command, site.environment(**variables), said)
    try:
        until(lambda: "Paste" in said.read_text() or login.poll() is not None)
        if address := re.search(r"(?m)^http\S+", said.read_text()):
            back = browse(address[0]).headers["Location"]
            assert browse(re.sub("state=[^&]+", "state=stray", back)).status_code == 400
            assert browse(back).status_code == 200
        return json.loads(login.stdout.read())
    finally:
        login.kill()
        login.stdout.close()


def make_due(site):
    """The login is to be renewed, and its token is still valid."""

    async def run():
        store, key, redact = Store(site.redis.url), ensure_secret_key(site.home), Redactor()
        logins = Logins(store, key, Vault(store, key, site.home, redact), redact)
        try:
            await logins.save("web", replace(await logins.read("web"), renew_at=1))
        finally:
            await store.close()

    asyncio.run(run())


def test_a_login_serves_all_replicas_is_renewed_by_one_and_ends_with_logout(make_site, web, oauth, model):
    site = make_site()
    replicas = site.start_several(2)
    assert "Run `laneway mcp login web`" in reaches(replicas[0], "web", "down")["error"]
    assert log_in(site) == {"server": "web", "logged_in": True, "renews": True}
    owners = [site.user(replica) for replica in replicas]
    for owner in owners:
        reaches(owner.replica, "web", "ok")
        assert data_from(model, owner, "web__about")["authorization"] == "Bearer [redacted]"

    # The renewal is held until every call has been refused, so that both replicas want one.
    web.tokens_seen.clear()
    oauth.before_refresh = lambda: until(lambda: len(web.tokens_seen) >= 4)
    oauth.expire_access_tokens()
    with ThreadPoolExecutor() as pool:
        echoes = pool.map(lambda owner: use(model, owner, "web__echo", message="hi"), owners * 2)
    assert list(echoes) == ["hi"] * 4
    assert len(oauth.refreshes) == 1
    assert use(model, owners[1], "web__echo", message=" ".join(oauth.issued)).split() == ["[redacted]"] * 4
    written = site.redis.client.hget(LOGINS, "web") + "".join(replica.log_text() for replica in replicas)
    assert not [token for token in oauth.issued if token in written]

    assert site.cli("mcp", "logout", "web") == {"server": "web", "logged_in": False, "revoked": True}
    assert not oauth.accepts(oauth.issued[-2], web.url)
    assert "Run `laneway mcp login web`" in use(model, owners[1], "web__echo", message="hi")
    assert web.tokens_seen[-1] == ""
    assert "not logged in" in site.run("mcp", "logout", "web").stderr


def test_the_old_refresh_token_is_kept_when_none_comes_and_through_a_new_key(make_site, oauth, model):
    site, oauth.rotates = make_site(), False
    log_in(site)
    owner = site.user(site.start())
    for between in (lambda: None, lambda: site.cli("secrets", "rotate-key"), lambda: None):
        reaches(owner.replica, "web", "ok")
        between()
        oauth.expire_access_tokens()
        assert use(model, owner, "web__echo", message="hi") == "hi"
    assert oauth.refreshes == [oauth.issued[1]] * 3
    assert [(each["status"], each["logged_in"]) for each in site.cli("mcp", "list")] == [("ok", True)]

    oauth.end_grant(oauth.issued[1])
    assert "Run `laneway mcp login web`" in use(model, owner, "web__echo", message="hi")
    assert site.cli("mcp", "list")[0]["status"] == "down"
    assert len(oauth.refreshes) == 4, "a refresh token that was refused for good was sent again"


def test_a_new_key_waits_for_a_renewal_and_a_replica_without_it_spends_no_token(make_site, oauth, model):
    site, old = make_site(), {"LANEWAY_SECRET_KEY": OLD_KEY}
    log_in(site, **old)
    owner = site.user(site.start(**old))
    reaches(owner.replica, "web", "ok")
    renewing, go_on = threading.Event(), threading.Event()
    oauth.before_refresh = lambda: renewing.set() or go_on.wait(20)
    oauth.expire_access_tokens()
    with ThreadPoolExecutor() as pool, site.redis.client.monitor() as monitor:
        echo = pool.submit(use, model, owner, "web__echo", message="hi")
        assert renewing.wait(20)
        rotation = pool.submit(site.run, "secrets", "rotate-key", **old, LANEWAY_NEW_SECRET_KEY=NEW_KEY)
        assert any("new_fingerprint" in each["command"] for each in monitor.listen())
        go_on.set()
    assert (echo.result(), rotation.result().returncode) == ("hi", 0)

    oauth.expire_access_tokens()
    assert "The secret key has been replaced" in use(model, owner, "web__echo", message="hi")
    assert len(oauth.refreshes) == 1
    assert use(model, owner.on(site.start(LANEWAY_SECRET_KEY=NEW_KEY)), "web__echo", message="hi") == "hi"


def test_a_token_is_renewed_before_it_expires_and_kept_while_that_fails(make_site, oauth):
    site, oauth.expires_in, oauth.down = make_site(), 1, True
    log_in(site)
    oauth.expires_in = 3600

    def renewal_failed():
        listing = site.run("mcp", "list")
        assert listing.stdout.startswith("web (http): ok")
        return "mcp_login_not_renewed" in listing.stderr

    until(renewal_failed)
    oauth.down = False
    assert site.cli("mcp", "list")[0]["status"] == "ok"
    assert len(oauth.refreshes) == 1


def test_a_server_that_refuses_every_token_does_not_have_them_renewed_over_and_over(
    make_site, web, oauth, model
):
    site = make_site()
    log_in(site)
    owner = site.user(site.start())
    reaches(owner.replica, "web", "ok")
    web.instead = 401, {}
    with site.redis.client.pubsub() as hints:
        hints.psubscribe("*logins*")
        for _ in range(3):
            assert "HTTP 401" in use(model, owner, "web__echo", message="hi")
        assert len(oauth.refreshes) == 1
        hints.ping()
        assert [hints.get_message(timeout=20)["type"] for _ in range(2)] == ["psubscribe", "pong"]


def test_an_early_renewal_holds_up_no_call_and_is_revoked_if_a_logout_overtakes_it(make_site, oauth, model):
    site = make_site()
    log_in(site)
    renewing, go_on, revoked = threading.Event(), threading.Event(), []
    oauth.before_refresh = lambda: renewing.set() or go_on.wait(20)
    # As a server does that revokes only the token that it is shown.
    oauth.end_grant = revoked.append
    make_due(site)
    owner = site.user(site.start())
    assert renewing.wait(20)
    assert use(model, owner, "web__echo", message="hi") == "hi"
    assert not owner.replica.log("mcp_login_not_renewed")
    site.cli("mcp", "logout", "web")
    go_on.set()
    until(lambda: len(revoked) == 2)
    assert revoked == oauth.issued[1::2]


def test_a_second_login_revokes_the_first(make_site, web, oauth):
    site = make_site()
    log_in(site)
    log_in(site)
    assert [oauth.accepts(token, web.url) for token in oauth.issued[::2]] == [False, True]


def test_a_token_does_not_go_to_another_address_under_the_same_name(make_site):
    site = make_site()
    log_in(site)
    with McpServer() as other:
        assert site.run("mcp", "list", LANEWAY_MCP__SERVERS__WEB__URL=other.url).returncode == 0
        assert set(other.tokens_seen) == {""}


def test_on_a_headless_server_the_last_address_is_pasted(make_site, oauth):
    port = free_port()
    del oauth.metadata["registration_endpoint"]
    oauth.clients["ours"] = {
        "client_secret": "issued",
        "redirect_uris": [f"http://127.0.0.1:{port}/callback"],
    }
    site = make_site(oauth_client_id="ours", oauth_client_secret="issued", oauth_scopes=["read", "write"])
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [LANEWAY, "mcp", "login", "web", "--port", str(port)]
    with subprocess.Popen(command, env=site.environment(), text=True, **pipes) as login:
        address = next(line for line in login.stderr if line.startswith("http")).strip()
        print("what now?", browse(address).headers["Location"], sep="\n", file=login.stdin, flush=True)
        assert login.stdout.read().startswith("Logged in to web.")
        assert "That is not this login's answer" in login.stderr.read()
        assert login.wait() == 0
    assert [grant["scope"] for grant in oauth.access.values()] == ["read write"]
    oauth.expire_access_tokens()
    assert site.cli("mcp", "list")[0]["status"] == "ok"


def test_a_login_that_cannot_work_says_why_and_stores_nothing(make_site, web, oauth):
    site = make_site()
    assert "egress.allow_private" in log_in(site, LANEWAY_EGRESS__ALLOW_PRIVATE="[]")["error"]
    oauth.consents = False
    assert log_in(site)["error"] == "The login was refused: access_denied"
    del oauth.metadata["registration_endpoint"]
    assert "set oauth_client_id" in log_in(site)["error"]
    oauth.metadata["issuer"] = web.origin
    assert "issuer mismatch" in log_in(site)["error"]
    web.oauth = None
    assert "publishes no OAuth metadata" in log_in(site)["error"]
    assert "takes no login" in log_in(site, LANEWAY_MCP__SERVERS__WEB__BEARER_TOKEN="a-fixed-token")["error"]
    assert not site.redis.client.exists(LOGINS)
