"""POST /pair."""

from typing import Literal

import structlog
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response

from agent_core.errors import Forbidden
from gateway.api.edge import Edge
from gateway.api.operation import Answer, Operation, Parameter
from gateway.errors import json_response
from gateway.guards.bodies import SMALL_BODY_BYTES, read_body
from gateway.guards.flood import client_address

log = structlog.get_logger()


class Paired(BaseModel):
    paired: Literal[True]
    persisted: Literal[True]
    token: str
    message: str


async def pair(edge: Edge, request: Request) -> Response:
    edge.pairing_flood.count(request)
    await read_body(request, SMALL_BODY_BYTES)
    if not (code := request.headers.get("x-pairing-code", "").strip()):
        raise Forbidden("Send the six-digit code in the header X-Pairing-Code.", code="invalid_pairing_code")
    address = client_address(request)
    new = await edge.runtime.services.pairing.redeem(code, address)
    edge.vitals.paired = True
    log.info("device_paired", token_id=new.id, address=address)
    message = "Keep this token, which is shown once. Send it as `Authorization: Bearer <token>`."
    return json_response(Paired(paired=True, persisted=True, token=new.token, message=message).model_dump())


OPERATIONS = [
    Operation(
        "POST",
        "/pair",
        pair,
        "Trade a pairing code for a token.",
        {
            200: Answer("Paired.", Paired),
            403: Answer("The code is missing, wrong, used or expired."),
            413: Answer("The body is over 64 KiB."),
            429: Answer("This address is locked out, or is trying too often."),
            503: Answer("Redis is away."),
        },
        parameters=[
            Parameter(
                "X-Pairing-Code",
                "header",
                "From `laneway serve` or `laneway pair`. It works once, for ten minutes.",
                {"type": "string", "pattern": "^[0-9]{6}$"},
                required=True,
            )
        ],
    )
]
