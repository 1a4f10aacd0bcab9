"""Where a browser may be sent with a code. The rules leave no room for it to read a URI another way."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlencode

from agent_core.errors import InvalidInput

MAX_URI_CHARS = 500
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")
# A list, since systems have handlers that run programs or open other sites.
EDITORS = ("cursor", "jetbrains", "kiro", "vscode", "vscode-insiders", "vscodium", "windsurf", "zed")
URI = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]*):"
    r"(?://(?P<host>[\w.-]+|\[[0-9a-fA-F:]+\])(?::(?P<port>[0-9]{1,5}))?|(?=/(?!/)))"
    r"(?P<rest>[/?][\w.~%!$&'()*+,;=:@/?-]*)?",
    re.ASCII,
)


class BadRedirect(InvalidInput):
    code = "invalid_redirect_uri"


@dataclass(frozen=True)
class Redirect:
    uri: str
    kind: Literal["web", "loopback", "app"]
    # What a person is shown.
    place: str

    @classmethod
    def parse(cls, uri: str, app_schemes: Collection[str]) -> "Redirect":
        parts = URI.fullmatch(uri) if len(uri) <= MAX_URI_CHARS else None
        if not parts or int(parts["port"] or 0) > 65535:
            raise BadRedirect(
                f"A redirect URI is absolute, has at most {MAX_URI_CHARS} ASCII characters, "
                "and has no user name or fragment."
            )
        scheme, host = parts["scheme"], (parts["host"] or "").lower()
        if scheme in ("http", "https"):
            if host in LOOPBACK_HOSTS:
                return cls(uri, "loopback", host)
            if scheme == "https" and host:
                return cls(uri, "web", host)
        # RFC 8252 has an app name its scheme after its domain, as in com.example.app.
        elif "." in scheme or scheme in EDITORS or scheme in app_schemes:
            return cls(uri, "app", f"{scheme}://{host}")
        raise BadRedirect(
            "A redirect URI uses https, http on loopback, or the scheme of a known app. "
            "The setting oauth.app_schemes adds to those."
        )

    def is_among(self, registered: Collection[str]) -> bool:
        """Exactly, but a program on this machine listens on whichever port is free."""
        if self.kind == "loopback":
            return _without_port(self.uri) in map(_without_port, registered)
        return self.uri in registered

    def with_query(self, fields: Mapping[str, str]) -> str:
        return self.uri + ("&" if "?" in self.uri else "?") + urlencode(fields)


def _without_port(uri: str) -> tuple[str, ...] | None:
    parts = URI.fullmatch(uri)
    return parts.group("scheme", "host", "rest") if parts else None
