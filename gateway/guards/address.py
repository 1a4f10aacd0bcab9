"""The address at which the world reaches this replica."""

from dataclasses import dataclass

from gateway.settings import GatewaySettings


@dataclass
class PublicAddress:
    """At first `gateway.public_url`, with no last slash. A tunnel's changes, so read `url` at each use."""

    url: str | None
    by_tunnel: bool = False

    @classmethod
    def of(cls, settings: GatewaySettings, *, by_tunnel: bool = False) -> "PublicAddress":
        return cls(str(settings.public_url).rstrip("/") if settings.public_url else None, by_tunnel)
