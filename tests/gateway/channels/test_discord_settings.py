import re
import sys

import pytest

from agent_core.config.faults import ConfigError
from gateway.channels.configured import configure_channels
from gateway.settings import read_settings

DISCORD = '[channels.discord]\nbot_token = "Bot a.b.c"\napplication_id = 123\n'
KEY = f'public_key = "{"A" * 64}"\n'


@pytest.fixture
def read(tmp_path, monkeypatch):
    def read(toml):
        monkeypatch.setattr("os.environ", {})
        (tmp_path / "config.toml").write_text(toml)
        return configure_channels(read_settings(tmp_path, None), tmp_path)["discord"].settings

    return read


def test_values_are_taken_as_people_paste_them(read):
    ids = '[1, "<@2>", "<@!3>", "<#4>", "discord:group:5", "https://discord.com/channels/9/6"]'
    settings = read(f"{DISCORD}{KEY}allow_from = {ids}")
    assert settings.allow_from == list("123456")
    assert (settings.bot_token.get_secret_value(), settings.public_key) == ("a.b.c", "a" * 64)


@pytest.mark.parametrize(
    ("toml", "fault"),
    [
        ("[channels.discord]\napplication_id = 1", "bot_token: It is required"),
        (DISCORD.replace("123", '"my app"'), "under Application ID"),
        (DISCORD + 'public_key = "abc"', "64 hex digits"),
        (DISCORD + "gateway = false", "needs a public_key"),
        (DISCORD + 'owners = ["ada#1234"]', "Copy ID"),
        (DISCORD + 'allow_from = ["<@&7>"]', "of a person or a channel"),
        (DISCORD + DISCORD.replace("discord", "work") + 'kind = "discord"', "has the same application"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_mistake_is_named_with_its_fix(read, toml, fault):
    with pytest.raises(ConfigError, match=re.escape(fault)):
        read(toml)


def test_a_missing_extra_stops_the_start_unless_there_is_a_webhook(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "discord", None)
    with pytest.raises(ConfigError, match=re.escape("pip install -e '.[discord]'")):
        read(DISCORD)
    assert read(DISCORD + KEY).public_key
