"""Providers as configured."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, SecretStr, model_validator

from agent_core.config.loading import validated
from agent_core.config.references import Secrets
from agent_core.config.section import BaseUrl, HeaderSecret, Limit, NumberOrText, Section, as_list
from agent_core.providers.presets import PRESETS, RESERVED_KINDS, USUAL_WINDOW
from agent_core.providers.window import SMALLEST

Tier = Literal["light", "medium", "heavy", "local"]
MAX_PRICE = 10_000


class Price(Section):
    """Dollars for a million tokens."""

    input: float = Field(ge=0, le=MAX_PRICE, description="Dollars for a million tokens of input.")
    output: float = Field(ge=0, le=MAX_PRICE, description="Dollars for a million tokens of output.")
    cached_input: float | None = Field(
        None,
        ge=0,
        le=MAX_PRICE,
        description="Dollars for a million tokens read from the cache. Unset, it is `input`.",
    )
    cache_write: float | None = Field(
        None,
        ge=0,
        le=MAX_PRICE,
        description="Dollars for a million tokens written to the cache. Unset, it is `input`.",
    )


class ProviderSettings(Section):
    kind: str = Field(
        "openai",
        description="The kind of service, such as `openai`, `anthropic`, `gemini` or `ollama`, or a "
        "plugin's. It gives the defaults.",
    )
    base_url: BaseUrl | None = Field(None, description="The server's address. Unset, that of the kind.")
    api_key: HeaderSecret | None = Field(None, description="The key, which a hosted service needs.")
    api_keys: Annotated[list[HeaderSecret], BeforeValidator(as_list)] = Field(
        default_factory=list, description='More keys for the same model. Each may be `"secret:NAME"`.'
    )
    model: str | None = Field(
        None, min_length=1, description="The model's name on that server. Unset, the kind's usual one."
    )
    tier: Tier | None = Field(
        None,
        description="The tier that it serves. Agents and conversations may ask for a tier in place of a "
        "provider.",
    )
    priority: int = Field(
        100, description="Within its tier the lowest goes first, and equals go in the config's order."
    )
    daily_requests: Limit = Field(
        None, description="The most calls in a day. One that the provider turns away does not count."
    )
    daily_tokens: Limit = Field(None, description="The most tokens in a day, reserved as for a cap.")
    price: Price | None = Field(None, description="What its tokens cost, in place of the built-in prices.")
    context_window: int | None = Field(
        None,
        ge=SMALLEST,
        le=10**9,
        description="The tokens that the model takes, which long conversations are kept within. Unset, it "
        "is 128,000, or 8,192 for `ollama`.",
    )
    temperature: float | None = Field(
        None, ge=0, le=2, description="The sampling temperature, sent only if set."
    )
    max_tokens: int | None = Field(
        None,
        ge=1,
        le=10**9,
        description="The longest answer. Unset, it is left to the provider, unless a cap applies.",
    )
    reasoning_effort: NumberOrText | None = Field(
        None, description="How much the model reasons before it answers, sent only if set."
    )
    vision: bool = Field(
        True,
        description="Whether the model takes images. If the default model does not, a photo gets a short "
        "reply and no model call.",
    )
    max_retries: int = Field(
        2, ge=0, le=10, description="Further tries after a rate limit, a 5xx or a broken stream."
    )
    first_byte_timeout_secs: float | None = Field(
        None, gt=0, description="The longest wait for an answer to begin. Unset, it is `stall_timeout_secs`."
    )
    stall_timeout_secs: float = Field(120, gt=0, description="The longest silence in mid-stream.")

    @model_validator(mode="after")
    def _has_key(self) -> Self:
        if self.kind in RESERVED_KINDS and self.lacks_key:
            raise ValueError("Set api_key, or base_url for a server of your own")
        return self

    def with_secrets(self, stored: Secrets) -> "ProviderSettings":
        """The same, with a key that names a stored secret replaced by its value."""
        written = {key: value for key, value in self if key in self.model_fields_set}
        return validated(ProviderSettings, written, secrets=stored)

    def for_each_key(self) -> list["ProviderSettings"]:
        """An adapter takes one key."""
        if not self.api_keys:
            return [self]
        return [self.model_copy(update={"api_key": key, "api_keys": []}) for key in self.all_keys]

    @property
    def all_keys(self) -> list[SecretStr]:
        return [*dict.fromkeys([*([self.api_key] if self.api_key else []), *self.api_keys])]

    @property
    def lacks_key(self) -> bool:
        return self.kind in PRESETS and PRESETS[self.kind].needs_key and not (self.all_keys or self.base_url)

    @property
    def endpoint(self) -> str:
        return PRESETS[self.kind].endpoint(str(self.base_url or ""))

    @property
    def model_name(self) -> str:
        return self.model or (PRESETS[self.kind].model if self.kind in PRESETS else self.kind)

    @property
    def window_tokens(self) -> int:
        usual = PRESETS[self.kind].context_window if self.kind in PRESETS else USUAL_WINDOW
        return self.context_window or usual


@dataclass(frozen=True)
class ChosenProvider:
    name: str
    settings: ProviderSettings
    source: str
