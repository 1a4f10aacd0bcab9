import re
import sys

import pytest

from agent_core.config.faults import ConfigError
from gateway.channels.configured import configure_channels
from gateway.settings import read_settings

EMAIL = """[channels.email]
address = "Agent@Bot.example"
password = "a-password"
imap_host = "mail.bot.example"
authserv_id = "mx.bot.example;"
"""


@pytest.fixture
def read(tmp_path, monkeypatch):
    def read(toml):
        monkeypatch.setattr("os.environ", {})
        (tmp_path / "config.toml").write_text(toml, encoding="utf-8")
        return configure_channels(read_settings(tmp_path, None), tmp_path)["email"].settings

    return read


def test_four_settings_are_enough_and_the_password_may_be_a_stored_secret(read):
    settings = read(EMAIL.replace("a-password", "secret:MAIL"))
    assert settings.imap[1:5] == ("mail.bot.example", 993, "implicit", "agent@bot.example")
    assert settings.smtp[1:5] == ("mail.bot.example", 587, "starttls", "agent@bot.example")
    assert settings.authserv_id == "mx.bot.example"


def test_addresses_are_taken_as_people_paste_them(read):
    typed = (
        "[' A@B.example', 'A L <a@b.example>', 'mailto:a@b.example', 'email:a%40b.example', 'a@ß.example']"
    )
    assert read(f"{EMAIL}owners = {typed}").owners == [*["a@b.example"] * 4, "a@xn--zca.example"]


@pytest.mark.parametrize(
    ("toml", "fault"),
    [
        (EMAIL + 'imap_tls = "none"', 'imap_tls = "none" is only for a server on loopback'),
        (EMAIL + 'smtp_tls = "none"', 'smtp_tls = "none" is only for a server on loopback'),
        (EMAIL + 'smtp_host = "mail.bot.example:587"', "The port goes in smtp_port"),
        (EMAIL + 'ca_file = "missing.pem"', "should be a PEM file"),
        (EMAIL + 'allow_from = "*@bot.example"', "Name people one by one"),
        (EMAIL + 'allow_from = "a@b.example; c@b.example"', "is not one address"),
        (EMAIL.replace("mx.bot.example;", "*"), "It is the first word in"),
        (EMAIL.replace("a-password", ""), "password: It is empty"),
        (EMAIL + EMAIL.replace("email", "work") + 'kind = "email"', "has the same mailbox"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_mistake_is_named_with_its_fix(read, toml, fault):
    with pytest.raises(ConfigError, match=re.escape(fault)):
        read(toml)


def test_a_missing_library_names_the_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "imapclient", None)
    with pytest.raises(ConfigError, match="It needs the extra email"):
        read(EMAIL)
