"""Keeps web pages out: a rebound DNS name fails the Host check, and any other page the Origin check."""

from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from agent_core.egress.addresses import is_loopback
from agent_core.errors import Forbidden
from gateway.guards.address import PublicAddress
from gateway.settings import GatewaySettings

DEFAULT_PORTS = {"http": 80, "https": 443}


class OriginGuard:
    def __init__(self, app: ASGIApp, settings: GatewaySettings, address: PublicAddress) -> None:
        self._app = app
        self._names = {"localhost", settings.host.lower(), *settings.allowed_hosts}
        self._address = address
        self._host_allowed = lru_cache(maxsize=64)(self._check_host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._host_allowed(host, self._address.url):
            message = "This Host is not served here. Set gateway.public_url or gateway.allowed_hosts."
            raise Forbidden(message, code="host_not_allowed")
        if origin is not None and not self._origin_allowed(origin, host):
            raise Forbidden("Pages from this Origin may not call the gateway.", code="origin_not_allowed")
        await self._app(scope, receive, send)

    def _check_host(self, host: str, public_url: str | None) -> bool:
        with suppress(ValueError):
            name = _parse(f"http://{host}")[1]
            if public_url and name == _parse(public_url)[1]:
                return True
            # An address cannot be rebound, and probes and scrapers call by address.
            return name in self._names or bool(ip_address(name))
        return False

    def _origin_allowed(self, origin: str, host: str) -> bool:
        with suppress(ValueError):
            page = _parse(origin)
            public = _parse(self._address.url) if self._address.url else None
            if page == public:
                return True
            # The console's own page, under another name that is served. The public one has a fixed scheme.
            is_own = page[0] in DEFAULT_PORTS and page == _parse(f"{page[0]}://{host}")
            if is_own and not (public and public[1] == page[1]):
                return True
            here = _parse(f"http://{host}")
            return page[0] == "http" and is_loopback(page[1]) and is_loopback(here[1]) and page[2] == here[2]
        return False


def _parse(url: str) -> tuple[str, str, int | None]:
    parts = urlsplit(url)
    if not parts.hostname or "@" in parts.netloc:
        raise ValueError("not a plain host")
    return parts.scheme, parts.hostname, parts.port or DEFAULT_PORTS.get(parts.scheme)
