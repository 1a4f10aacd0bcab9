"""The base of every feature's settings model."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    SecretStr,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from agent_core.config.references import SECRETS, Reference, refers, resolved, takes, unresolved


def as_list(value: object) -> object:
    """A list given as text, as in an environment variable: JSON, or words between commas."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("["):
        return orjson.loads(value)
    return [word.strip() for word in value.split(",") if word.strip()]


def number_as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _no_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("It takes a number, not true or false. For no limit, leave it out")
    return value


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
# The bounds come first, or they would be applied to None too.
Limit = Annotated[int | None, Field(ge=0, le=10**13), BeforeValidator(_no_switch)]
Dollars = Annotated[float | None, Field(ge=0, le=10**5), BeforeValidator(_no_switch)]
NumberOrText = Annotated[str, BeforeValidator(number_as_text)]
Words = Annotated[list[str], BeforeValidator(as_list)]
HeaderSecret = Annotated[SecretStr, AfterValidator(_fit_for_header)]


def _with_references(
    annotation: Any, value: object, check: ValidatorFunctionWrapHandler, info: ValidationInfo
) -> object:
    written = value
    if takes(annotation, list):
        with suppress(orjson.JSONDecodeError):
            value = as_list(value)
    if not refers(value):
        return check(written)
    secrets = (info.context or {}).get(SECRETS)
    return unresolved(value) if secrets is None else check(resolved(value, secrets))


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    def __init_subclass__(cls, **options: Any) -> None:
        """Lets every secret setting be a reference. A class's last validator wraps all its others."""
        super().__init_subclass__(**options)

        def outermost(
            model: type[Section], value: object, check: ValidatorFunctionWrapHandler, info: ValidationInfo
        ) -> object:
            annotation = model.model_fields[str(info.field_name)].annotation
            if model is cls and takes(annotation, SecretStr):
                return _with_references(annotation, value, check, info)
            return check(value)

        setattr(
            cls, f"_references_{len(cls.__mro__)}", field_validator("*", mode="wrap")(classmethod(outermost))
        )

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
        for item in self._items():
            if isinstance(item, Section):
                yield from item.secrets()
            elif isinstance(item, SecretStr) and not isinstance(item, Reference):
                yield item.get_secret_value()

    def awaits_secrets(self) -> bool:
        """Whether a setting here or below is still a reference, so that a check of its value must wait."""
        return any(
            item.awaits_secrets() if isinstance(item, Section) else isinstance(item, Reference)
            for item in self._items()
        )

    def _items(self) -> Iterator[object]:
        for _, value in self:
            yield from (
                value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
            )
