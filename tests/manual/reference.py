"""Makes docs/settings.md from the settings models."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import get_args, get_origin

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from agent_core.config.section import Section
from gateway.channels.configured import BUILT_IN
from gateway.channels.settings import ChannelSettings
from gateway.live.keys import is_live
from gateway.settings import Settings

PAGE = Path(__file__).parents[2] / "docs/settings.md"
OPENING = """\
<!-- Made by scripts/reference. Change the settings models, not this file. -->
# Settings

Every key of `config.toml`. [Configuration](configuration.md) says where values come from, and how to
change them. `NAME` is a name of your choice, and `N` a place in a list. A key with no default is unset.
A secret may be written [`"secret:NAME"`](secrets.md#in-the-config). A key marked
[live](live-settings.md) changes without a restart.
"""
MANUALS = {
    "agent": "models",
    "agents": "agents",
    "audit": "skills",
    "automation": "notifications",
    "autonomy": "approvals",
    "budget": "costs",
    "channels": "channels",
    "egress": "web",
    "gateway": "security",
    "goals": "goals",
    "hooks": "hooks",
    "lanes": "replicas",
    "local_model": "local-model",
    "log": "operations",
    "mcp": "mcp-servers",
    "media": "channels",
    "memory": "memory",
    "notifications": "notifications",
    "oauth": "oauth",
    "providers": "providers",
    "pulse": "pulse",
    "redis": "replicas",
    "reflection": "pulse",
    "roles": "skills",
    "routing": "agents",
    "sandbox": "workspace",
    "schedules": "schedules",
    "sessions": "sessions",
    "skills": "skills",
    "spawning": "sub-agents",
    "traces": "operations",
    "transcription": "channels",
    "web": "web",
    "workflows": "workflows",
    "workspace": "workspace",
    **{f"channels.{kind}": kind for kind in BUILT_IN},
}
# These are not listed again: each one's description points to the other.
SAME_KEYS = {"agents.NAME.sandbox": "sandbox", "budget.principals.NAME": "budget.per_principal"}
TYPES = {"boolean": "true or false", "string": "text", "object": "table"}
FORMATS = {"password": "secret", "uri": "URL", "path": "path"}
LONGEST_DEFAULT = 60


@dataclass(frozen=True)
class Setting:
    key: str
    field: FieldInfo
    schema: dict


def sections():
    """Each section's name, description and settings."""
    for name, field in sorted(Settings.model_fields.items()):
        if name != "channels":
            yield name, field.description, list(_below(name, field.annotation))
            continue
        yield name, field.description, list(_settings_of(ChannelSettings, "channels.NAME"))
        for kind, channel in sorted(BUILT_IN.items()):
            settings = _settings_of(channel.settings_type, f"channels.{kind}")
            yield (
                f"channels.{kind}",
                "Beside [those of every channel](#channels).",
                list(filter(_is_own, settings)),
            )


def _is_own(setting):
    shared = ChannelSettings.model_fields.get(setting.key.rpartition(".")[2])
    return not shared or shared.default != setting.field.default


def _settings_of(model, prefix):
    for name, field in model.model_fields.items():
        key = f"{prefix}.{name}"
        yield Setting(key, field, _schemas_of(model)[name])
        yield from _below(key, field.annotation)


def _below(key, annotation):
    if key in SAME_KEYS:
        return
    if _is_section(annotation):
        yield from _settings_of(annotation, key)
    else:
        step = {dict: ".NAME", list: ".N"}.get(get_origin(annotation), "")
        for part in get_args(annotation):
            yield from _below(key + step, part)


def _is_section(annotation):
    return isinstance(annotation, type) and issubclass(annotation, Section)


@cache
def _schemas_of(model):
    whole = model.model_json_schema()

    def resolved(schema):
        if "$ref" in schema:
            return whole["$defs"][schema["$ref"].rpartition("/")[2]]
        if "anyOf" in schema:
            return schema | resolved(schema["anyOf"][0])
        return schema

    return {name: resolved(schema) for name, schema in whole["properties"].items()}


def _takes(schema):
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    kind = schema.get("type", "object")
    if kind == "array":
        return "list of secrets" if schema["items"].get("format") == "password" else "list"
    if kind not in ("integer", "number"):
        return FORMATS.get(schema.get("format"), TYPES[kind])
    least, above = schema.get("minimum", schema.get("ge")), schema.get("exclusiveMinimum")
    most = schema.get("maximum", schema.get("le"))
    if above is not None:
        bounds = f"over {above:,}" + (f", up to {_bound(most)}" if most is not None else "")
    elif least is not None:
        bounds = f"{least:,} to {_bound(most)}" if most is not None else f"{least:,} or more"
    else:
        return kind
    return f"{kind}, {bounds}"


def _bound(number):
    power = len(str(number)) - 1
    return f"10^{power}" if power >= 6 and number == 10**power else f"{number:,}"


def _default(field):
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if value is None or isinstance(value, Section):
        return ""
    written = json.dumps(to_jsonable_python(value))
    return f"`{written}`" if len(written) <= LONGEST_DEFAULT else "built in"


def _row(setting):
    meaning = (setting.field.description or "").removesuffix(".")
    live = "yes" if is_live(setting.key) else ""
    cells = [f"`{setting.key}`", _takes(setting.schema), _default(setting.field), live, meaning]
    return "|" + "".join(
        f" {cell} |" if cell else " |" for cell in (each.replace("|", r"\|") for each in cells)
    )


def page():
    found = list(sections())
    parts = [OPENING.rstrip(), " · ".join(f"[{name}](#{name.replace('.', '')})" for name, *_ in found)]
    for name, description, settings in found:
        manual = f" See [{MANUALS[name]}.md]({MANUALS[name]}.md)." if name in MANUALS else ""
        table = ["| Key | Takes | Default | Live | Meaning |", "|---|---|---|---|---|", *map(_row, settings)]
        parts += [f"## {name}", description + manual, "\n".join(table)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
