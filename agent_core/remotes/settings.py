"""The MCP servers that Laneway calls: [mcp.servers.NAME]."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    StringConstraints,
    field_validator,
    model_validator,
)
from yarl import URL

from agent_core.config.references import Reference
from agent_core.config.section import HeaderSecret, NumberOrText, Section, Words
from agent_core.egress.errors import Blocked
from agent_core.egress.urls import parse_url
from agent_core.remotes import pasted
from agent_core.skills.protocol import Effect

SERVER_NAME = re.compile(r"(?=.{1,32}\Z)[A-Za-z][A-Za-z0-9]*([_-][A-Za-z0-9]+)*")
# Were every value scrubbed, NODE_ENV = "production" would take that word out of all transcripts.
CREDENTIAL = re.compile(r"key|token|secret|pass|pwd|auth|cred|cookie|session|sig|dsn|jwt|(\b|_)pat\b", re.I)
OF_A_COMMAND = ("args", "env", "cwd")
OF_A_URL = ("headers", "bearer_token", "oauth_client_id", "oauth_client_secret", "oauth_scopes")


def _is_address(url: SecretStr) -> SecretStr:
    try:
        return SecretStr(str(parse_url(url.get_secret_value()).with_fragment(None)))
    except Blocked:
        raise ValueError(
            "It should be an address that starts with http:// or https://, with no user or password"
        ) from None


Argument = Annotated[str, StringConstraints(strip_whitespace=False)]


class ServerSettings(Section):
    command: Annotated[str, Field(min_length=1), AfterValidator(pasted.plain_text)] | None = Field(
        None, description="A program on PATH, or its path. No shell reads it."
    )
    args: Annotated[list[Argument], BeforeValidator(pasted.arguments)] = Field(
        default_factory=list, description="The program's arguments."
    )
    env: dict[str, SecretStr] = Field(
        default_factory=dict, description="The program's environment variables."
    )
    cwd: Annotated[str, AfterValidator(pasted.plain_text)] | None = Field(
        None, description="The full path of the program's folder. Unset, an empty temporary one."
    )

    url: Annotated[SecretStr, AfterValidator(_is_address)] | None = Field(
        None, description="The endpoint, in place of `command`. It may be a private address."
    )
    headers: dict[str, HeaderSecret] = Field(
        default_factory=dict, description="More headers to send to `url`."
    )
    bearer_token: HeaderSecret | None = Field(None, description="Sent as `Authorization: Bearer`.")
    oauth_client_id: NumberOrText | None = Field(
        None, description="The OAuth client's id, for a server where clients cannot register themselves."
    )
    oauth_client_secret: HeaderSecret | None = Field(
        None, description="The OAuth client's secret, if it has one."
    )
    oauth_scopes: Words = Field(
        default_factory=list, description="The scopes to ask for, in place of those that the server names."
    )

    # It follows from the above. Other clients' snippets have it, and one that is not spoken must be told.
    type: Annotated[Literal["stdio", "http"], BeforeValidator(pasted.transport)] | None = Field(
        None, description="It is only checked against `command` or `url`, and can be left out."
    )
    enabled: bool = Field(True, description="With `false`, nothing is started or contacted.")
    tools: Words = Field(
        default_factory=lambda: ["*"],
        description="The allow-list: tools' names, without the server's, in which `*` is any text.",
    )
    effect: Effect = Field("external", description="The tools' effect. A server's own hints are ignored.")
    effects: dict[str, Effect] = Field(
        default_factory=dict,
        description="Exceptions to `effect`, by name or pattern. A name outranks a pattern, and a longer "
        "pattern a shorter.",
    )
    serve: bool = Field(False, description="Also offer the tools on `/mcp`.")
    timeout_secs: float = Field(60, gt=0, le=3600, description="The deadline of one call.")
    connect_timeout_secs: float = Field(
        60, gt=0, le=600, description="The time to start, greet and list the tools."
    )
    max_reply_bytes: int = Field(
        4_000_000, ge=10_000, le=32_000_000, description="The largest reply, and the largest list of tools."
    )

    @model_validator(mode="before")
    @classmethod
    def _as_pasted(cls, written: Any) -> Any:
        return pasted.in_our_form(written) if isinstance(written, dict) else written

    @model_validator(mode="after")
    def _one_way_to_it(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("Give either command, for a program that Laneway starts, or url")
        given, kind, others = ("url", "http", OF_A_COMMAND) if self.url else ("command", "stdio", OF_A_URL)
        if stray := [key for key in others if getattr(self, key)]:
            raise ValueError(f"{stray[0]} has no meaning beside {given}. Take it out")
        if self.type not in (None, kind):
            raise ValueError(f'With {given} the type is "{kind}". It can be left out')
        authorizations = [name for name in self.headers if name.lower() == "authorization"]
        ways = [*authorizations, self.bearer_token, self.oauth_client_id or self.oauth_scopes]
        if sum(map(bool, ways)) > 1:
            raise ValueError("Keep one of bearer_token, an Authorization header and the oauth settings")
        if self.oauth_client_secret and not self.oauth_client_id:
            raise ValueError("oauth_client_secret needs oauth_client_id")
        return self

    @property
    def address(self) -> str:
        assert self.url
        return self.url.get_secret_value()

    @property
    def all_headers(self) -> dict[str, str]:
        headers = {name.lower(): value.get_secret_value() for name, value in self.headers.items()}
        if self.bearer_token:
            headers["authorization"] = f"Bearer {self.bearer_token.get_secret_value()}"
        return headers

    @property
    def may_miss_a_path(self) -> bool:
        scripts = [word for word in self.args if word.endswith((".js", ".mjs", ".ts", ".py"))]
        relative = self.cwd is None and any(not word.startswith("/") for word in scripts)
        return relative or any(word.startswith("~") for word in self.args)

    @property
    def may_log_in(self) -> bool:
        return self.url is not None and "authorization" not in self.all_headers

    def secrets(self) -> Iterator[str]:
        named = [*self.env.items(), *self.headers.items()]
        chosen = [value for name, value in named if CREDENTIAL.search(name)]
        for secret in (*chosen, self.bearer_token, self.oauth_client_secret):
            if secret and not isinstance(secret, Reference):
                yield re.sub(r"(?i)^(bearer|basic|token) +", "", secret.get_secret_value())
        if self.url and not isinstance(self.url, Reference):
            yield from (value for name, value in URL(self.address).query.items() if CREDENTIAL.search(name))

    def allows(self, *names: str) -> bool:
        """`names` are those that one tool goes by."""
        return any(_matches(pattern, names) for pattern in self.tools)

    def effect_of(self, *names: str) -> Effect:
        """A name outranks a pattern, and a longer pattern a shorter one."""
        patterns = sorted(self.effects, key=lambda pattern: (pattern not in names, -len(pattern)))
        return next((self.effects[each] for each in patterns if _matches(each, names)), self.effect)


def _matches(pattern: str, names: tuple[str, ...]) -> bool:
    return any(pattern == name or fnmatchcase(name, pattern) for name in names)


class McpSettings(Section):
    servers: dict[str, ServerSettings] = Field(
        default_factory=dict, description="MCP servers, by name, whose tools become skills."
    )

    @field_validator("servers")
    @classmethod
    def _names_fit_skills(cls, servers: dict[str, ServerSettings]) -> dict[str, ServerSettings]:
        for name in servers:
            if not SERVER_NAME.fullmatch(name):
                raise ValueError(
                    f"Rename {name[:64]!r}. A server's name begins those of its skills, so it has up to 32 "
                    "ASCII letters and digits, starts with a letter, and has only single _ or - between them"
                )
        return servers

    @property
    def enabled(self) -> dict[str, ServerSettings]:
        return {name: server for name, server in self.servers.items() if server.enabled}
