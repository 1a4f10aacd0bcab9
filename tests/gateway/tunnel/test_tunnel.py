"""`laneway serve --tunnel`, on stand-in programs. A visitor is a request with the tunnel's Host."""

import os
import signal
from contextlib import suppress

import psutil
import pytest

from tests.standins.discord_server import DiscordServer
from tests.standins.telegram_server import TelegramServer
from tests.standins.tunnel_programs import Tunnels
from tests.support.discord import DiscordInteractions
from tests.support.platforms import Telegram
from tests.support.waiting import until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(180)]
HOOK = {
    "hooks.deploys.scheme": "github",
    "hooks.deploys.secret": "hook-secret-1",
    "hooks.deploys.prompt": "Hi",
}


@pytest.fixture
def tunnels(tmp_path):
    return Tunnels(tmp_path / "bin")


def visit(replica, url, path="/health", **headers):
    return replica.http.get(path, headers={"Host": url.removeprefix("https://"), **headers})


def has_ended(run):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(run["pid"]).status() == psutil.STATUS_ZOMBIE
    return True


def locks_out_others(replica):
    """Whether one visitor's wrong codes count against the next visitor."""
    for number in range(5):
        assert (
            replica.pair("000000", **{"X-Forwarded-For": f"192.0.2.{number}, 203.0.113.7"}).status_code == 403
        )
    assert replica.pair("000000", **{"X-Forwarded-For": "203.0.113.7"}).status_code == 429
    return replica.pair("000000", **{"X-Forwarded-For": "203.0.113.8"}).status_code == 429


def test_webhooks_and_guards_follow_the_tunnel_to_its_next_address(deploy, tunnels):
    with TelegramServer() as telegram, DiscordServer() as discord:
        site = deploy(Telegram(telegram).settings() | DiscordInteractions(discord).settings() | HOOK)
        variables = {"PATH": f"{tunnels.folder}:{os.environ['PATH']}", "TUNNEL_TRANSPORT_PROTOCOL": "http2"}
        replica = site.start("--tunnel", "cloudflared", OPENAI_API_KEY="sk-unused-0123456789", **variables)
        [first] = until(tunnels.runs)
        old = first["url"]

        assert first["target"] == replica.url
        assert first["env"]["TUNNEL_TRANSPORT_PROTOCOL"] == "http2"
        assert not [name for name in first["env"] if name.startswith(("LANEWAY_", "OPENAI_"))]
        assert os.getpgid(first["pid"]) != os.getpgid(replica.process.pid)
        assert replica.pairing_code is None
        assert replica.http.get("/metrics").status_code == 401
        assert visit(replica, old, Origin=old).json() == {"status": "ok"}
        assert not locks_out_others(replica)
        until(lambda: (telegram.webhook or {}).get("url") == f"{old}/telegram")
        until(lambda: discord.endpoint_url == f"{old}/discord")

        tunnels.fail()
        os.kill(first["pid"], signal.SIGKILL)
        until(lambda: any("no such host" in line["last_words"] for line in replica.log("tunnel_down")), 30)
        tunnels.fail(False)
        new = until(lambda: tunnels.runs()[1:], 60)[0]["url"]

        until(lambda: telegram.webhook["url"] == f"{new}/telegram", 30)
        until(lambda: discord.endpoint_url == f"{new}/discord", 30)
        assert visit(replica, new, Origin=new).status_code == 200
        assert visit(replica, old).json()["code"] == "host_not_allowed"
        assert visit(replica, new, Origin=old).json()["code"] == "origin_not_allowed"
        assert visit(replica, new, "/.well-known/oauth-authorization-server").json()["issuer"] == new
        [by_hand] = until(lambda: replica.log("webhook_needs_new_address"))
        assert by_hand["url"] == f"{new}/hooks/deploys"
        until(lambda: new in site.run("nodes").stdout, 60)
        until(lambda: f"Its webhook is registered at {new}/telegram." in site.run("doctor").stdout, 60)

        assert replica.stop() == 0
        until(lambda: has_ended(tunnels.runs()[1]))
        assert telegram.refusals == discord.refusals == []


@pytest.mark.parametrize("name", ["ngrok", "tailscale"])
def test_the_tunnel_ends_with_a_gateway_that_is_killed(deploy, tunnels, name):
    replica = deploy({"gateway.public_url": "https://old.example"}).start(
        "--tunnel", f"{tunnels.folder}/{name}"
    )
    [run] = until(tunnels.runs)
    assert run["target"] == replica.url
    assert visit(replica, run["url"]).status_code == 200
    assert visit(replica, "https://old.example").status_code == 403

    replica.kill()
    until(lambda: has_ended(run))


def test_a_command_meets_no_shell_and_its_forwarded_addresses_are_not_believed(deploy, tunnels):
    site = deploy(HOOK)
    replica = site.start("--tunnel", f"{tunnels.folder}/other --port {{port}} --label '$HOME; a b'")
    [run] = until(tunnels.runs)

    assert run["argv"] == ["--port", str(replica.port), "--label", "$HOME; a b"]
    assert replica.announcement["public_url"] == run["url"]
    assert replica.announcement["webhooks"] == [
        {"name": "hooks.deploys", "url": f"{run['url']}/hooks/deploys", "set_by": "hand"}
    ]
    assert locks_out_others(replica)


def test_a_command_keeps_the_configured_address(deploy, tunnels):
    site = deploy({"gateway.public_url": "https://bot.example"})
    replica = site.start("--tunnel", f"{tunnels.folder}/other --port {{port}}")
    until(tunnels.runs)
    assert replica.announcement["public_url"] == "https://bot.example"


def test_a_tunnel_that_cannot_open_stops_the_start_with_its_own_words(deploy, tunnels):
    site = deploy()
    tunnels.fail()
    causes = {
        f"{tunnels.folder}/tailscale": "https://login.tailscale.com/f/funnel",
        f"{tunnels.folder}/ngrok http --no-such-flag 1": "unrecognized arguments",
        f"{tunnels.folder}/missing/ngrok": "ngrok config add-authtoken",
        "other | tee log": "runs no shell",
        "other 'open": "cannot be split",
    }
    for given, cause in causes.items():
        ended = site.run("serve", "--port", "0", "--tunnel", given)
        assert (ended.returncode, ended.stdout) == (1, "")
        assert cause in ended.stderr
