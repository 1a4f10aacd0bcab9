"""`laneway onboard` with flags."""

import json
import subprocess
import tomllib

import pytest

from gateway.onboarding.first_answer import QUESTION
from tests.standins.openai_server import API_KEY, MODEL, fail
from tests.support.deployment import LANEWAY

EARLIER = """\
# Mine.
memory.embedder = "none"  # it is slow here
agent.provider = "spare"
local_model.enabled = true

[providers.spare]
kind = "ollama"

[providers.main]
api_key = "secret:openai_api_key"
temperature = 0.5

[channels.telegram]
bot_token = "1:old"
owners = [7]
"""


def onboard(site, model, *more, key=API_KEY, **variables):
    flags = ["--provider", "openai", "--base-url", model.url, "--model", MODEL, "--key-env", "LANEWAY_K"]
    ended = site.run("onboard", *flags, "--json", *more, LANEWAY_K=key, **variables)
    assert key not in ended.stdout + ended.stderr
    return ended.returncode, json.loads(ended.stdout)


def with_bot(telegram):
    return (
        "--telegram-token-env",
        "LANEWAY_T",
        "--telegram-api-base",
        telegram.url,
        "--telegram-owner",
        "1001",
    )


def test_a_new_home_gets_a_private_config_sealed_secrets_and_a_first_answer(site, model, telegram):
    status, result = onboard(
        site, model, *with_bot(telegram), key=f' "{API_KEY}"\n', LANEWAY_T=telegram.token
    )

    assert (status, result["response"], result["telegram"]) == (0, f"echo: {QUESTION}", telegram.username)
    assert site.config.stat().st_mode & 0o777 == 0o600
    assert tomllib.loads(site.config.read_text())["providers"]["main"]["api_key"] == "secret:openai_api_key"
    on_disk = b"".join(file.read_bytes() for file in site.home.rglob("*") if file.is_file())
    assert API_KEY.encode() not in on_disk
    assert telegram.token.encode() not in on_disk

    site.start(LANEWAY_MEMORY__EMBEDDER="none")
    chat = telegram.private({"id": 1001, "is_bot": False, "first_name": "Ada"})
    telegram.push(chat.text("Hello"))
    assert "echo" in telegram.wait_for(chat)[0]


@pytest.mark.slow
def test_an_existing_config_and_its_secrets_are_kept(site, model, telegram):
    site.config.write_text(EARLIER)
    earlier_key = [LANEWAY, "secrets", "set", "openai_api_key"]
    subprocess.run(earlier_key, input=b"sk-earlier-0123456789", env=site.environment(), check=True)

    assert onboard(site, model)[1]["code"] == "not_confirmed"
    status, result = onboard(site, model, "--yes", *with_bot(telegram), LANEWAY_T=telegram.token)

    assert (status, result["secrets"]) == (0, ["openai_api_key_2", "telegram_bot_token"])
    assert (site.home / "config.toml.before-1").read_text() == EARLIER
    text = site.config.read_text()
    assert text.startswith('# Mine.\nmemory.embedder = "none"  # it is slow here\n')
    written = tomllib.loads(text)
    assert written["providers"]["spare"] == {"kind": "ollama"}
    assert written["local_model"] == {"enabled": False}
    assert "temperature" not in written["providers"]["main"]
    assert (written["agent"]["provider"], written["channels"]["telegram"]["owners"]) == ("main", [7, 1001])


def test_what_is_refused_leaves_nothing(site, model, telegram):
    before = sorted(site.home.iterdir())
    assert "refused the API key" in onboard(site, model, key="sk-wrong-0123456789")[1]["error"]
    assert "@BotFather" in onboard(site, model, *with_bot(telegram), LANEWAY_T="1:wrong")[1]["error"]
    assert "space" in onboard(site, model, key=f"{API_KEY}\nOTHER=secret")[1]["error"]
    assert "outrank" in onboard(site, model, LANEWAY_PROVIDERS__MAIN__MODEL="other")[1]["error"]
    assert "outrank" in onboard(site, model, LANEWAY_AGENT__PROVIDER="other")[1]["error"]
    assert sorted(site.home.iterdir()) == before

    site.config.write_text("[providers\n")
    assert "not valid TOML" in onboard(site, model, "--yes")[1]["error"]
    assert site.config.read_text() == "[providers\n"


@pytest.mark.slow
def test_a_config_that_cannot_be_written_takes_its_secrets_back(site, model):
    (site.home / "plain").touch()
    status, result = onboard(site, model, "--config", f"{site.home}/plain/config.toml")
    assert (status, result["code"]) == (1, "setup_error")
    assert site.cli("secrets", "list") == []


@pytest.mark.slow
def test_a_failed_first_turn_says_that_the_setup_is_saved_and_leaves_no_dead_letter(site, model):
    model.on(QUESTION, fail(400, "This model does not support tools."))
    flags = ["--provider", "openai", "--base-url", model.url, "--key-stdin"]
    pasted = f"\ufeffexport OPENAI_API_KEY='{API_KEY}'\r\n".encode()
    ended = subprocess.run(
        [LANEWAY, "onboard", *flags], input=pasted, env=site.environment(), capture_output=True
    )

    assert ended.returncode == 1
    assert b"The setup is saved" in ended.stderr
    assert b"does not support tools" in ended.stderr
    assert site.cli("dead-letters", "list") == []
    assert site.cli("models", "test")[0]["ok"]


@pytest.mark.slow
def test_a_config_of_dotted_keys_keeps_its_meaning_and_live_values_are_not_saved_under(deploy, model):
    site = deploy(
        {"providers.spare.kind": "ollama", "agent.provider": "spare", "log.level": "debug"}, model=None
    )
    file = site.home / "config.toml"
    before = tomllib.loads(file.read_text())

    assert onboard(site, model, "--yes")[0] == 0
    after = tomllib.loads(file.read_text())
    assert after["providers"].pop("main")["model"] == MODEL
    assert after == before | {"agent": {"provider": "main"}}

    site.cli("config", "set", "agent.provider", "spare")
    assert "live value would outrank" in onboard(site, model, "--yes")[1]["error"]
