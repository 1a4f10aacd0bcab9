"""How a client finds the authorization server (RFC 9728 and 8414), and registers with it (RFC 7591)."""

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response

from agent_core.identity.principals import Scope
from gateway.api.edge import Edge
from gateway.api.oauth import protocol
from gateway.api.operation import Answer, Operation
from gateway.errors import json_response
from gateway.guards.bodies import SMALL_BODY_BYTES, parse_object, read_body, validate
from gateway.guards.issuer import RESOURCE_METADATA_PATH, RESOURCE_PATH
from gateway.oauth.clients import ClientMetadata, register

GRANT_TYPES = ("authorization_code", "refresh_token")


class ResourceMetadata(BaseModel):
    resource: str
    authorization_servers: list[str]
    resource_name: str = "Laneway"
    scopes_supported: tuple[str, ...] = (Scope.MCP.value,)
    bearer_methods_supported: tuple[str, ...] = ("header",)


class ServerMetadata(BaseModel):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    registration_endpoint: str
    revocation_endpoint: str
    scopes_supported: tuple[str, ...] = (Scope.MCP.value,)
    response_types_supported: tuple[str, ...] = ("code",)
    response_modes_supported: tuple[str, ...] = ("query",)
    grant_types_supported: tuple[str, ...] = GRANT_TYPES
    code_challenge_methods_supported: tuple[str, ...] = ("S256",)
    token_endpoint_auth_methods_supported: tuple[str, ...] = ("none",)
    revocation_endpoint_auth_methods_supported: tuple[str, ...] = ("none",)
    authorization_response_iss_parameter_supported: bool = True
    client_id_metadata_document_supported: bool = True


class Registration(ClientMetadata):
    """Every client is a public one, whatever it asked to be."""

    client_id: str
    token_endpoint_auth_method: str = "none"
    grant_types: tuple[str, ...] = GRANT_TYPES
    response_types: tuple[str, ...] = ("code",)
    scope: str = Scope.MCP.value


async def resource_metadata(edge: Edge, request: Request) -> Response:
    issuer = edge.issuers.at(request)
    metadata = ResourceMetadata(resource=issuer.resource, authorization_servers=[issuer.url])
    return json_response(metadata.model_dump())


async def server_metadata(edge: Edge, request: Request) -> Response:
    url = edge.issuers.at(request).url
    metadata = ServerMetadata(
        issuer=url,
        authorization_endpoint=url + protocol.AUTHORIZE,
        token_endpoint=url + protocol.TOKEN,
        registration_endpoint=url + protocol.REGISTER,
        revocation_endpoint=url + protocol.REVOKE,
    )
    return json_response(metadata.model_dump())


async def register_client(edge: Edge, request: Request) -> Response:
    edge.issuers.at(request)
    edge.oauth_flood.count(request)
    with protocol.in_oauth_form("invalid_client_metadata"):
        metadata = validate(ClientMetadata, parse_object(await read_body(request, SMALL_BODY_BYTES)))
        client = register(metadata, edge.oauth.app_schemes)
    registration = Registration(client_id=client.id, **metadata.model_dump())
    return json_response(registration.model_dump(exclude_none=True), 201)


OPERATIONS = [
    *(
        Operation(
            "GET",
            RESOURCE_METADATA_PATH + path,
            resource_metadata,
            "Find the authorization server for /mcp.",
            {200: Answer("As in RFC 9728.", ResourceMetadata), **protocol.NOT_OFFERED},
            suffix=suffix,
        )
        for path, suffix in ((RESOURCE_PATH, None), ("", "at_root"))
    ),
    Operation(
        "GET",
        "/.well-known/oauth-authorization-server",
        server_metadata,
        "Find the OAuth endpoints.",
        {200: Answer("As in RFC 8414.", ServerMetadata), **protocol.NOT_OFFERED},
    ),
    Operation(
        "POST",
        protocol.REGISTER,
        register_client,
        "Register an OAuth client. That gives it no access.",
        {201: Answer("As in RFC 7591.", Registration), **protocol.FOR_POSTS},
        body=ClientMetadata,
    ),
]
