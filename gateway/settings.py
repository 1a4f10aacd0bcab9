"""The edge's settings, and the whole of config.toml."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from ipaddress import ip_network
from pathlib import Path

from pydantic import Field, HttpUrl, PrivateAttr, field_validator

from agent_core.config.dotted import KeyPath, join_key
from agent_core.config.faults import ConfigError, Fault
from agent_core.config.loading import Origins, Source, read_values, validated
from agent_core.config.references import Reference, Secrets
from agent_core.config.section import HeaderSecret, Section, Words
from agent_core.egress.addresses import is_loopback
from agent_core.egress.settings import HostPatterns
from agent_core.lanes.settings import MAX_RETENTION_SECS
from agent_core.live.overlay import laid_over, providers_beneath
from agent_core.providers.environment import provider_from_environment
from agent_core.providers.settings import ChosenProvider
from agent_core.settings import CoreSettings
from agent_core.text import Json
from gateway.hooks.settings import HookSettings

MAX_RATE = 10**9
BROWSER_SCHEMES = ("about", "blob", "data", "file", "filesystem", "http", "https", "javascript", "vbscript")


class GatewaySettings(Section):
    host: str = Field(
        "127.0.0.1",
        min_length=1,
        description="The address to listen on. Any but a loopback address needs `allow_public_bind`.",
    )
    port: int = Field(8420, ge=0, le=65535, description="The port to listen on; 0 takes a free one.")
    allow_public_bind: bool = Field(
        False, description="Allows a `host` that is not loopback, as `--allow-public-bind` does."
    )
    public_url: HttpUrl | None = Field(
        None,
        description="The address that callers use. Its host and origin are allowed, Telegram's webhook is "
        "set to it, and OAuth tokens are bound to it.",
    )
    allowed_hosts: Words = Field(
        default_factory=list,
        description="More names for the `Host` header, such as the one that Prometheus uses.",
    )
    trusted_proxies: Words = Field(
        default_factory=list, description="Addresses or networks whose `X-Forwarded-For` counts."
    )
    webhook_secret: HeaderSecret | None = Field(
        None, description="If set, `POST /webhook` needs it in `X-Webhook-Secret` as well as a token."
    )
    metrics_token: HeaderSecret | None = Field(
        None, description="A bearer token for `/metrics` and the details of `/health`."
    )
    metrics_public: bool = Field(
        False, description="Opens `/metrics` and the details of `/health` to anyone."
    )
    pair_rate_limit_per_minute: int = Field(
        10,
        ge=0,
        le=MAX_RATE,
        description="Codes tried at `/pair` and the consent page, for each address and replica; 0 is off.",
    )
    unauthorized_rate_limit_per_minute: int = Field(
        60,
        ge=0,
        le=MAX_RATE,
        description="Requests without a valid token, for each address and replica; 0 is off.",
    )
    webhook_rate_limit_per_minute: int = Field(
        60,
        ge=0,
        le=MAX_RATE,
        description="Messages for each principal, sliding, over all replicas and transports; 0 is off.",
    )
    idempotency_ttl_secs: int = Field(
        86_400, ge=1, le=MAX_RETENTION_SECS, description="How long an idempotency key holds."
    )
    request_timeout_secs: float = Field(
        30,
        gt=0,
        le=3600,
        description="For a request's headers and body to arrive and, on Linux, for a client to read any of "
        "what it is sent.",
    )
    webhook_wait_secs: float = Field(
        30, gt=0, le=3600, description="How long `/webhook` waits before it answers 202."
    )
    drain_delay_secs: float = Field(
        0,
        ge=0,
        le=3600,
        description="The least time for which a stopping replica goes on accepting messages. Set it above "
        "your balancer's time to notice.",
    )
    max_open_calls: int = Field(
        20_000, ge=1, description="Sockets, streams, MCP calls and waiting requests that one replica holds."
    )
    max_open_calls_per_principal: int = Field(
        10_000, ge=1, description="How many of a replica's open calls one principal may have."
    )
    console_session_secs: int = Field(
        43_200, ge=1, le=30 * 86_400, description="How long a sign-in to the console lasts."
    )

    @field_validator("trusted_proxies")
    @classmethod
    def _networks(cls, proxies: list[str]) -> list[str]:
        return [str(ip_network(proxy.strip(), strict=False)) for proxy in proxies]

    @field_validator("allowed_hosts")
    @classmethod
    def _bare_names(cls, hosts: list[str]) -> list[str]:
        if any(sign in host for host in hosts for sign in ":/*"):
            raise ValueError("Give whole host names, with no scheme, port or wildcard")
        return [host.lower() for host in hosts]

    @property
    def exposed(self) -> bool:
        return bool(self.public_url or self.allowed_hosts) or not is_loopback(self.host)


class OAuthSettings(Section):
    enabled: bool = Field(
        True,
        description="Lets MCP clients sign in. With `false` the OAuth routes answer 404, and their tokens "
        "are refused.",
    )
    access_token_secs: int = Field(3600, ge=60, le=86_400, description="How long an access token lasts.")
    idle_days: int = Field(30, ge=1, le=3650, description="A grant that is not refreshed for this long ends.")
    refresh_grace_secs: int = Field(
        0, ge=0, le=60, description="How long a refresh may be repeated without ending the grant."
    )
    app_schemes: Words = Field(
        default_factory=list, description='More schemes for redirect URIs, such as `"myeditor"`.'
    )
    # Not egress.allow_private: what is opened to the model is not thereby opened to strangers.
    allow_private: HostPatterns = Field(
        default_factory=list,
        description="Private hosts that may hold clients' metadata documents, written as in "
        "`egress.allow_private`. Any stranger can have Laneway send them a GET.",
    )

    @field_validator("app_schemes")
    @classmethod
    def _of_apps(cls, schemes: list[str]) -> list[str]:
        if any(each in BROWSER_SCHEMES or not re.fullmatch(r"[a-z][a-z0-9+.-]*", each) for each in schemes):
            raise ValueError('Give the schemes of apps, in lower case and with no colon, as in "myeditor"')
        return schemes


@dataclass(frozen=True)
class _Source:
    """What settings were made from. It has no bearing on whether two are equal."""

    written: Json = field(default_factory=dict, compare=False, repr=False)
    stored: Secrets | None = field(default=None, compare=False, repr=False)
    origins: Origins = field(default_factory=dict, compare=False, repr=False)
    live: Json = field(default_factory=dict, compare=False, repr=False)


class Settings(CoreSettings):
    gateway: GatewaySettings = Field(GatewaySettings(), description="The HTTP server and its limits.")
    oauth: OAuthSettings = Field(OAuthSettings(), description="Sign-in for MCP clients.")
    # Each is checked by its kind, which a plugin may define: see channels/configured.py.
    channels: dict[str, Json] = Field(
        default_factory=dict, repr=False, description="Chat platforms, by name."
    )
    hooks: dict[str, HookSettings] = Field(
        default_factory=dict, description="Signed webhooks, by name, served at `/hooks/NAME`."
    )

    _source: _Source = PrivateAttr(default_factory=_Source)

    @classmethod
    def of(cls, written: Json, stored: Secrets | None = None, origins: Origins | None = None) -> "Settings":
        return cls._from(_Source(written, stored, origins or {}))

    @classmethod
    def _from(cls, source: _Source) -> "Settings":
        settings = validated(cls, laid_over(source.written, source.live), secrets=source.stored)
        if isinstance(settings.redis.url, Reference):
            fix = "Give the address itself, here or in LANEWAY_REDIS__URL."
            raise ConfigError(
                Fault("redis.url", f"It cannot name a secret, since secrets are in Redis. {fix}")
            )
        settings._source = source
        return settings

    @property
    def stored_secrets(self) -> Secrets | None:
        """None until the store has been read."""
        return self._source.stored

    def with_secrets(self, stored: Secrets) -> "Settings":
        """The same settings, with each "secret:NAME" replaced by its value, and checked."""
        return self._from(replace(self._source, stored=stored))

    @property
    def written(self) -> Json:
        """The values of the file, the variables and the flags."""
        return self._source.written

    def with_live(self, live: Json, stored: Secrets | None) -> "Settings":
        """The same file, with these live values over it in place of any earlier ones."""
        return self._from(replace(self._source, live=live, stored=stored))

    def source_of(self, path: KeyPath) -> Source:
        source = self._source
        if join_key(path) in source.live:
            return "live"
        if path in source.origins:
            return source.origins[path]
        if _holds(source.written, path):
            return "file"
        if path[0] == "providers" and _holds(providers_beneath(source.written), path[1:]):
            chosen = provider_from_environment()
            return source.origins.get((chosen.source if chosen else "",), "environment")
        return "default"

    def with_gateway(self, values: Mapping[str, object]) -> "Settings":
        """The same settings, with these keys of [gateway] replaced."""
        written = self.written | {"gateway": {**self.written.get("gateway", {}), **values}}
        flagged: Origins = {("gateway", key): "flag" for key in values}
        return self._from(replace(self._source, written=written, origins=self._source.origins | flagged))

    def choose_provider(self) -> ChosenProvider | None:
        chosen = super().choose_provider()
        if not (chosen and chosen.settings.awaits_secrets()) or self.stored_secrets is None:
            return chosen
        # A variable such as OPENAI_API_KEY names a secret.
        try:
            return replace(chosen, settings=chosen.settings.with_secrets(self.stored_secrets))
        except ConfigError as error:
            raise ConfigError(Fault(chosen.source, error.faults[0].message)) from None

    def check_bind(self) -> None:
        if not (is_loopback(self.gateway.host) or self.gateway.allow_public_bind):
            fix = "Pass --allow-public-bind or set gateway.allow_public_bind, and put a TLS proxy in front."
            raise ConfigError(Fault("gateway.host", f"{self.gateway.host} is not a loopback address. {fix}"))


def _holds(table: object, path: KeyPath) -> bool:
    return not path or (isinstance(table, dict) and path[0] in table and _holds(table[path[0]], path[1:]))


def read_settings(home: Path, file: Path | None, flags: Mapping[str, object] | None = None) -> Settings:
    origins: Origins = {}
    return Settings.of(read_values(Settings, home, file, flags or {}, origins), origins=origins)
