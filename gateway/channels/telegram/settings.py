import re
from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator

from agent_core.config.references import Reference
from agent_core.config.section import BaseUrl, HeaderSecret
from gateway.channels.settings import ChannelSettings


class TelegramSettings(ChannelSettings):
    bot_token: HeaderSecret = Field(description="The token from @BotFather.")
    mode: Literal["webhook", "polling"] | None = Field(
        None,
        description="How updates arrive. Unset, `webhook` if there is a `webhook_secret`, and else "
        "`polling`.",
    )
    webhook_secret: HeaderSecret | None = Field(
        None, description="Up to 256 of `A-Z a-z 0-9 _ -`. Telegram sends it with each update."
    )
    api_base: BaseUrl = Field(
        HttpUrl("https://api.telegram.org"), description="The Bot API's address, for a server of your own."
    )

    @classmethod
    def normal_id(cls, typed: str) -> str:
        if not re.fullmatch(r"-?[0-9]{1,20}", typed):
            raise ValueError(f"{typed!r} is not a numeric id, such as 1001, or -100123 for a group")
        return str(int(typed))

    def check_among(self, earlier: Mapping[str, ChannelSettings], public_url: str) -> None:
        for name, other in earlier.items():
            if isinstance(other, TelegramSettings) and other._same_bot(self):
                raise ValueError(f"channels.{name} has the same bot, and a bot serves only one channel")
        if public_url.startswith("http://") and not self.polls:
            raise ValueError("Telegram calls only HTTPS. Start gateway.public_url with https://, or poll")

    def _same_bot(self, other: "TelegramSettings") -> bool:
        if isinstance(self.bot_token, Reference):
            return self.bot_token == other.bot_token
        return self.bot_id == other.bot_id

    @field_validator("owners")
    @classmethod
    def _people_only(cls, ids: list[str]) -> list[str]:
        if group := next((each for each in ids if each.startswith("-")), None):
            raise ValueError(f"{group} is a group, which belongs in allow_from. Owners are named one by one")
        return ids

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
    def bot_id(self) -> str:
        return self.bot_token.get_secret_value().partition(":")[0]

    @property
    def polls(self) -> bool:
        return self.mode == "polling" or not self.webhook_secret
