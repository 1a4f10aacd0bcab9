"""Who asks for access.

A registration is not stored: the client's id holds it (RFC 7591, A.5.2). So strangers can neither fill Redis
nor push a client out. The id needs no signature, since anyone may register anything.
"""

import base64
from collections.abc import Collection
from dataclasses import dataclass

from pydantic import BaseModel, Field, field_validator

from agent_core.errors import InvalidInput
from gateway.guards.bodies import parse_object, validate
from gateway.oauth.redirects import Redirect

ID_PREFIX = "lwc_"
MAX_ID_CHARS = 2000
MAX_NAME_CHARS = 80
MAX_REDIRECTS = 20


class UnknownClient(InvalidInput):
    code = "invalid_client"


class ClientMetadata(BaseModel):
    """Other fields are ignored."""

    client_name: str | None = None
    redirect_uris: list[str] = Field(min_length=1, max_length=MAX_REDIRECTS)

    @field_validator("client_name")
    @classmethod
    def _one_short_line(cls, name: str | None) -> str | None:
        """Also drops the marks that turn the text around them backwards."""
        visible = "".join(sign if sign.isprintable() else " " for sign in (name or "")[:MAX_NAME_CHARS])
        return " ".join(visible.split()) or None


@dataclass(frozen=True)
class Client:
    id: str
    metadata: ClientMetadata
    # The host of its metadata document, which unlike its name it cannot make up.
    publisher: str | None = None

    @property
    def name(self) -> str:
        return self.metadata.client_name or "Unnamed client"


def register(metadata: ClientMetadata, app_schemes: Collection[str]) -> Client:
    for uri in metadata.redirect_uris:
        Redirect.parse(uri, app_schemes)
    packed = base64.urlsafe_b64encode(metadata.model_dump_json(exclude_none=True).encode())
    if len(client_id := ID_PREFIX + packed.decode().rstrip("=")) > MAX_ID_CHARS:
        raise InvalidInput("The redirect URIs are too long together. Register fewer.")
    return Client(client_id, metadata)


def registered(client_id: str) -> Client:
    try:
        if client_id.startswith(ID_PREFIX):
            packed = base64.urlsafe_b64decode(client_id.removeprefix(ID_PREFIX) + "==")
            return Client(client_id, validate(ClientMetadata, parse_object(packed)))
    except (ValueError, InvalidInput):
        pass
    raise UnknownClient("The client_id is neither from /oauth/register nor an https URL.")
