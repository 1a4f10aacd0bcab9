"""Reads settings: the file, then the home's .env, then real variables, then command-line flags."""

from __future__ import annotations

import io
import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from agent_core.config.dotted import KeyPath
from agent_core.config.faults import ANY_NAME, ConfigError, Fault, explain, known_keys
from agent_core.text import Json

# Commands import this file for their --help, which must not wait for pydantic.
if TYPE_CHECKING:
    from agent_core.config.section import Section

S = TypeVar("S", bound="Section")
Source = Literal["default", "file", ".env", "environment", "flag", "live"]
# For the keys that are not the file's. A variable of .env is also there by its name alone.
Origins = dict[KeyPath, Source]
PREFIX = "LANEWAY_"
MAX_FILE_BYTES = 1024 * 1024
PASTED_JSON = re.compile(r'"(mcpServers|command|args|url|env|headers)" ?:|(env|headers) ?= ?\{ ?"[\w-]+" ?:')
JSON_FIX = (
    "Part of it is JSON, as other MCP clients take. Write a table [mcp.servers.NAME] for each server, "
    'with lines such as command = "npx", args = ["-y", "a-package"] and env = { NAME = "value" }.'
)


def find_home() -> Path:
    home = Path(os.environ.get("LANEWAY_HOME") or "~/.laneway").expanduser().resolve()
    if home.is_file():
        raise ConfigError(Fault("LANEWAY_HOME", f"{home} is a file. It should be a folder."))
    return home


def read_values(
    model: type[Section],
    home: Path,
    file: Path | None,
    flags: Mapping[str, object],
    origins: Origins | None = None,
) -> Json:
    """`flags` maps dotted keys to values that outrank every other source. It fills `origins`."""
    origins = {} if origins is None else origins
    origins.update({(name,): ".env" for name in _export_dotenv(home / ".env")})
    default_file = home / "config.toml"
    values = _read_toml(file or default_file) if file or default_file.exists() else {}
    for name, text in os.environ.items():
        if name.startswith(PREFIX) and "__" in name:
            origins[_override(values, _path_of(name), text)] = origins.get((name,), "environment")
        # Kubernetes gives each service a variable such as LANEWAY_GATEWAY_PORT=tcp://...
        elif name.startswith(PREFIX) and not text.startswith("tcp://"):
            _refuse_single_underscores(name, model)
    for key, value in flags.items():
        origins[_override(values, key.split("."), value)] = "flag"
    return values


def validated(model: type[S], values: Json, table: str | None = None, **context: object) -> S:
    """`table` is where `model` stands in the file, unless that is the top."""
    from pydantic import ValidationError

    try:
        return model.model_validate(values, context=context)
    except ValidationError as error:
        raise explain(error, model, table) from None


def _path_of(variable: str) -> list[str]:
    """A key of an `env` table is itself a variable's name, and keeps its case."""
    path, mark, inner = variable.removeprefix(PREFIX).partition("__ENV__")
    if mark and path.count("__") == 2:
        return [*path.lower().split("__"), "env", inner]
    return variable.removeprefix(PREFIX).lower().split("__")


def _refuse_single_underscores(name: str, model: type[Section]) -> None:
    # Compiling a pattern for every key would slow each command's start.
    likely = (key for key in known_keys(model) if name.lower().startswith(f"{PREFIX.lower()}{key[0]}_"))
    for key in sorted(likely, key=len, reverse=True):
        pattern = "_".join("(.+?)" if part == ANY_NAME else f"({part})" for part in key)
        if len(key) > 1 and (match := re.fullmatch(pattern, name.removeprefix(PREFIX), re.IGNORECASE)):
            raise ConfigError(
                Fault(name, f"Unknown variable. Did you mean {PREFIX}{'__'.join(match.groups())}?")
            )


def read_file(file: Path) -> str:
    try:
        with file.open(encoding="utf-8-sig") as stream:
            text = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ConfigError(Fault(str(file), f"Cannot read it: {error.strerror}.")) from None
    except UnicodeDecodeError:
        raise ConfigError(Fault(str(file), "It is not UTF-8. Save it again as UTF-8.")) from None
    if len(text) > MAX_FILE_BYTES:
        raise ConfigError(Fault(str(file), "It is larger than the limit of 1 MiB."))
    return text


def _read_toml(file: Path) -> Json:
    text = read_file(file)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        fix = 'Write key = "value", with straight quotes around text.'
        if PASTED_JSON.search(text):
            fix = JSON_FIX
        elif str(error).startswith(("Cannot declare", "Cannot overwrite")):
            fix = "A table or a key may be written only once, so merge this one with the earlier one."
        raise ConfigError(Fault(str(file), f"It is not valid TOML: {error}. {fix}")) from None
    except RecursionError:
        raise ConfigError(Fault(str(file), "It is nested too deeply.")) from None


def _export_dotenv(file: Path) -> list[str]:
    """Into the real environment, where plugins look for their own keys. Returns the names that count."""
    from dotenv.parser import parse_stream

    if not file.exists():
        return []
    variables = {}
    # The parser, not load_dotenv, which would skip a bad line and expand `$` inside secrets.
    for line in parse_stream(io.StringIO(read_file(file))):
        if line.error or (line.key and line.value is None) or "\0" in line.original.string:
            raise ConfigError(Fault(str(file), f"Line {line.original.line} is not NAME=value."))
        if line.key and line.value:
            # The locale may be one that cannot spell the value.
            variables[line.key] = os.fsdecode(line.value.encode())
    return [name for name, value in variables.items() if os.environ.setdefault(name, value) == value]


def _override(table: Json, path: Sequence[str], value: object) -> KeyPath:
    # Variable names have no case and no dash, so PROVIDERS__MY_MAIN__ must also find [providers.My-main].
    spellings = {key.lower().replace("-", "_"): key for key in table} | {
        key.lower(): key for key in reversed(table)
    }
    key = spellings.get(path[0].lower(), path[0])
    if len(path) == 1:
        table[key] = value
    elif isinstance(table.setdefault(key, {}), dict):
        return (key, *_override(table[key], path[1:], value))
    return (key,)
