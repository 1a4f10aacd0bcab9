"""The base of every feature's settings model."""

from collections.abc import Iterator
from typing import Annotated, Any

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    HttpUrl,
    SecretStr,
    model_validator,
)
from pydantic_core import PydanticCustomError


def as_list(value: object) -> object:
    """A list given as text, as in an environment variable: JSON, or words between commas."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("["):
        return orjson.loads(value)
    return [word.strip() for word in value.split(",") if word.strip()]


def number_as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _fit_for_header(secret: SecretStr) -> SecretStr:
    value = secret.get_secret_value().strip()
    if not value:
        raise ValueError("It is empty. Give it a value, or leave it out")
    if not (value.isascii() and value.isprintable()):
        raise ValueError("It holds a character that an HTTP header cannot carry. Paste it again")
    return SecretStr(value)


def _holds_no_secret(url: HttpUrl) -> HttpUrl:
    if url.username or url.password or url.query:
        raise ValueError("It takes no user, password or query. The key has a setting of its own")
    return url


BaseUrl = Annotated[HttpUrl, AfterValidator(_holds_no_secret)]
NumberOrText = Annotated[str, BeforeValidator(number_as_text)]
Words = Annotated[list[str], BeforeValidator(as_list)]
HeaderSecret = Annotated[SecretStr, AfterValidator(_fit_for_header)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _no_switch_for_a_number(cls, data: Any) -> Any:
        """pydantic would read `port = true` as port 1."""
        for key, value in data.items() if isinstance(data, dict) else ():
            field = cls.model_fields.get(key)
            if isinstance(value, bool) and field and field.annotation in (int, float):
                raise PydanticCustomError("number", "{key} takes a number, not true or false", {"key": key})
        return data

    def secrets(self) -> Iterator[str]:
        """Every secret value in this section and below, for redaction."""
        for _, value in self:
            items = (
                value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
            )
            for item in items:
                if isinstance(item, SecretStr):
                    yield item.get_secret_value()
                elif isinstance(item, Section):
                    yield from item.secrets()
