"""Where the gateway's /mcp is, and the token for it."""

from __future__ import annotations

import codecs
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from yarl import URL

from agent_core.egress.addresses import is_loopback
from agent_core.errors import InvalidInput, SetupError

if TYPE_CHECKING:
    from gateway.settings import GatewaySettings

TOKEN_VARIABLE = "LANEWAY_TOKEN"
MAKE_A_TOKEN = "laneway token create owner --scope mcp"
MAX_TOKEN_FILE_BYTES = 4096
TOKEN = re.compile(r"\blw_[\w-]{20,}", re.ASCII)
LOOPBACK_FOR_ANY = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def endpoint_of(address: str) -> URL:
    """`address` is the gateway's, with or without /mcp. No error repeats it, since it may hold a secret."""
    try:
        url = URL(address.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:%-]+", url.raw_host or ""):
        raise InvalidInput("The gateway's address should look like https://bot.example.")
    if url.user or url.password or url.query_string:
        raise InvalidInput("The gateway's address takes no user, password or query.")
    return url.with_path(url.raw_path.rstrip("/").removesuffix("/mcp") + "/mcp", encoded=True)


def local_endpoint(settings: GatewaySettings) -> URL:
    if not settings.port:
        raise SetupError("gateway.port is 0, so the config does not say where the gateway is. Pass --url.")
    host = LOOPBACK_FOR_ANY.get(settings.host, settings.host)
    return endpoint_of(f"http://{f'[{host}]' if ':' in host else host}:{settings.port}")


def is_local(endpoint: URL) -> bool:
    return is_loopback(endpoint.host or "")


def read_token(file: Path | None, how_to_make: str = MAKE_A_TOKEN) -> str:
    """Takes the token out of what surrounds it, so that a wrong file's secret is never sent."""
    text = _read_text(file) if file else os.environ.get(TOKEN_VARIABLE, "")
    tokens: set[str] = set(TOKEN.findall(text))
    if len(tokens) == 1:
        return tokens.pop()
    source = file or TOKEN_VARIABLE
    if tokens:
        raise SetupError(f"{source} holds several tokens. Keep one.")
    other_way = "" if file else " Set it, or pass --token-file."
    raise SetupError(f"{source} holds no token (lw_...).{other_way} `{how_to_make}` makes one.")


def _read_text(file: Path) -> str:
    with file.open("rb") as stream:
        data = stream.read(MAX_TOKEN_FILE_BYTES + 1)
    if len(data) > MAX_TOKEN_FILE_BYTES:
        raise SetupError(f"{file} is larger than the limit of {MAX_TOKEN_FILE_BYTES} bytes for a token file.")
    # PowerShell's `>` writes UTF-16.
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8", "replace")
