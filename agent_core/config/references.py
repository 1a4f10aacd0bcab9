"""Settings that name a stored secret, as "secret:NAME".

Settings are read before Redis is open. Such a setting then holds a `Reference` and skips its checks. A
replica validates them once more with the secrets in the context, and the checks see the real value.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, get_args, get_origin

from pydantic import SecretStr

PREFIX = "secret:"
NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}")
NAME_RULE = "up to 64 ASCII letters, digits, _ . and -, and does not start with . or -"
# The key of `Secrets` in pydantic's validation context.
SECRETS = "secrets"
# None is a secret that does not open.
Secrets = Mapping[str, str | None]


class Reference(SecretStr):
    """Stands in for a value that has not been read from the store."""


def takes(annotation: Any, kind: type) -> bool:
    """Whether `kind` occurs anywhere in the annotation."""
    return kind in (annotation, get_origin(annotation)) or any(
        takes(arg, kind) for arg in get_args(annotation)
    )


def refers(value: object) -> bool:
    """Whether the value, or an item of it, names a stored secret."""
    if isinstance(value, list | dict):
        return any(map(_name_in, value.values() if isinstance(value, dict) else value))
    return bool(_name_in(value))


def unresolved(value: object) -> object:
    return _each(value, lambda item: Reference(PREFIX + name) if (name := _name_in(item)) else _hidden(item))


def resolved(value: object, secrets: Secrets) -> object:
    return _each(value, lambda item: _look_up(name, secrets) if (name := _name_in(item)) else item)


def _each(value: object, change: Callable[[object], object]) -> object:
    if isinstance(value, dict):
        return {key: change(item) for key, item in value.items()}
    return list(map(change, value)) if isinstance(value, list) else change(value)


def _hidden(item: object) -> SecretStr:
    return item if isinstance(item, SecretStr) else SecretStr(str(item))


def _name_in(item: object) -> str | None:
    text = item.get_secret_value() if isinstance(item, Reference) else item
    if isinstance(text, str) and re.match(r"\s*\{\{\s*secret:", text):
        raise ValueError(f'In the config, write "{PREFIX}NAME" with no braces')
    if not (isinstance(text, str) and text.lstrip().startswith(PREFIX)):
        return None
    if not NAME.fullmatch(name := text.strip().removeprefix(PREFIX).strip()):
        raise ValueError(f"What follows {PREFIX} should be a stored secret's name, which has {NAME_RULE}")
    return name


def _look_up(name: str, secrets: Secrets) -> str:
    if (value := secrets.get(name)) is None:
        trouble = "does not open with this secret key" if name in secrets else "is not in the store"
        raise ValueError(f"The secret {name} {trouble}. Run `laneway secrets set {name}`")
    return value
