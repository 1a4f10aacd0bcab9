"""The address under which Laneway issues OAuth tokens, and the challenge that leads clients there."""

import re
from contextlib import suppress
from dataclasses import dataclass

from starlette.requests import HTTPConnection
from yarl import URL

from agent_core.egress.addresses import is_loopback
from agent_core.errors import LanewayError, NotFound, Unauthorized
from agent_core.identity.principals import Scope
from gateway.errors import MissingScope
from gateway.guards.address import PublicAddress
from gateway.settings import Settings

RESOURCE_PATH = "/mcp"
RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource"
LOOPBACK_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?")


@dataclass(frozen=True)
class Issuer:
    url: str
    audience: str

    @property
    def resource(self) -> str:
        return self.url + RESOURCE_PATH

    def serves(self, resource: str) -> bool:
        # yarl raises the IndexError for some hosts in brackets.
        with suppress(ValueError, IndexError):
            return str(URL(resource.removesuffix("/"))) == str(URL(self.resource))
        return False


class Issuers:
    """With a public URL there is one. Without, each name for this machine gives one, of the same audience."""

    def __init__(self, settings: Settings, address: PublicAddress) -> None:
        self._address = address
        self._why_not = None if settings.oauth.enabled else "OAuth is off here, by the setting oauth.enabled."
        public = settings.gateway.public_url
        if public and public.scheme != "https" and not is_loopback((public.host or "").strip("[]")):
            self._why_not = self._why_not or "OAuth needs a gateway.public_url that starts with https://."

    @property
    def _public_url(self) -> str | None:
        if self._address.url is None:
            return None
        url = URL(self._address.url, encoded=True)
        return str(URL(self._address.url).origin()) + url.raw_path.rstrip("/")

    @property
    def _audience(self) -> str:
        return url + RESOURCE_PATH if (url := self._public_url) else "loopback"

    def honours(self, audience: str) -> bool:
        return audience == self._audience and not self._why_not

    def at(self, connection: HTTPConnection) -> Issuer:
        if self._why_not:
            raise NotFound(self._why_not)
        host = connection.headers.get("host", "").lower()
        if not (self._public_url or LOOPBACK_HOST.fullmatch(host)):
            raise NotFound("Except on loopback, OAuth needs the setting gateway.public_url.")
        return Issuer(self._public_url or f"http://{host}", self._audience)

    def challenge(self, connection: HTTPConnection, error: LanewayError) -> str | None:
        """WWW-Authenticate for a refusal by the protected resource."""
        if connection.scope["path"] != RESOURCE_PATH or not isinstance(error, Unauthorized | MissingScope):
            return None
        fields = {}
        if isinstance(error, MissingScope):
            fields["error"] = "insufficient_scope"
        elif "authorization" in connection.headers:
            fields["error"] = "invalid_token"
        with suppress(NotFound):
            fields["resource_metadata"] = self.at(connection).url + RESOURCE_METADATA_PATH + RESOURCE_PATH
        fields["scope"] = Scope.MCP
        return "Bearer " + ", ".join(f'{name}="{value}"' for name, value in fields.items())
