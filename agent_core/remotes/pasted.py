"""A server's settings as people copy them from other clients' manuals: read where clear, else explained."""

import re

from agent_core.config.references import PREFIX
from agent_core.config.section import as_list, number_as_text
from agent_core.egress.headers import HEADER_NAME, OWN_HEADERS
from agent_core.text import Json

STORE_IT = f'store the value with `laneway secrets set NAME`, and write "{PREFIX}NAME"'
FIXES = {
    ("serverurl", "httpurl", "baseurl", "uri", "endpoint"): "Call it url",
    ("environment", "envs"): "Call it env",
    ("httpheaders",): "Call it headers",
    ("arguments",): "Call it args",
    ("transport", "transporttype"): "Take it out: the transport follows from command or url",
    ("disabled",): "Take it out, and write enabled = false to turn the server off",
    ("autoapprove", "alwaysallow", "trust"): "List such skills in autonomy.auto_approve, as SERVER__TOOL",
    ("enabledtools", "includetools", "allowedtools"): "Call it tools",
    ("disabledtools", "excludetools"): "List the tools that you want in tools",
    ("timeout", "tooltimeoutsec"): "Call it timeout_secs, and give seconds",
    ("startuptimeoutsec", "startuptimeoutms"): "Call it connect_timeout_secs, and give seconds",
    ("bearertokenenvvar",): f"Call it bearer_token, {STORE_IT}",
    ("envvars", "envfile"): f"Name each variable in env. For a secret, {STORE_IT}",
    ("envhttpheaders",): f"Name each header in headers. For a secret, {STORE_IT}",
}
UNEXPANDED = re.compile(r"\$\{[^}]*\}|\{env:\w+\}|(?:^|^Bearer )(?:\$[A-Z_]+|<[\w -]+>)$")
INNER_REFERENCE = re.compile(rf"^\w+ +(?:\{{\{{ *)?{PREFIX}")
SET_BY_LANEWAY = re.compile(r"accept|accept-encoding|content-type|mcp-.*", re.I)


def in_our_form(written: Json) -> Json:
    """Before the fields' own checks, which one that names a stored secret skips until the start."""
    for key in written:
        for spellings, fix in FIXES.items():
            if re.sub("[_-]", "", key.lower()) in spellings:
                raise ValueError(f"{key} is another client's setting. {fix}")
    values = dict(written)
    if isinstance(command := values.get("command"), list) and command and "args" not in values:
        values["command"], *values["args"] = command
    for key, checked in (("env", _variable), ("headers", _header)):
        if isinstance(table := values.get(key), dict):
            values[key] = {name: checked(name, value) for name, value in table.items()}
        elif key in values:
            raise ValueError(f'{key} should be a table, as in {key} = {{ NAME = "value" }}')
    for key in ("url", "bearer_token", "oauth_client_secret"):
        _refuse_placeholder(key, values.get(key))
    if str(values.get("bearer_token")).lower().startswith("bearer "):
        raise ValueError("bearer_token takes the token alone, without the word Bearer")
    return values


def transport(kind: object) -> object:
    word = re.sub("[_-]", "", str(kind).lower())
    if word == "sse":
        raise ValueError(
            "The HTTP+SSE transport of 2024 is not spoken. Take this out, and give the server's "
            "Streamable HTTP address as url, which usually ends in /mcp"
        )
    return {"streamablehttp": "http", "remote": "http", "local": "stdio"}.get(word, word)


def arguments(written: object) -> object:
    if isinstance(written, str) and not written.lstrip().startswith("["):
        raise ValueError('It should be a list with one entry for each argument, as in ["-y", "a-package"]')
    if not isinstance(entries := as_list(written), list):
        return entries
    for entry in entries:
        if plain_text(str(entry)).startswith(PREFIX):
            raise ValueError("Any user of the machine can read a program's arguments. Pass a secret in env")
    return list(map(number_as_text, entries))


def plain_text(text: str) -> str:
    if "\0" in text:
        raise ValueError("It holds a NUL character")
    return text


def _variable(name: str, value: object) -> object:
    if not re.fullmatch(r"[^=\0\s]+", name) or "\0" in str(value):
        raise ValueError(f"env.{name[:64]} holds a character that the environment cannot carry")
    _refuse_placeholder(f"env.{name}", value)
    return _as_text(value)


def _header(name: str, value: object) -> object:
    if not HEADER_NAME.fullmatch(name):
        raise ValueError('In headers, write each as "Name" = "value", with no colon or space in the name')
    if OWN_HEADERS.fullmatch(name) or SET_BY_LANEWAY.fullmatch(name):
        raise ValueError(f"Laneway sets the header {name} itself. Take it out")
    _refuse_placeholder(f"headers.{name}", value)
    return _as_text(value)


def _as_text(value: object) -> object:
    return str(value).lower() if isinstance(value, bool | int | float) else value


def _refuse_placeholder(key: str, value: object) -> None:
    if isinstance(value, str) and (UNEXPANDED.search(value) or INNER_REFERENCE.match(value)):
        where = " in bearer_token instead" if value.lower().startswith("bearer ") else " as the whole value"
        raise ValueError(f"{key} has a placeholder, which nothing fills in. For a secret, {STORE_IT}{where}")
