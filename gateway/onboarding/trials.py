"""Tries what the user gave against the real service, before anything is stored."""

from contextlib import suppress
from pathlib import Path

import aiohttp

from agent_core.config.loading import validated
from agent_core.errors import LanewayError
from agent_core.providers.presets import PRESETS
from agent_core.providers.protocol import Failure, ProviderError
from agent_core.providers.settings import ProviderSettings
from agent_core.safety.redaction import Redactor
from gateway.channels.calls import call
from gateway.channels.telegram.api import BotApi
from gateway.channels.telegram.settings import TelegramSettings
from gateway.doctor.providers import greet, in_words, model_of
from gateway.onboarding.choices import ModelChoice, TelegramChoice

# A server of one's own may first have to load the model.
MODEL_SECS = 120
LISTING_SECS = 5


class ModelFailed(LanewayError):
    code = "provider_error"

    def __init__(self, message: str, failure: Failure) -> None:
        super().__init__(message)
        self.failure = failure


async def try_model(choice: ModelChoice, home: Path) -> str:
    """The model's name, once it has answered."""
    settings = validated(ProviderSettings, choice.table(choice.key))
    async with aiohttp.ClientSession() as http:
        model = model_of("main", settings, home, http)
        try:
            await greet(model, model.routes[0], MODEL_SECS)
        except ProviderError as error:
            raise ModelFailed(in_words(error, Redactor(settings.secrets())), error.failure) from None
    return model.name


async def served_models(choice: ModelChoice) -> list[str]:
    """What a server of one's own says that it has. Not every server says."""
    url = f"{PRESETS[choice.kind].root(choice.base_url or '')}/models"
    with suppress(LanewayError, KeyError, TypeError, ValueError):
        async with aiohttp.ClientSession() as http:
            listed = (await call(http, url, bearer=choice.key, secs=LISTING_SECS)).json()["data"]
        return [str(each["id"]) for each in listed if "embed" not in str(each["id"])]
    return []


def telegram_settings(choice: TelegramChoice) -> TelegramSettings:
    table = {"bot_token": choice.token, "api_base": choice.api_base, "owners": choice.owner}
    return validated(
        TelegramSettings, {key: value for key, value in table.items() if value}, channel="telegram"
    )


async def try_telegram(choice: TelegramChoice) -> tuple[str, bool]:
    """The bot's username, and whether it has a webhook, as one does that another program uses."""
    async with aiohttp.ClientSession() as http:
        api = BotApi(telegram_settings(choice), http)
        try:
            me = await api.call("getMe")
            hook = await api.call("getWebhookInfo")
        except LanewayError as error:
            if "Check bot_token" in error.message:
                error.message = (
                    "Telegram does not know this token. Send /token to @BotFather to see it again."
                )
            raise LanewayError(Redactor([choice.token])(error.message), code="telegram_error") from None
    return str(me["username"]), bool(hook["url"])
