"""Faults that last, and so need a deployment of their own. Each bot in it has one."""

from contextlib import ExitStack

import pytest

from tests.standins import discord_rules as rules
from tests.standins.discord_server import DiscordServer
from tests.support.discord import Discord, DiscordInteractions
from tests.support.waiting import until

pytestmark = pytest.mark.slow
WORKING = ("healthy", "deaf", "renewed", "moved")
NAMES = (*WORKING, "fatal", "ending", "spent", "revoked", "banned", "blocked", "misled", "mixed")


@pytest.fixture(scope="module")
def bots():
    with ExitStack() as stack:
        bots = {name: Discord(stack.enter_context(DiscordServer())) for name in NAMES}
        for name, bot in bots.items():
            bot.name = name
        bots["deaf"].server.gateway.heartbeat_secs = 0.2
        bots["moved"].server.gateway.takes_resumes = False
        bots["fatal"].server.gateway.rejects = 4014
        bots["ending"].server.gateway.rejects = 4009
        bots["spent"].server.sessions_left = 100
        bots["banned"].server.on("commands", None, rules.BANNED)
        bots["blocked"].server.on("commands", None, rules.BANNED_IN_JSON)
        # A server of this test's, under a name that is not api_base's.
        bots["misled"].server.gateway.url = bots["misled"].server.gateway.url.replace(
            "127.0.0.1", "localhost"
        )
        yield bots


@pytest.fixture(scope="module")
def site(bots, open_site):
    settings = {"gateway.metrics_public": True}
    for name, bot in bots.items():
        settings |= bot.settings(name, kind="discord")
    settings |= {"channels.revoked.bot_token": "an.old.token", "channels.mixed.public_key": "0" * 64}
    with open_site(settings) as site:
        first = site.start()
        for name in WORKING:
            bots[name].wait_for_listener(first)
        until(lambda: len({line["channel"] for line in first.log("channel_down")}) >= 7)
        until(lambda: bots["ending"].server.gateway.identifies)
        first.stop()
        bots["healthy"].waiting = phone = bots["healthy"].phone(first)
        bots["healthy"].push(phone.makes.text("/help"))
        site.start()
        yield site


def cause(site, name):
    def find():
        return next((line for line in site.replicas[1].log("channel_down") if line["channel"] == name), None)

    return until(find)


def test_what_came_during_a_graceful_restart_is_replayed(site, bots):
    gateway = bots["healthy"].server.gateway
    assert "/new" in bots["healthy"].waiting.sees()[0]
    assert (len(gateway.identifies), len(gateway.resumes)) == (1, 1)
    assert len(bots["healthy"].server.calls("commands")) == 1


def test_calls_rest_long_before_discord_would_ban_the_address(site, bots):
    phone, store = bots["healthy"].phone(site.replicas[1]), site.redis.client
    phone.script(rules.NO_PERMISSION, rules.NO_PERMISSION)
    phone.say("/help")
    [count] = until(lambda: store.keys("*healthy*invalid*"))
    store.incrby(count, 998)
    phone.say("/help")
    phone.say("/help")
    until(lambda: any("Resting" in line["cause"] for line in site.replicas[1].log("send_failed")))
    assert len(phone.sends()) == 2


def test_a_fatal_close_rests_every_replica_for_long(site, bots):
    line = cause(site, "fatal")
    assert ("4014" in line["cause"], line["retry_secs"] > 3000) == (True, True)
    assert bots["fatal"].server.gateway.connections == 1


def test_the_last_of_the_days_sessions_are_left(site, bots):
    line = cause(site, "spent")
    assert ("Only 100" in line["cause"], line["retry_secs"]) == (True, 14_400)
    assert bots["spent"].server.gateway.connections == 0


def test_a_wrong_token_is_named_and_not_tried_again_at_once(site, bots):
    assert "Check bot_token" in cause(site, "revoked")["cause"]
    assert len(bots["revoked"].server.calls()) == 1


@pytest.mark.parametrize("name", ["banned", "blocked"])
def test_a_ban_of_the_address_stops_every_call(site, bots, name):
    assert cause(site, name)["retry_secs"] > 3000
    assert len(bots[name].server.calls()) == 1


def test_the_token_goes_to_no_other_host(site, bots):
    assert "neither Discord nor api_base" in cause(site, "misled")["cause"]
    assert bots["misled"].server.gateway.connections == 0


def test_another_applications_key_is_named(site):
    assert "Copy Public Key" in cause(site, "mixed")["cause"]


def test_a_connection_that_answers_no_heartbeat_is_replaced(site, bots):
    gateway = bots["deaf"].server.gateway
    link = until(lambda: gateway.resumes and gateway.link)
    link.answers_heartbeats = False
    until(lambda: gateway.link not in (link, None))
    assert len(gateway.identifies) == 1


def test_a_session_is_resumed_at_the_main_address_if_its_own_has_gone(site, bots):
    gateway = bots["moved"].server.gateway
    assert until(lambda: gateway.resumes and gateway.link).socket.request.path.startswith("/?")
    assert len(gateway.identifies) == 1


def test_a_session_that_discord_has_forgotten_is_begun_anew(site, bots):
    bot = bots["renewed"]
    link = until(lambda: bot.server.gateway.resumes and bot.server.gateway.link)
    bot.server.gateway.sessions.clear()
    link.socket.close(4000)
    until(lambda: bot.server.gateway.link)
    assert "/new" in bot.phone(site.replicas[1]).ask("/help")
    assert (len(bot.server.gateway.identifies), len(site.replicas[1].log("gateway_session_lost"))) == (2, 1)


def test_sessions_that_keep_ending_are_begun_ever_more_slowly(site, bots):
    line = cause(site, "ending")
    assert ("keeps ending new sessions" in line["cause"], line["retry_secs"] > 5) == (True, True)
    assert len(bots["ending"].server.gateway.identifies) == 2


def test_without_the_extra_the_barest_command_is_answered_and_the_extra_is_named(open_site, model):
    with DiscordServer() as server:
        bot = DiscordInteractions(server)
        with open_site(bot.settings(gateway=None)) as site:
            (site.home / "plugins/no_extra.py").write_text("import sys\nsys.modules['discord'] = None\n")
            phone = bot.phone(replica := site.start())
            name, full = phone.makes.command("chat", prompt="hello")
            bare = {key: full[key] for key in ("type", "token", "data", "user")} | {"id": "7"}
            assert phone.answer_to((name, bare)) == "echo: hello"
            assert [call.how for call in phone.sends()] == ["finish"]
            assert "pip install -e '.[discord]'" in until(lambda: replica.log("channel_down"))[0]["cause"]
            assert server.commands
