"""Each setting with its value and where that comes from. No secret leaves here."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import NoneType
from typing import Any, get_args, get_origin

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from agent_core.config.dotted import KeyPath, join_key
from agent_core.config.loading import Source
from agent_core.config.references import takes
from agent_core.config.section import Section
from agent_core.providers.presets import KINDS
from agent_core.remotes.settings import CREDENTIAL
from agent_core.safety.redaction import Redactor
from gateway.live.fitting import Fitted, restart_reason
from gateway.live.keys import Kind, bare, choices_of, is_secret, kind_of, section_in
from gateway.settings import Settings

HIDDEN = "(hidden)"
IN_AN_ADDRESS = re.compile(r"(?<=://)[^/\s]*@|\?.+")


@dataclass(frozen=True)
class Setting:
    """`choices` bind a choice, and are suggestions for any other kind."""

    key: str
    value: Any
    source: Source
    live: bool
    kind: Kind
    optional: bool
    choices: list[str]
    description: str


def listed(fitted: Fitted, redact: Redactor) -> list[Setting]:
    settings, rows = fitted.settings, []
    named: dict[KeyPath, Mapping[str, Section]] = {
        ("providers",): settings.all_providers(),
        ("channels",): {name: each.settings for name, each in fitted.channels.items()},
    }
    for path, field, value in _leaves(Settings, settings, (), named):
        key, kind = join_key(path), kind_of(field)
        live = restart_reason(key, settings) is None
        if kind in ("secret", "secrets") or _may_hold_a_secret(path, kind):
            value = HIDDEN if value else None
        else:
            value = _scrubbed(to_jsonable_python(value, fallback=str), redact, addresses=not live)
        choices = choices_of(field) or _suggestions(path, settings)
        optional = takes(field.annotation, NoneType)
        rows.append(
            Setting(
                key, value, settings.source_of(path), live, kind, optional, choices, field.description or ""
            )
        )
    return rows


def shown(key: str, stored: object, redact: Redactor) -> Any:
    """A live value, as the history has it."""
    return HIDDEN if stored and is_secret(key) else _scrubbed(stored, redact, addresses=False)


def _leaves(
    model: type[Section],
    section: Section | None,
    table: KeyPath,
    named: Mapping[KeyPath, Mapping[str, Section]],
) -> Iterator[tuple[KeyPath, FieldInfo, Any]]:
    for name, field in model.model_fields.items():
        path, found, value = (*table, name), bare(field.annotation), getattr(section, name, None)
        if inner := section_in(found):
            # A price that is not set can be, and a sandbox cannot.
            if value is not None or table[0] == "providers":
                yield from _leaves(inner, value, path, named)
        elif path in named or (get_origin(found) is dict and section_in(get_args(found)[1])):
            for own_name, each in named.get(path, value or {}).items():
                yield from _leaves(type(each), each, (*path, own_name), named)
        else:
            yield path, field, value


def _may_hold_a_secret(path: KeyPath, kind: Kind) -> bool:
    """People put keys among a program's arguments, and a plugin's channel may take its token as text."""
    if path[0] == "channels":
        return kind == "table" or (kind == "text" and bool(CREDENTIAL.search(path[-1])))
    return path[0] == "mcp" and path[-1] == "args"


def _scrubbed(value: Any, redact: Redactor, *, addresses: bool) -> Any:
    if isinstance(value, dict):
        return {name: _scrubbed(each, redact, addresses=addresses) for name, each in value.items()}
    if isinstance(value, list):
        return [_scrubbed(each, redact, addresses=addresses) for each in value]
    if not isinstance(value, str):
        return value
    is_address = addresses and re.match(r"\w+://", value)
    return redact.sparingly(IN_AN_ADDRESS.sub("", value) if is_address else value)


def _suggestions(path: KeyPath, settings: Settings) -> list[str]:
    match path:
        case ("providers", _, "kind"):
            return [*KINDS]
        case ("agents", _, "model"):
            return [*settings.all_providers()]
        case ("agent", "provider" | "fallback") | ("roles", _, "models"):
            return settings.lineup().names
        case ("routing", "default" | "rules"):
            return [agent.name for agent in settings.all_agents()]
    return []
