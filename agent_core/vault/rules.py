"""What may be stored as a secret. No message quotes its input, which may be a value in the wrong place."""

import re
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv6Address

from agent_core.config.references import NAME, NAME_RULE
from agent_core.errors import InvalidInput, TooLarge
from agent_core.safety.spellings import MIN_SECRET_LENGTH

MAX_SECRETS = 200
MAX_VALUE_BYTES = 16_384
MAX_HOSTS = 32
HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[^:]{1,253}))(?::(?P<port>[0-9]{1,5}))?")
DOMAIN = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise InvalidInput(f"A secret's name has {NAME_RULE}.")


def check_size(data: bytes) -> None:
    if len(data) > MAX_VALUE_BYTES:
        raise TooLarge(f"The value is larger than the limit of {MAX_VALUE_BYTES // 1024} KiB.")


def check_value(value: str, *, bound: bool) -> None:
    check_size(value.encode())
    if not value.strip():
        raise InvalidInput("The value is empty. Type it at the prompt, or pipe it to standard input.")
    if "\0" in value:
        raise InvalidInput("The value holds a NUL character. Save it as UTF-8 text, or as base64.")
    if bound and not (value.isascii() and value.isprintable()):
        raise InvalidInput("With --host the value goes into an HTTP header, so it must be one line of ASCII.")
    if bound and len(value.strip()) < MIN_SECRET_LENGTH:
        raise InvalidInput(
            f"With --host the value needs {MIN_SECRET_LENGTH} characters or more, "
            "or it could not be scrubbed from that host's answers."
        )


def normal_hosts(typed: Iterable[str]) -> tuple[str, ...]:
    hosts = tuple(sorted(set(map(_normal_host, typed))))
    if len(hosts) > MAX_HOSTS:
        raise InvalidInput(f"A secret can be bound to at most {MAX_HOSTS} hosts.")
    return hosts


def _normal_host(typed: str) -> str:
    match = HOST.fullmatch(typed.strip().lower())
    if match and 0 < int(match["port"] or 1) < 65_536:
        port = f":{int(match['port'])}" if match["port"] else ""
        with suppress(ValueError):
            if match["ipv6"]:
                return f"[{IPv6Address(match['ipv6'])}]{port}"
            if DOMAIN.fullmatch(name := match["name"].removesuffix(".")):
                return name + port
    raise InvalidInput(
        "Give a host as api.example.com or api.example.com:8443, with no scheme, path or wildcard. "
        "Write an international name in its xn-- form, and an IPv6 address in brackets."
    )
