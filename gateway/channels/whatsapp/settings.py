import re
import unicodedata
from typing import Self

from pydantic import Field, HttpUrl, field_validator, model_validator

from agent_core.config.section import BaseUrl, HeaderSecret, NumberOrText
from gateway.channels.settings import ChannelSettings

# What stands for a person whose number is hidden, such as US.13491208655302741918.
SCOPED_ID = re.compile(r"[A-Z]{2}\.[A-Za-z0-9.]{1,140}")


class WhatsAppSettings(ChannelSettings):
    access_token: HeaderSecret = Field(description="The token for sending and downloading.")
    app_secret: HeaderSecret = Field(description="The app's secret, which checks `X-Hub-Signature-256`.")
    verify_token: HeaderSecret = Field(description="The text that Meta must send in its handshake.")
    phone_number_id: NumberOrText = Field(
        description="The id of the business number. Messages to the app's other numbers are ignored."
    )
    api_base: BaseUrl = Field(
        HttpUrl("https://graph.facebook.com/v26.0"), description="The Graph API's address, with its version."
    )
    sends_per_second: float = Field(
        70,
        gt=0,
        le=10_000,
        description="Messages sent over all replicas. Meta allows a number 80, unless it has raised that.",
    )
    template: str | None = Field(
        None, min_length=1, description="An approved template, sent once the 24-hour window has closed."
    )
    template_language: str = Field("en_US", min_length=1, description="The template's language.")
    template_takes_text: bool = Field(
        False, description="Whether the template's body has one parameter, `{{1}}`, for the reply."
    )

    @classmethod
    def normal_id(cls, typed: str) -> str:
        if SCOPED_ID.fullmatch(typed):
            return typed
        # Spaces, dashes, brackets and the invisible marks that come with a number copied from the app.
        signs = unicodedata.normalize("NFKC", typed).replace("(0)", "")
        kept = "".join(sign for sign in signs if unicodedata.category(sign)[0] not in "PZC")
        number = re.fullmatch(r"(\+|00)?([1-9][0-9]{6,14})", kept)
        # Ten digits in groups with no prefix are a national number, and would silently match nobody.
        if not number or (not number[1] and len(kept) <= 10 and kept != typed):
            raise ValueError(f"{typed!r} is not a whole number. Start it with + and the country code")
        return number[2]

    @field_validator("phone_number_id")
    @classmethod
    def _not_the_number(cls, number_id: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9_]+", number_id):
            raise ValueError("Give the Phone number ID from Meta's API Setup page, not the number itself")
        return number_id

    @model_validator(mode="after")
    def _template_is_named(self) -> Self:
        if not self.template and self.model_fields_set & {"template_language", "template_takes_text"}:
            raise ValueError("template_language and template_takes_text need a template")
        return self
