"""Turns a failed validation into faults that name the key and the likely fix."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, get_args, get_origin

from agent_core.errors import SetupError

if TYPE_CHECKING:
    from pydantic import ValidationError

    from agent_core.config.section import Section

ANY_NAME = "NAME"


@dataclass(frozen=True)
class Fault:
    key: str
    message: str

    def __str__(self) -> str:
        return f"{self.key}: {self.message}"


class ConfigError(SetupError):
    code = "config_error"

    def __init__(self, *faults: Fault) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = faults


def explain(error: ValidationError, model: type[Section], table: str | None = None) -> ConfigError:
    """`table` is where `model` stands in the file, unless that is the top."""
    faults = []
    for detail in error.errors(include_url=False, include_input=False):
        path = tuple(str(part) for part in detail["loc"])
        match detail["type"]:
            case "extra_forbidden":
                message = f"Unknown key. {_suggest(path, model)}"
            case "model_type" | "dict_type":
                message = _not_a_table(path, model)
            case "missing":
                message = "It is required."
            case "url_parsing" | "url_scheme":
                message = "It should be an address that starts with http:// or https://."
            case _:
                message = detail["msg"].removeprefix("Value error, ") + "."
        faults.append(Fault(".".join([table, *path] if table else path) or "config", message))
    return ConfigError(*faults)


def known_keys(annotation: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    from agent_core.config.section import Section

    if annotation is Any:
        yield path
    elif get_origin(annotation) is dict:
        yield from known_keys(get_args(annotation)[1], (*path, ANY_NAME))
    elif isinstance(annotation, type) and issubclass(annotation, Section):
        for name, field in annotation.model_fields.items():
            yield (*path, name)
            yield from known_keys(field.annotation, (*path, name))


def _suggest(path: tuple[str, ...], model: type[Section]) -> str:
    *table, typed = path
    known = list(known_keys(model))
    siblings = [
        key[-1]
        for key in known
        if len(key) == len(path) and all(a in (b, ANY_NAME) for a, b in zip(key, table, strict=False))
    ]
    # As other programs spell a table, such as mcpServers.
    run_together = "".join(path).replace("_", "").lower()
    if tables := [key for key in known if len(key) > len(path) and "".join(key) == run_together]:
        return f"Did you mean {'.'.join(tables[0])}?"
    if elsewhere := [".".join(key) for key in known if key[-1] == typed]:
        return f"Did you mean {' or '.join(elsewhere)}?"
    if close := get_close_matches(typed.lower(), siblings, n=1):
        return f"Did you mean {'.'.join([*table, close[0]])}?"
    return f"The keys here are {', '.join(siblings)}."


def _not_a_table(path: tuple[str, ...], model: type[Section]) -> str:
    *table, typed = path
    if {(*table, ANY_NAME, typed), (*table, ANY_NAME, ANY_NAME)} & set(known_keys(model)):
        return f"This key belongs in a named table, written [{'.'.join(table)}.{ANY_NAME}]."
    return f"This should be a table, written [{'.'.join(path)}]."
