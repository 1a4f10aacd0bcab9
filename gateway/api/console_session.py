"""/v1/console/session: signing in to the console, and out."""

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response

from agent_core.errors import NotFound
from agent_core.identity.console import PROOF_PREFIX
from agent_core.identity.principals import Role, Scope
from agent_core.identity.tokens import ID_LENGTH, Caller, digest_of
from gateway.api.edge import Edge
from gateway.api.operation import Answer, Operation
from gateway.errors import json_response
from gateway.guards.bodies import SMALL_BODY_BYTES, parse_object, read_body, validate
from gateway.guards.console_cookie import set_cookie
from gateway.guards.flood import client_address
from gateway.guards.tokens import bearer_token, presented_token, token_digest

PATH = "/v1/console/session"


class ConsoleCode(BaseModel):
    code: str = Field(description="From `laneway console` or `laneway pair --for console`.")


class ConsoleProof(BaseModel):
    proof: str = Field(description="The bearer token, which works only together with the cookie.")
    expires_in: int


class ConsoleSession(BaseModel):
    principal: str
    role: Role
    token_id: str


async def sign_in(edge: Edge, request: Request) -> Response:
    edge.pairing_flood.count(request)
    code = validate(ConsoleCode, parse_object(await read_body(request, SMALL_BODY_BYTES))).code
    services, secs = edge.runtime.services, edge.settings.console_session_secs
    principal, halves = await services.pairing.sign_in(code.strip(), secs)
    noted = {"token_id": halves.whole.id, "address": client_address(request)}
    async with edge.runtime.admin_log.record(principal, "sign_in", noted, changes=True):
        # The browser is about to forget the session that it had.
        if (former := bearer_token(request)).startswith(PROOF_PREFIX):
            await services.tokens.end(digest_of(former))
    response = json_response(ConsoleProof(proof=halves.proof, expires_in=secs).model_dump())
    set_cookie(request, response, halves.proof, halves.cookie, secs)
    return _without_former_cookie(request, response)


async def get_console_session(edge: Edge, request: Request) -> Response:
    return json_response(_described(await _signed_in(edge, request)).model_dump())


async def sign_out(edge: Edge, request: Request) -> Response:
    caller = await _signed_in(edge, request)
    session = _described(caller)
    noted = {"token_id": session.token_id}
    async with edge.runtime.admin_log.record(session.principal, "sign_out", noted, changes=True):
        await edge.runtime.services.tokens.end(caller.digest)
    return _without_former_cookie(request, json_response(session.model_dump()))


async def _signed_in(edge: Edge, request: Request) -> Caller:
    token = bearer_token(request)
    caller = await edge.gate.authorize(token_digest(token), Scope.ADMIN)
    if not token.startswith(PROOF_PREFIX):
        raise NotFound("This token is not a console session. `laneway token revoke` ends it.")
    return caller


def _described(caller: Caller) -> ConsoleSession:
    principal = caller.principal
    return ConsoleSession(principal=principal.name, role=principal.role, token_id=caller.digest[:ID_LENGTH])


def _without_former_cookie(request: Request, response: Response) -> Response:
    if (proof := presented_token(request)).startswith(PROOF_PREFIX):
        set_cookie(request, response, proof, "", 0)
    return response


OF_A_SESSION = {
    200: Answer("The session.", ConsoleSession),
    404: Answer("The token is not a console session."),
    503: Answer("Redis is away."),
}
OPERATIONS = [
    Operation(
        "POST",
        PATH,
        sign_in,
        "Trade a console's code for a session: a cookie and a proof.",
        {
            200: Answer("Signed in.", ConsoleProof),
            400: Answer("The body is not valid."),
            403: Answer("The code is wrong, used or expired, or the Host or Origin is foreign."),
            408: Answer("The request did not arrive in time."),
            413: Answer("The body is over 64 KiB."),
            429: Answer("This address is trying too often."),
            503: Answer("Redis is away."),
        },
        body=ConsoleCode,
    ),
    Operation("GET", PATH, get_console_session, "Say who is signed in.", OF_A_SESSION, "admin"),
    Operation("DELETE", PATH, sign_out, "Sign out, on every replica.", OF_A_SESSION, "admin"),
]
