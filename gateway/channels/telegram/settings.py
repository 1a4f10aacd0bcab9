import re
from typing import Literal, Self

from pydantic import HttpUrl, SecretStr, field_validator, model_validator

from agent_core.config.section import BaseUrl, HeaderSecret
from gateway.channels.settings import ChannelSettings


class TelegramSettings(ChannelSettings):
    bot_token: HeaderSecret
    mode: Literal["webhook", "polling"] | None = None
    webhook_secret: HeaderSecret | None = None
    api_base: BaseUrl = HttpUrl("https://api.telegram.org")

    @classmethod
    def normal_id(cls, typed: str) -> str:
        if not re.fullmatch(r"-?[0-9]{1,20}", typed):
            raise ValueError(f"{typed!r} is not a numeric id. Write to the bot, and it will tell you yours")
        return str(int(typed))

    @field_validator("bot_token")
    @classmethod
    def _whole_token(cls, token: SecretStr) -> SecretStr:
        if not re.fullmatch(r"[0-9]+:[A-Za-z0-9_-]+", token.get_secret_value()):
            raise ValueError("It should look like 123456:ABC-def. Paste the whole token from @BotFather")
        return token

    @field_validator("webhook_secret")
    @classmethod
    def _as_telegram_takes_it(cls, secret: SecretStr) -> SecretStr:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,256}", secret.get_secret_value()):
            raise ValueError("Telegram takes up to 256 of A-Z a-z 0-9 _ -. `openssl rand -hex 32` makes one")
        return secret

    @model_validator(mode="after")
    def _webhook_is_guarded(self) -> Self:
        if self.mode == "webhook" and not self.webhook_secret:
            raise ValueError('mode = "webhook" needs a webhook_secret. `openssl rand -hex 32` makes one')
        return self

    @property
    def polls(self) -> bool:
        return self.mode == "polling" or not self.webhook_secret
