import re
from collections.abc import Mapping
from typing import Self

from pydantic import Field, HttpUrl, SecretStr, ValidationInfo, field_validator, model_validator

from agent_core.config.section import BaseUrl, HeaderSecret
from gateway.channels.settings import ChannelSettings

_ID = r"([UWCGD][A-Z0-9]{1,20})"
# Bare, as a mention, or in the link that Slack copies for a profile or a channel.
_PASTED = re.compile(
    rf"[@#]?{_ID}|<[@#]{_ID}(?:\|[^>]*)?>|https://[\w.-]+/(?:team|archives|client/\w+)/{_ID}/?(?:\?.*)?"
)
_TOKENS = {
    "bot_token": ("xoxb-", "the Bot User OAuth Token, under OAuth & Permissions"),
    "app_token": ("xapp-", "an App-Level Token with connections:write, under Basic Information"),
}


class SlackSettings(ChannelSettings):
    bot_token: HeaderSecret = Field(
        description="The Bot User OAuth Token, `xoxb-...`, with token rotation off."
    )
    signing_secret: HeaderSecret | None = Field(
        None,
        description="The Signing Secret, which turns `/slack` on. This or `app_token` is required; with "
        "both, either way is heard.",
    )
    app_token: HeaderSecret | None = Field(
        None, description="An App-Level Token, `xapp-...`, which turns Socket Mode on."
    )
    api_base: BaseUrl = Field(HttpUrl("https://slack.com/api"), description="The address of Slack's Web API.")

    @classmethod
    def normal_id(cls, typed: str) -> str:
        if not (pasted := _PASTED.fullmatch(typed)):
            raise ValueError(
                f"{typed!r} is not a Slack id, such as U012AB3CD, or C012AB3CD for a channel. "
                'A profile\'s menu has "Copy member ID", and a channel\'s has "Copy link"'
            )
        return "".join(pasted.groups(""))

    def check_among(self, earlier: Mapping[str, ChannelSettings], public_url: str) -> None:
        for name, other in earlier.items():
            if isinstance(other, SlackSettings) and other._tokens() & self._tokens():
                raise ValueError(f"channels.{name} has the same app, and an app serves only one channel")

    def extras(self) -> Mapping[str, str]:
        return {"slack_sdk": "slack"} if self.app_token else {}

    def _tokens(self) -> set[str]:
        return {token.get_secret_value() for token in (self.bot_token, self.app_token) if token}

    @field_validator("owners", "allow_from")
    @classmethod
    def _could_match(cls, ids: list[str], info: ValidationInfo) -> list[str]:
        for each in ids:
            if each.startswith("D"):
                raise ValueError(f'{each} is a conversation. Use "Copy member ID" in the person\'s profile')
            if each.startswith(("C", "G")) and info.field_name == "owners":
                raise ValueError(
                    f"{each} is a channel, which belongs in allow_from. Owners are named one by one"
                )
        return ids

    @field_validator("bot_token", "app_token")
    @classmethod
    def _not_another_token(cls, token: SecretStr, info: ValidationInfo) -> SecretStr:
        prefix, which = _TOKENS[str(info.field_name)]
        value = token.get_secret_value()
        if value.startswith("xoxe"):
            raise ValueError("This token expires within hours. Use an app that has token rotation off")
        if value.startswith(("xox", "xapp")) and not value.startswith(prefix):
            raise ValueError(f"It should start with {prefix}. Paste {which}")
        return token

    @field_validator("signing_secret")
    @classmethod
    def _not_a_token(cls, secret: SecretStr) -> SecretStr:
        if secret.get_secret_value().startswith(("xox", "xapp")):
            raise ValueError("That is a token. Paste the Signing Secret, under Basic Information")
        return secret

    @model_validator(mode="after")
    def _can_receive(self) -> Self:
        if not (self.signing_secret or self.app_token):
            raise ValueError("It needs an app_token for Socket Mode, or a signing_secret for the Events API")
        return self
