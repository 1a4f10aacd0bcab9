"""Which settings are live, and what kind of value each key takes."""

from collections.abc import Iterator
from difflib import get_close_matches
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import SecretStr
from pydantic.fields import FieldInfo

from agent_core.config.dotted import KeyPath, join_key, split_key
from agent_core.config.faults import ANY_NAME, ConfigError, Fault
from agent_core.config.references import takes
from agent_core.config.section import Section
from gateway.channels.settings import ChannelSettings
from gateway.settings import Settings

Kind = Literal["text", "choice", "switch", "integer", "number", "list", "rules", "table", "secret", "secrets"]
MAX_KEY_CHARS = 300
# A table with the keys of it that are live; with none, all are. Whatever is added here must be read anew by
# agent_core/crew.py or gateway/api/edge.py. Nothing that names a program, a file or a sandbox belongs here.
LIVE: dict[KeyPath, tuple[str, ...]] = {
    ("providers",): (),
    ("agent",): (),
    ("agents", ANY_NAME): ("description", "persona", "model", "tier", "skills", "pool"),
    ("routing",): (),
    ("budget",): (),
    ("autonomy",): (),
    ("roles",): (),
    ("spawning",): (),
    ("goals",): ("max_active", "skills", "max_steps", "max_model_calls", "max_secs", "max_usd", "max_tokens"),
    ("skills",): ("timeout_secs", "max_schemas", "breaker_failures", "breaker_secs"),
    ("lanes",): ("max_queued", "max_queued_per_principal", "max_queued_total", "turn_timeout_secs"),
    ("gateway",): (
        "webhook_rate_limit_per_minute",
        "pair_rate_limit_per_minute",
        "unauthorized_rate_limit_per_minute",
        "max_open_calls",
        "max_open_calls_per_principal",
    ),
    ("channels", ANY_NAME): ("owners", "allow_from", "pairing", "queue_mode", "max_replies_per_day"),
    ("hooks", ANY_NAME): ("skills",),
}


def is_live(key: str) -> bool:
    """Whether a key, such as providers.main.model or providers.NAME.model, changes without a restart."""
    path = split_key(key)
    return any(
        len(path) > len(table) and _fits(table, path) and (not names or path[len(table)] in names)
        for table, names in LIVE.items()
    )


def path_of(typed: str) -> KeyPath:
    path = split_key(typed.strip()) if len(typed) <= MAX_KEY_CHARS else ()
    if not path:
        raise ConfigError(Fault("key", "Write a key with dots, such as agent.max_tool_iterations."))
    if path[:2] == ("budget", "principals") and len(path) > 4:
        # People leave out the quotes around email:ada@example.org.
        return (*path[:2], ".".join(path[2:-1]), path[-1])
    return path


def field_at(path: KeyPath) -> FieldInfo | None:
    """None for a table of further keys, and for a key that does not exist."""
    fields = _fields().items()
    return next((field for key, field in fields if len(key) == len(path) and _fits(key, path)), None)


def is_table(path: KeyPath) -> bool:
    return any(len(key) > len(path) and _fits(key, path) for key in _fields())


def unknown_key(path: KeyPath, present: list[str]) -> Fault:
    """`present` are the keys that the settings have now, with the names of their tables."""
    typed = join_key(path)
    alike = [
        join_key([path[place] if part == ANY_NAME else part for place, part in enumerate(key)])
        for key in _fields()
        if len(key) == len(path) and key[0] == path[0]
    ]
    known = [key for key in dict.fromkeys([*present, *alike]) if key != typed]
    same_end = [key for key in known if key.endswith(f".{path[-1]}")]
    close = sorted(get_close_matches(typed, same_end, 3, 0), key=lambda key: not is_live(key))
    close = close or get_close_matches(typed, known, 1)
    hint = f"Did you mean {close[0]}?" if close else "`laneway config get` lists the keys."
    return Fault(typed, f"Unknown key. {hint}")


def bare(annotation: Any) -> Any:
    """Without its None and its constraints."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return bare(next(each for each in get_args(annotation) if each is not NoneType))
    return annotation


def section_in(annotation: Any) -> type[Section] | None:
    found = bare(annotation)
    return found if isinstance(found, type) and not get_origin(found) and issubclass(found, Section) else None


def choices_of(field: FieldInfo) -> list[str]:
    found = bare(field.annotation)
    if get_origin(found) is Literal:
        return [*map(str, get_args(found))]
    return [str(each.value) for each in found] if isinstance(found, type(Enum)) else []


def kind_of(field: FieldInfo) -> Kind:
    found = bare(field.annotation)
    if takes(found, SecretStr):
        return "secrets" if get_origin(found) else "secret"
    if get_origin(found) is list:
        return "rules" if section_in(get_args(found)[0]) else "list"
    plain: dict[Any, Kind] = {bool: "switch", int: "integer", float: "number", dict: "table"}
    return "choice" if choices_of(field) else plain.get(get_origin(found) or found, "text")


def is_secret(key: str) -> bool:
    """One that this release does not know may be."""
    field = field_at(split_key(key))
    return field is None or kind_of(field) in ("secret", "secrets")


def _fits(pattern: KeyPath, path: KeyPath) -> bool:
    return all(wanted in (part, ANY_NAME) for wanted, part in zip(pattern, path, strict=False))


@cache
def _fields() -> dict[KeyPath, FieldInfo]:
    return dict(_fields_of(Settings, ()))


def _fields_of(model: type[Section], table: KeyPath) -> Iterator[tuple[KeyPath, FieldInfo]]:
    for name, field in model.model_fields.items():
        path, found = (*table, name), bare(field.annotation)
        if path == ("channels",):
            yield from _fields_of(ChannelSettings, (*path, ANY_NAME))
        elif section := section_in(found):
            yield from _fields_of(section, path)
        elif get_origin(found) is dict and (section := section_in(get_args(found)[1])):
            yield from _fields_of(section, (*path, ANY_NAME))
        else:
            yield path, field
