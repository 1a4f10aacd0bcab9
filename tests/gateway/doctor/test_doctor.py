"""`laneway doctor`."""

import json
import time

import pytest

from tests.standins.discord_server import DiscordServer
from tests.standins.openai_server import API_KEY, MODEL
from tests.standins.slack_server import SlackServer
from tests.standins.telegram_server import TelegramServer
from tests.standins.whatsapp_server import WhatsAppServer
from tests.support import redis_server
from tests.support.discord import DiscordInteractions
from tests.support.platforms import Telegram, WhatsApp
from tests.support.slack import SlackSocket
from tests.support.waiting import free_port, until

PUBLIC = {"gateway.public_url": "https://bot.example"}
WRONG_KEY = "wrong-key-0123456789"
PLUGIN = """
import asyncio
from gateway.channels import Channel

class Plain(Channel):
    kind = "plain"
    async def send(self, message): ...

class Broken(Plain):
    kind = "broken"
    async def check(self): raise KeyError("oops")

class Hanging(Plain):
    kind = "hanging"
    async def check(self): await asyncio.Future()
"""


class Report:
    def __init__(self, site, *flags, **variables):
        ended = site.run("doctor", "--json", *flags, **variables)
        self.text, result = ended.stdout + ended.stderr, json.loads(ended.stdout)
        self.rows = result["checks"]
        self.failed = {row["check"] for row in self.rows if row["status"] == "fail"}
        assert (ended.returncode, result["ok"]) == ((1, False) if self.failed else (0, True))
        assert all(row["fix"] for row in self.rows if row["status"] in ("warn", "fail"))

    def of(self, check, status):
        rows = [row for row in self.rows if (row["check"], row["status"]) == (check, status)]
        return " ".join(f"{row['detail']} {row['fix']}" for row in rows)


def provider(name, **values):
    return {f"providers.{name}.{key}": value for key, value in values.items()}


def test_a_new_store_and_home_are_left_as_they_were(deploy, redis):
    site = deploy({"autonomy.level": "supervised"})
    site.home.chmod(0o700)
    before = sorted(site.home.glob("*"))
    report = Report(site)

    assert {row["status"] for row in report.rows} == {"ok"}
    assert f"{MODEL} answered" in report.of("providers.main", "ok")
    assert (redis.client.dbsize(), sorted(site.home.glob("*"))) == (0, before)
    assert site.run("doctor").stdout.endswith("All is well.\n")


def test_one_fault_hides_no_other_and_no_secret_is_shown(deploy, model):
    settings = provider("typo", base_ulr=model.url, api_key=API_KEY, kind="no-such-kind")
    settings |= provider("stale", base_url=model.url, api_keys=[API_KEY, WRONG_KEY])
    settings |= provider("sealed", base_url=model.url, api_key="secret:key")
    settings |= {"channels.plain.pairing": True, "channels.broken.pairing": True}
    settings |= {"channels.telegram.bot_token": "half", "sandbox.enabled": True, "sandbox.kind": "none"}
    site = deploy(settings, redis_url=f"redis://:redis-password-1@127.0.0.1:{free_port()}")
    (site.home / "plugins/channels.py").write_text(PLUGIN)
    report = Report(site)

    assert report.failed == {
        "config",
        "redis",
        "providers.stale",
        "channels.broken",
        "channels.telegram",
        "sandbox",
    }
    assert "Did you mean providers.typo.base_url?" in report.of("config", "fail")
    assert "Key 2: The model's provider refused the API key" in report.of("providers.stale", "fail")
    assert report.of("providers.main", "ok")
    assert all(report.of(name, "skip") for name in ("providers.typo", "providers.sealed", "channels.plain"))
    assert not [secret for secret in (API_KEY, WRONG_KEY, "redis-password-1") if secret in report.text]


@pytest.mark.slow
def test_a_check_that_hangs_meets_the_deadline(deploy):
    site = deploy({"channels.hanging.pairing": True}, model=None)
    (site.home / "plugins/channels.py").write_text(PLUGIN)
    report = Report(site, "--timeout", "5")
    assert "No answer in 5 seconds" in report.of("channels.hanging", "fail")
    assert "laneway onboard" in report.of("providers", "fail")


def test_a_careless_redis_and_risky_settings_are_named(deploy, tmp_path):
    options = ("--maxmemory", "50mb", "--maxmemory-policy", "allkeys-lru")
    risky = {"gateway.trusted_proxies": ["0.0.0.0/0"], "gateway.metrics_public": True}
    risky |= {
        "sandbox.enabled": True,
        "sandbox.kind": "native",
        "sandbox.programs": ["ls"],
        "sandbox.network": True,
    }
    with redis_server.in_memory(tmp_path / "careless", *options) as careless:
        report = Report(deploy(PUBLIC | risky, redis_url=careless.url))

    assert report.failed == {"redis"}
    assert "maxmemory-policy noeviction" in report.of("redis", "fail")
    assert "appendonly yes" in report.of("redis", "warn")
    for risk in ("trusted_proxies", "/metrics", "native", "autonomy.level"):
        assert risk in report.of("risks", "warn")


@pytest.mark.slow
def test_a_telegram_webhook_is_compared_with_the_expected_one_and_left_alone(deploy):
    with TelegramServer() as telegram:
        site = deploy(PUBLIC | Telegram(telegram).settings())
        assert "not registered yet" in Report(site).of("channels.telegram", "warn")

        telegram.webhook = {"url": "https://other.example/their-secret-path"}
        report = Report(site)
        assert "other.example, and should be https://bot.example/telegram" in report.of(
            "channels.telegram", "fail"
        )
        assert "their-secret-path" not in report.text
        assert {call.method for call in telegram.calls()} == {"getMe", "getWebhookInfo"}

        site.start()
        until(lambda: (telegram.webhook or {}).get("url") == "https://bot.example/telegram")
        assert Report(site).failed == set()
        telegram.push(telegram.private().text("Hello"))
        telegram.last_error = {
            "last_error_date": int(time.time()),
            "last_error_message": "Connection refused",
        }
        assert "Connection refused. Updates waiting at Telegram: 1." in Report(site).of(
            "channels.telegram", "fail"
        )


@pytest.mark.slow
def test_the_other_platforms_are_asked_too(deploy):
    with SlackServer() as slack, DiscordServer() as discord, WhatsAppServer() as whatsapp:
        settings = SlackSocket(slack).settings() | DiscordInteractions(discord).settings()
        site = deploy(PUBLIC | settings | WhatsApp(whatsapp).settings())
        report = Report(site)
        assert report.failed == set()
        assert "It must be https://bot.example/whatsapp" in report.of("channels.whatsapp", "ok")

        discord.endpoint_url = "https://old.example/discord"
        wrong = {
            "LANEWAY_CHANNELS__SLACK__APP_TOKEN": "xapp-wrong",
            "LANEWAY_CHANNELS__WHATSAPP__ACCESS_TOKEN": WRONG_KEY,
        }
        report = Report(site, **wrong)
        assert report.failed == {"channels.slack", "channels.discord", "channels.whatsapp"}
        assert "https://bot.example/discord" in report.of("channels.discord", "fail")


@pytest.mark.slow
def test_a_missing_secret_and_a_missing_key_are_told_apart(deploy):
    site = deploy({"providers.main.api_key": "secret:absent"})
    site.cli("token", "list")
    assert "laneway secrets set absent" in Report(site).of("config", "fail")

    (site.home / "secret.key").unlink()
    assert "no secret key here" in Report(site).of("redis", "fail")
    assert not (site.home / "secret.key").exists()
    assert "different secret key" in Report(site, LANEWAY_SECRET_KEY="k" * 32).of("redis", "fail")


@pytest.mark.slow
def test_live_settings_are_checked_in_place_of_the_files(deploy, model):
    site = deploy({"autonomy.level": "supervised"})
    site.cli("config", "set", "autonomy.level", "full")
    site.cli("config", "set", "providers.main.model", "live-model")
    report = Report(site)
    assert "autonomy.level" in report.of("risks", "warn")
    assert model.requests("Say OK.")[-1]["model"] == "live-model"
