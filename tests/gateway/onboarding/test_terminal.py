"""`laneway onboard` on a pseudo-terminal."""

import tomllib

import pytest

from gateway.onboarding.first_answer import QUESTION
from tests.standins.openai_server import API_KEY, MODEL
from tests.support.deployment import LANEWAY
from tests.support.terminal import CTRL_C, Terminal

pytestmark = [pytest.mark.slow, pytest.mark.timeout(180)]


def answer(terminal, question, typed="", times=1):
    terminal.expect(question, times)
    terminal.enter(typed)


def test_wrong_answers_are_asked_for_again_and_no_secret_is_shown(site, model, telegram):
    environment = site.environment(OPENAI_API_KEY="sk-stale-0123456789", OPENAI_BASE_URL=model.url)
    with Terminal([LANEWAY, "onboard", "--telegram-api-base", telegram.url], environment) as terminal:
        terminal.expect("from OPENAI_API_KEY")
        answer(terminal, "Number [1]:", "99")
        answer(terminal, "Number [1]:", times=2)
        answer(terminal, "Model [", MODEL)
        terminal.expect("refused the API key")
        answer(terminal, "Number [1]:", times=3)
        answer(terminal, "API key (hidden", f"  \u201c{API_KEY}\u201d ")
        answer(terminal, "Add a Telegram bot?", "y")
        answer(terminal, "Bot token", "1:wrong")
        answer(terminal, "Bot token", telegram.token, times=2)
        answer(terminal, "Telegram id", "@ada")
        answer(terminal, "Telegram id", times=2)

        assert terminal.wait() == 0
        assert f"echo: {QUESTION}" in terminal.text
        assert b"pair approve CODE --principal owner" in terminal.raw
        for secret in (API_KEY, telegram.token, "sk-stale-0123456789"):
            assert secret.encode() not in terminal.raw
    assert tomllib.loads(site.config.read_text())["providers"]["main"]["model"] == MODEL


def test_ctrl_c_saves_nothing(site, model):
    before = sorted(site.home.iterdir())
    held = model.hold("Say OK.")
    environment = site.environment(OPENAI_API_KEY=API_KEY, OPENAI_BASE_URL=model.url)
    with Terminal([LANEWAY, "onboard"], environment) as terminal:
        answer(terminal, "Number [1]:")
        answer(terminal, "Model [")
        held.reached()
        terminal.type(CTRL_C)
        assert terminal.wait() == 130
        assert "Nothing was saved" in terminal.text
    held.release()
    assert sorted(site.home.iterdir()) == before
