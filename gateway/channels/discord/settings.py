import re
from collections.abc import Mapping
from typing import Self

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator

from agent_core.config.section import BaseUrl, HeaderSecret, NumberOrText
from gateway.channels.settings import ChannelSettings

SNOWFLAKE = re.compile(r"[0-9]{1,20}")
# An id, a mention of a person or a channel, or a link to either.
_PASTED_ID = re.compile(
    r"([0-9]{1,20})|<(?:@!?|#)([0-9]{1,20})>"
    r"|https://(?:\w+\.)?discord(?:app)?\.com/(?:users|channels/[0-9]+)/([0-9]{1,20})/?"
)


class DiscordSettings(ChannelSettings):
    bot_token: HeaderSecret = Field(description="The token from the developer portal's Bot page.")
    application_id: NumberOrText = Field(
        description="The Application ID, from General Information. An application serves one channel."
    )
    public_key: str | None = Field(
        None, description="The Public Key, from General Information. Without it, `/discord` is not served."
    )
    gateway: bool = Field(True, description="Whether to connect to Discord's Gateway.")
    api_base: BaseUrl = Field(
        HttpUrl("https://discord.com/api/v10"),
        description="Discord's API. The Gateway's address is asked for here, and must be on Discord's "
        "hosts or this one.",
    )

    @classmethod
    def normal_id(cls, typed: str) -> str:
        if not (match := _PASTED_ID.fullmatch(typed)):
            fix = "Turn on Developer Mode in Discord, right-click it, and choose Copy ID"
            raise ValueError(f"{typed!r} is not the numeric id of a person or a channel. {fix}")
        return "".join(match.groups(""))

    def check_among(self, earlier: Mapping[str, ChannelSettings], public_url: str) -> None:
        for name, other in earlier.items():
            if isinstance(other, DiscordSettings) and other.application_id == self.application_id:
                raise ValueError(f"channels.{name} has the same application, which serves only one channel")

    def extras(self) -> Mapping[str, str]:
        """With a webhook, commands work without it, and the listener says what is missing."""
        return {} if self.public_key else {"discord": "discord"}

    @field_validator("bot_token")
    @classmethod
    def _bare_token(cls, token: SecretStr) -> SecretStr:
        bare = token.get_secret_value().removeprefix("Bot ").strip()
        if " " in bare:
            raise ValueError("It has a space in it. Paste the token from the developer portal's Bot page")
        return SecretStr(bare)

    @field_validator("application_id")
    @classmethod
    def _numeric(cls, typed: str) -> str:
        if not SNOWFLAKE.fullmatch(typed):
            raise ValueError("It is the number under Application ID in the developer portal")
        return typed

    @field_validator("public_key")
    @classmethod
    def _whole_key(cls, typed: str | None) -> str | None:
        if typed is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", typed):
            raise ValueError("It is the 64 hex digits under Public Key in the developer portal")
        return typed and typed.lower()

    @model_validator(mode="after")
    def _has_a_way_in(self) -> Self:
        if not (self.gateway or self.public_key):
            raise ValueError("gateway = false needs a public_key, or nothing could reach the bot")
        return self
