"""/oauth/authorize: a person sees who asks, and answers with a pairing code or a no."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

import structlog
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response

from agent_core.errors import Forbidden, InvalidInput, LanewayError, TryLater
from agent_core.identity.pairing import Consent
from gateway.api.edge import Edge
from gateway.api.oauth import protocol
from gateway.api.operation import Answer, Error, Operation, Parameter
from gateway.guards.bodies import validate
from gateway.guards.flood import client_address
from gateway.oauth.asking import MAX_STATE_CHARS, Asking
from gateway.oauth.fields import FORM, parse_fields, read_form
from gateway.oauth.page import consent_page, refusal_page

log = structlog.get_logger()


class ConsentForm(BaseModel):
    decision: Literal["allow", "deny"]
    code: str = Field("", description="From `laneway pair --for oauth`.")


async def ask_consent(edge: Edge, request: Request) -> Response:
    return await _checked(edge, request, lambda asking, _: consent_page(asking))


async def answer_consent(edge: Edge, request: Request) -> Response:
    return await _checked(edge, request, partial(_decide, edge, request))


async def _checked(
    edge: Edge, request: Request, proceed: Callable[[Asking, Consent], Awaitable[Response]]
) -> Response:
    issuer, asking = edge.issuers.at(request), None
    try:
        edge.oauth_flood.count(request)
        fields = parse_fields(request.scope["query_string"])
        asking = await Asking.of(fields, issuer, edge.documents, edge.oauth.app_schemes)
        return await proceed(asking, asking.consent())
    except (InvalidInput, TryLater) as error:
        return await refusal_page(asking, _counted(edge, error))


async def _decide(edge: Edge, request: Request, asking: Asking, consent: Consent) -> Response:
    form = validate(ConsentForm, await read_form(request))
    if form.decision == "deny":
        return _redirect(asking.answer(error="access_denied"))
    try:
        edge.pairing_flood.count(request)
        principal, code = await edge.runtime.services.pairing.consent(form.code.strip(), consent)
    except (Forbidden, TryLater) as error:
        return await consent_page(asking, _counted(edge, error))
    log.info("oauth_consent", principal=principal, client=consent.label, address=client_address(request))
    return _redirect(asking.answer(code=code))


def _redirect(address: str) -> Response:
    # A 307 would post the pairing code on to the client.
    return Response(status_code=303, headers={"Location": address})


def _counted(edge: Edge, error: LanewayError) -> LanewayError:
    edge.runtime.metrics.refusals.labels(error.code).inc()
    return error


def _page(meaning: str) -> Answer:
    return Answer(meaning, None, "text/html")


PARAMETERS = [
    Parameter("response_type", "query", "Always `code`.", {"const": "code"}, required=True),
    Parameter("client_id", "query", "From registration, or a metadata document's URL.", required=True),
    Parameter("redirect_uri", "query", "One of the client's. It may be left out if there is only one."),
    Parameter("code_challenge", "query", "PKCE's challenge.", required=True),
    Parameter("code_challenge_method", "query", "Always `S256`.", {"const": "S256"}, required=True),
    Parameter("state", "query", "It is sent back.", {"type": "string", "maxLength": MAX_STATE_CHARS}),
    Parameter("resource", "query", "The address of /mcp."),
]
REFUSALS = {
    400: _page("The request or its client is not valid."),
    **protocol.NOT_OFFERED,
    429: _page("This address is trying too often."),
    503: _page("Redis is away, or too many metadata documents are being fetched."),
}
OPERATIONS = [
    Operation(
        "GET",
        protocol.AUTHORIZE,
        ask_consent,
        "Ask a person to give a client the scope `mcp`.",
        {200: _page("The consent page."), **REFUSALS},
        parameters=PARAMETERS,
    ),
    Operation(
        "POST",
        protocol.AUTHORIZE,
        answer_consent,
        "The consent page's form.",
        {
            **protocol.FOR_POSTS,
            **REFUSALS,
            303: Answer("To the client, with `code` or `error`, and `state` and `iss`.", None),
            403: Answer("The page again, as the code is wrong; or a foreign Origin.", Error, "text/html"),
        },
        parameters=PARAMETERS,
        body=ConsentForm,
        body_type=FORM,
    ),
]
