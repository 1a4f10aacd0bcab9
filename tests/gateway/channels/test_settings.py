import json
import re

import pytest

from agent_core.config.faults import ConfigError
from gateway.channels.configured import configure_channels
from gateway.settings import read_settings

TELEGRAM = '[channels.telegram]\nbot_token = "1:abcdefghij"\n'
WHATSAPP = (
    '[channels.whatsapp]\naccess_token = "a"\napp_secret = "b"\nverify_token = "c"\nphone_number_id = 1\n'
)
HOOK = '[hooks.a]\nscheme = "github"\nsecret = "s"\n'


@pytest.fixture
def read(tmp_path, monkeypatch):
    def read(toml, **variables):
        monkeypatch.setattr("os.environ", variables)
        (tmp_path / "config.toml").write_text(toml, encoding="utf-8")
        channels = configure_channels(read_settings(tmp_path, None), tmp_path)
        return next(iter(channels.values())).settings

    return read


@pytest.mark.parametrize(
    "typed",
    [
        "+44 20 7946 0000",
        "+44 (0)20 7946-0000",
        "0044.20.7946.0000",
        "\u202a+44\u00a020\u20117946\u20110000\u202c",
        "\uff0b\uff14\uff14 2079460000",
        442079460000,
    ],
)
def test_a_number_is_read_however_people_type_it(read, typed):
    assert read(WHATSAPP + f"allow_from = [{json.dumps(typed)}]").allow_from == ["442079460000"]


@pytest.mark.parametrize("typed", ["[1001, ' 1002 ']", "'1001, 1002'", "'[1001, 1002]'"])
def test_ids_are_numbers_or_text(read, typed):
    assert read(TELEGRAM + f"owners = {typed}").owners == ["1001", "1002"]


def test_ids_are_taken_as_the_bot_shows_them(read):
    settings = read(TELEGRAM + 'owners = "telegram:1001"\nallow_from = "telegram:group:-1, telegram:-2"')
    assert (settings.owners, settings.allow_from) == (["1001"], ["-1", "-2"])
    assert read(WHATSAPP + 'owners = "whatsapp:US.1, whatsapp:15550100001"').owners == ["US.1", "15550100001"]
    for destination in ("telegram:group:-100123", "telegram:group:-100123:7", "telegram:-100123:7"):
        read(TELEGRAM + HOOK + f'deliver_to = "{destination}"')


def test_variables_alone_set_a_channel_up(read):
    settings = read("", LANEWAY_CHANNELS__TELEGRAM__BOT_TOKEN="1:abc", LANEWAY_CHANNELS__TELEGRAM__OWNERS="7")
    assert (settings.polls, settings.owners) == (True, ["7"])
    with pytest.raises(ConfigError, match="Did you mean LANEWAY_CHANNELS__TELEGRAM__BOT_TOKEN"):
        read("", LANEWAY_CHANNELS_TELEGRAM_BOT_TOKEN="1:abc")


@pytest.mark.parametrize(
    ("toml", "fault"),
    [
        ("[channels.telegram]", "channels.telegram.bot_token: It is required"),
        ('[channels.telegram]\nbot_token = "bot1:abc"', "should look like"),
        ('[channels]\nbot_token = "1:abc"', "belongs in a named table"),
        (TELEGRAM + 'mode = "webhook"', "needs a webhook_secret"),
        (TELEGRAM + 'webhook_secret = "a b"', "Telegram takes up to 256"),
        (TELEGRAM + "allow_form = []", "channels.telegram.allow_form: Unknown key. Did you mean allow_from?"),
        (TELEGRAM + 'owners = ["@ada"]', "not a numeric id"),
        (TELEGRAM + 'owners = ["*"]', "named one by one"),
        (TELEGRAM + 'owners = ["telegram:group:-100123"]', "is a group, which belongs in allow_from"),
        (TELEGRAM + TELEGRAM.replace("telegram", "work") + 'kind = "telegram"', "has the same bot"),
        (TELEGRAM + 'webhook_secret = "s"\n[gateway]\npublic_url = "http://bot.example"', "only HTTPS"),
        (WHATSAPP + '[gateway]\npublic_url = "https://bot.example/whatsapp/"', "Leave /whatsapp off"),
        (TELEGRAM.replace("telegram", "telegarm"), "Did you mean telegram?"),
        (TELEGRAM.replace("telegram", "hook") + 'kind = "telegram"', "Choose another name"),
        (WHATSAPP.replace('app_secret = "b"\n', ""), "channels.whatsapp.app_secret: It is required"),
        (WHATSAPP.replace('"b"', '""'), "app_secret: It is empty"),
        (WHATSAPP + 'allow_from = ["020 7946 0000"]', "country code"),
        (WHATSAPP + 'allow_from = ["(555) 010-0001"]', "country code"),
        (WHATSAPP + "template_takes_text = true", "need a template"),
        (TELEGRAM + HOOK + 'deliver_to = "whatsapp:1"', "hooks.a.deliver_to: Write it as CHANNEL:CHAT"),
        (TELEGRAM + HOOK + 'deliver_to = "telegram:@ada"', "not a numeric id"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_mistake_is_named_with_its_fix(read, toml, fault):
    with pytest.raises(ConfigError, match=re.escape(fault)):
        read(toml)
