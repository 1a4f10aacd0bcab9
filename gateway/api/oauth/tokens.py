"""/oauth/token and /oauth/revoke. Only a request that fails meets the flood guard."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response

from agent_core.errors import InvalidInput
from agent_core.identity.oauth_grants import Terms
from agent_core.identity.principals import Scope
from agent_core.identity.token_pairs import TokenPair
from agent_core.lanes.settings import DAY_SECS
from gateway.api.edge import Edge
from gateway.api.oauth import protocol
from gateway.api.oauth.discovery import GRANT_TYPES
from gateway.api.operation import Answer, Operation
from gateway.errors import json_response
from gateway.guards.bodies import validate
from gateway.guards.issuer import Issuer
from gateway.oauth.fields import FORM, check_resource, read_form, required

Verifier = Annotated[str, Field(pattern=r"^[A-Za-z0-9._~-]{43,128}$")]


class TokenRequest(BaseModel):
    grant_type: Literal["authorization_code", "refresh_token"]
    client_id: str
    code: str | None = Field(None, description="With authorization_code.")
    code_verifier: Verifier | None = Field(None, description="With authorization_code.")
    redirect_uri: str | None = Field(None, description="If given, the one that the code was sent to.")
    refresh_token: str | None = Field(None, description="With refresh_token. It works once.")
    resource: str | None = Field(None, description="The address of /mcp.")


class IssuedTokens(BaseModel):
    access_token: str
    refresh_token: str
    expires_in: int
    token_type: str = "Bearer"
    scope: str = Scope.MCP.value


class Revocation(BaseModel):
    token: str = Field(description="An access token or a refresh token.")
    client_id: str | None = None


async def issue_tokens(edge: Edge, request: Request) -> Response:
    issuer = edge.issuers.at(request)
    with _refusals_counted(edge, request):
        pair = await _trade(edge, issuer, await read_form(request))
    issued = IssuedTokens(
        access_token=pair.access_token,
        refresh_token=pair.refresh_token,
        expires_in=edge.oauth.access_token_secs,
    )
    return json_response(issued.model_dump())


async def _trade(edge: Edge, issuer: Issuer, fields: dict[str, str]) -> TokenPair:
    if required(fields, "grant_type") not in GRANT_TYPES:
        message = f"The grant_type must be {' or '.join(GRANT_TYPES)}."
        raise InvalidInput(message, code="unsupported_grant_type")
    asked = validate(TokenRequest, fields)
    check_resource(fields, issuer)
    grants, settings = edge.runtime.services.oauth_grants, edge.oauth
    terms = Terms(
        audience=issuer.audience,
        access_secs=settings.access_token_secs,
        idle_secs=settings.idle_days * DAY_SECS,
        grace_secs=settings.refresh_grace_secs,
    )
    if asked.grant_type == "refresh_token":
        return await grants.refresh(required(fields, "refresh_token"), terms, client_id=asked.client_id)
    return await grants.trade(
        required(fields, "code"),
        terms,
        client_id=asked.client_id,
        verifier=required(fields, "code_verifier"),
        redirect_uri=asked.redirect_uri,
    )


async def revoke_grant(edge: Edge, request: Request) -> Response:
    edge.issuers.at(request)
    with _refusals_counted(edge, request):
        asked = validate(Revocation, await read_form(request))
        if not await edge.runtime.services.oauth_grants.revoke(asked.token, asked.client_id):
            edge.oauth_flood.count(request)
    return Response()


@contextmanager
def _refusals_counted(edge: Edge, request: Request) -> Iterator[None]:
    with protocol.in_oauth_form():
        try:
            yield
        except InvalidInput:
            edge.oauth_flood.count(request)
            raise


REFUSALS = {**protocol.FOR_POSTS, 503: Answer("Redis is away.")}
OPERATIONS = [
    Operation(
        "POST",
        protocol.TOKEN,
        issue_tokens,
        "Trade an authorization code or a refresh token for new tokens.",
        {200: Answer("They are good for /mcp alone.", IssuedTokens), **REFUSALS},
        body=TokenRequest,
        body_type=FORM,
    ),
    Operation(
        "POST",
        protocol.REVOKE,
        revoke_grant,
        "End the whole grant that a token belongs to.",
        {200: Answer("It has ended, or there was none.", None), **REFUSALS},
        body=Revocation,
        body_type=FORM,
    ),
]
