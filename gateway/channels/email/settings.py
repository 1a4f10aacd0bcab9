import re
import ssl
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, Self
from urllib.parse import unquote

import idna
from pydantic import Field, SecretStr, ValidationInfo, field_validator, model_validator

from agent_core.config.section import Words
from agent_core.egress.addresses import is_loopback
from gateway.channels.email.reading.letter import is_address
from gateway.channels.settings import ChannelSettings

Tls = Literal["implicit", "starttls", "none"]
IMPLICIT_TLS_PORTS = (993, 465)


class Server(NamedTuple):
    protocol: Literal["imap", "smtp"]
    host: str
    port: int
    tls: Tls
    username: str
    password: SecretStr

    def __str__(self) -> str:
        return f"The {self.protocol.upper()} server {self.host}:{self.port}"

    def unreachable(self, error: BaseException) -> str:
        cause = error.__cause__ or error
        if isinstance(cause, ssl.SSLCertVerificationError):
            fix = f"Check {self.protocol}_host, or set ca_file for a private server."
            return f"{self} has a certificate that cannot be trusted: {cause.verify_message}. {fix}"
        fix = f"Check {self.protocol}_host, {self.protocol}_port and {self.protocol}_tls."
        return f"{self} failed: {str(error).rstrip('.') or 'it did not answer in time'}. {fix}"

    def refused_login(self, answer: str) -> str:
        fix = "Check the user name and password; many providers want an app password."
        return f"{self} refused the login of {self.username}: {answer.rstrip('.')}. {fix}"


class EmailSettings(ChannelSettings):
    address: str = Field(description="People write to this address, and replies come from it.")
    password: SecretStr = Field(description="The mailbox's password; many providers want an app password.")
    imap_host: str = Field(description="The IMAP server's host.")
    authserv_id: str = Field(
        description="The server whose Authentication-Results header on a sender counts. It may start with "
        "`*.`."
    )
    username: str | None = Field(None, description="The login, if it is not the address.")
    imap_port: int = Field(993, ge=1, le=65535, description="The IMAP server's port.")
    imap_tls: Tls | None = Field(
        None,
        description="Unset, `implicit` on ports 993 and 465, and else `starttls`. `none` is only for "
        "loopback.",
    )
    smtp_host: str | None = Field(None, description="The SMTP server's host, if it is not `imap_host`.")
    smtp_port: int = Field(587, ge=1, le=65535, description="The SMTP server's port.")
    smtp_tls: Tls | None = Field(
        None,
        description="Unset, `implicit` on ports 993 and 465, and else `starttls`. `none` is only for "
        "loopback.",
    )
    smtp_username: str | None = Field(None, description="The SMTP login, if it differs from that of IMAP.")
    smtp_password: SecretStr | None = Field(None, description="The SMTP password, if it is not `password`.")
    ca_file: Path | None = Field(
        None,
        description="A PEM file of certificates to trust in place of the system's. Certificates are always "
        "verified.",
    )
    mailbox: str = Field("INBOX", min_length=1, description="The folder to read.")
    aliases: Words = Field(
        default_factory=list,
        description="Other addresses that lead to this mailbox. A `+tag` needs no entry.",
    )
    poll_secs: float = Field(
        30, ge=0.05, le=60, description="The longest time between looks. With IDLE, mail is seen as it comes."
    )
    max_mail_bytes: int = Field(
        30 * 2**20,
        ge=1024,
        le=64 * 2**20,
        description="Of a larger mail only the beginning is fetched, and its sender is told.",
    )
    max_replies_per_day: int = Field(
        100,
        ge=0,
        le=100_000,
        description="Mails from one sender that are answered in any 24 hours; 0 is no limit. It ends a "
        "loop with a responder that does not mark its mail.",
    )

    @classmethod
    def normal_id(cls, typed: str) -> str:
        address = typed if "@" in typed else unquote(typed)
        if named := re.fullmatch(r"[^<>]*<([^<>]*)>", address):
            address = named[1]
        local, _, domain = re.sub(r"(?i)^mailto:", "", address.strip()).rpartition("@")
        if local in ("", "*"):
            raise ValueError(f"{typed!r} is not one address, such as ada@example.com. Name people one by one")
        # Python's own codec would turn straße.example into strasse.example, which is someone else's.
        with suppress(UnicodeError):
            if is_address(address := f"{local}@{idna.encode(domain, uts46=True).decode()}"):
                return address.lower()
        raise ValueError(f"{typed!r} is not one address in ASCII, such as ada@example.com")

    def extras(self) -> Mapping[str, str]:
        return {"imapclient": "email", "aiosmtplib": "email"}

    def check_among(self, earlier: Mapping[str, ChannelSettings], public_url: str) -> None:
        for name, other in earlier.items():
            if isinstance(other, EmailSettings) and other._source == self._source:
                raise ValueError(
                    f"channels.{name} has the same mailbox, and a mailbox serves only one channel"
                )

    @field_validator("address")
    @classmethod
    def _one_address(cls, typed: str) -> str:
        return cls.normal_id(typed)

    @field_validator("aliases")
    @classmethod
    def _addresses(cls, typed: list[str]) -> list[str]:
        return [cls.normal_id(each) for each in typed]

    @field_validator("password", "smtp_password")
    @classmethod
    def _not_empty(cls, secret: SecretStr) -> SecretStr:
        if not (value := secret.get_secret_value()) or not value.isprintable():
            raise ValueError("It is empty, or holds a line break. Paste it again")
        return secret

    @field_validator("imap_host", "smtp_host")
    @classmethod
    def _host_alone(cls, host: str, info: ValidationInfo) -> str:
        if not re.fullmatch(r"[\w.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*", host):
            port = str(info.field_name).replace("host", "port")
            raise ValueError(f"Give the host alone, such as mail.example.com. The port goes in {port}")
        return host.lower()

    @field_validator("authserv_id")
    @classmethod
    def _server_name(cls, typed: str) -> str:
        name = typed.lower().removeprefix("authentication-results:").partition(";")[0].strip()
        if not re.fullmatch(r"(\*\.(?=.+\.))?[a-z0-9_.-]+", name):
            where = "the Authentication-Results header of a mail that this mailbox got"
            raise ValueError(f"It is the first word in {where}, such as mx.google.com")
        return name

    @field_validator("ca_file")
    @classmethod
    def _certificates(cls, file: Path) -> Path:
        try:
            ssl.create_default_context(cafile=file.expanduser())
        except OSError as error:
            raise ValueError(f"{file} should be a PEM file of certificates: {error.strerror}") from None
        return file.expanduser()

    @model_validator(mode="after")
    def _encrypted(self) -> Self:
        for server in (self.imap, self.smtp):
            if server.tls == "none" and not is_loopback(server.host):
                raise ValueError(f'{server.protocol}_tls = "none" is only for a server on loopback')
        return self

    @property
    def imap(self) -> Server:
        tls = self.imap_tls or _usual_tls(self.imap_port)
        return Server(
            "imap", self.imap_host, self.imap_port, tls, self.username or self.address, self.password
        )

    @property
    def smtp(self) -> Server:
        tls = self.smtp_tls or _usual_tls(self.smtp_port)
        login = (self.smtp_username or self.imap.username, self.smtp_password or self.password)
        return Server("smtp", self.smtp_host or self.imap_host, self.smtp_port, tls, *login)

    @property
    def _source(self) -> tuple[object, ...]:
        return self.imap_host, self.imap_port, self.imap.username.lower(), self.mailbox.lower()


def _usual_tls(port: int) -> Tls:
    return "implicit" if port in IMPLICIT_TLS_PORTS else "starttls"
