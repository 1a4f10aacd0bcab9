"""Settings that say "secret:NAME"."""

import json
import socket
from typing import Annotated

import pytest
from pydantic import BeforeValidator, SecretStr, field_validator

from agent_core.config.faults import ConfigError
from agent_core.config.loading import validated
from agent_core.config.section import as_list
from gateway.channels.configured import configure_channels
from gateway.channels.settings import ChannelSettings
from gateway.settings import Settings
from tests.agent_core.vault.stored import pipe, store_secret
from tests.standins.openai_server import API_KEY, MODEL

STORED = {"a": "111:first", "b": "222:second", "hook": "whsec_c2lnbmluZyBrZXk=", "torn": None}


class PagerSettings(ChannelSettings):
    key: SecretStr
    spares: Annotated[list[SecretStr], BeforeValidator(as_list)] = []  # noqa: RUF012
    note: str = ""

    @field_validator("key")
    @classmethod
    def _numbered(cls, key):
        if not key.get_secret_value()[0].isdigit():
            raise ValueError("It should start with a digit")
        return key


def test_a_plugins_own_check_waits_for_the_value_and_then_sees_it():
    written = {"key": "secret:a", "spares": "plain, secret:b", "note": "secret:a"}
    assert list(validated(PagerSettings, written).secrets()) == ["plain"]
    pager = validated(PagerSettings, written, secrets=STORED)
    assert (list(pager.secrets()), pager.note) == (["111:first", "plain", "222:second"], "secret:a")
    with pytest.raises(ConfigError, match="key: It should start with a digit"):
        validated(PagerSettings, {"key": "secret:hook"}, secrets=STORED)


@pytest.mark.parametrize("secret", ["secret:hook", ["secret:hook"], '["secret:hook"]'])
def test_a_list_may_be_written_in_any_of_its_forms(secret):
    settings = Settings.of({"hooks": {"ci": {"scheme": "standard", "secret": secret}}})
    assert list(settings.with_secrets(STORED).secrets()) == [STORED["hook"]]


def test_two_bots_are_told_apart_by_their_stored_tokens(tmp_path):
    tables = {name: {"kind": "telegram", "bot_token": f"secret:{name}"} for name in "ab"}
    settings = Settings.of({"channels": tables})
    assert list(configure_channels(settings, tmp_path)) == ["a", "b"]
    assert configure_channels(settings.with_secrets(STORED), tmp_path)["b"].settings.bot_id == "222"
    with pytest.raises(ConfigError, match="the same bot"):
        configure_channels(settings.with_secrets(STORED | {"b": "111:again"}), tmp_path)


@pytest.mark.parametrize(
    ("written", "fault"),
    [
        ({"redis": {"url": "secret:a"}}, "redis.url: It cannot name a secret"),
        ({"gateway": {"metrics_token": "secret:"}}, "gateway.metrics_token: What follows secret:"),
        ({"gateway": {"metrics_token": "secret:torn"}}, "gateway.metrics_token: .* does not open"),
    ],
)
def test_a_reference_that_cannot_work_names_its_key(written, fault):
    with pytest.raises(ConfigError, match=fault):
        Settings.of(written).with_secrets(STORED)


@pytest.mark.slow
def test_a_missing_secret_stops_the_start_until_it_is_set(deploy):
    site = deploy({"providers.main.api_key": "secret:openai"})
    ended = site.run("serve", "--port", "0")
    assert ended.returncode == 1
    assert "providers.main.api_key" in ended.stderr
    assert "laneway secrets set openai" in ended.stderr

    assert pipe(site, f"{API_KEY}\n".encode(), "openai").returncode == 0
    store_secret(site, "metrics", "a token for metrics")
    replica = site.start(LANEWAY_GATEWAY__METRICS_TOKEN="secret:metrics")
    assert site.user(replica).ask("hello") == "echo: hello"
    for token, status in [("secret:metrics", 401), ("a token for metrics", 200)]:
        assert (
            replica.http.get("/metrics", headers={"Authorization": f"Bearer {token}"}).status_code == status
        )


@pytest.mark.slow
def test_a_providers_usual_variable_may_name_a_secret(deploy, model):
    site = deploy(model=None)
    store_secret(site, "openai", API_KEY)
    replica = site.start(OPENAI_API_KEY="secret:openai", OPENAI_BASE_URL=model.url, LANEWAY_MODEL=MODEL)
    assert site.user(replica).ask("hello") == "echo: hello"


@pytest.mark.slow
def test_a_check_and_a_port_in_use_need_neither_the_secrets_nor_redis(deploy):
    site = deploy({"channels.telegram.bot_token": "secret:bot"}, redis_url=None)
    assert site.cli("config", "check")["ok"]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ended = site.run("serve", "--port", str(taken.getsockname()[1]), "--json")
    assert "already in use" in json.loads(ended.stdout)["error"]
    assert not (site.home / "redis").exists()
