"""The routes at which platforms call: verify the raw bytes, store, and only then acknowledge."""

from typing import Literal

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from agent_core.errors import Forbidden, NotFound, Unauthorized
from gateway.api.edge import Edge
from gateway.api.operation import Answer, Operation, Parameter
from gateway.channels.configured import BUILT_IN, ChannelType
from gateway.channels.line import Line
from gateway.channels.protocol import Channel
from gateway.errors import json_response
from gateway.guards.bodies import LARGE_BODY_BYTES, read_body

NOT_CONFIGURED = Answer("No channel takes webhooks here.")


class Stored(BaseModel):
    status: Literal["ok"]


async def receive_update(edge: Edge, request: Request) -> Response:
    line = _line(edge, request)
    body = await read_body(request, LARGE_BODY_BYTES)
    if not line.channel.verify(request.headers, body):
        await line.troubles.signature_refused()
        raise Unauthorized("The signature or secret is missing or wrong.", code="invalid_signature")
    outcomes = await edge.channels.intake.store(line, await line.parse(body))
    answer = line.channel.webhook_response(body, outcomes)
    return Response() if answer is None else json_response(answer)


async def answer_handshake(edge: Edge, request: Request) -> Response:
    if (answer := _line(edge, request).channel.handshake(request.query_params)) is None:
        raise Forbidden("The handshake's mode, token or challenge is wrong.", code="invalid_handshake")
    return PlainTextResponse(answer)


def _line(edge: Edge, request: Request) -> Line:
    if (line := edge.channels.lines.by_path.get(request.scope["path"])) is None:
        raise NotFound("No channel takes webhooks here. `laneway channels status` lists the channels.")
    return line


def operations_for(channel: ChannelType) -> list[Operation]:
    kind, operations = channel.kind, []
    for path in (f"/{kind}", f"/{kind}/{{name}}"):
        named = "{" in path
        parameters = (
            [Parameter("name", "path", "The NAME of [channels.NAME].", required=True)] if named else []
        )
        suffix = f"{kind}_named" if named else kind
        if channel.handshake is not Channel.handshake:
            answers = {200: Answer("The challenge.", None, "text/plain"), 404: NOT_CONFIGURED}
            summary = "The platform's check of this address."
            operations.append(
                Operation(
                    "GET", path, answer_handshake, summary, answers, parameters=parameters, suffix=suffix
                )
            )
        usual = channel.webhook_response is Channel.webhook_response
        answers = {
            200: Answer("Stored, seen before, or of no use.", Stored if usual else None),
            401: Answer("The signature or secret is missing or wrong."),
            404: NOT_CONFIGURED,
            408: Answer("The request did not arrive in time."),
            413: Answer("The body is over 4 MiB."),
            429: Answer("This address sent too many bad signatures."),
            503: Answer("Redis is away, or the update could not be read in time."),
        }
        summary = "An update, in the platform's own form."
        operations.append(
            Operation("POST", path, receive_update, summary, answers, parameters=parameters, suffix=suffix)
        )
    return operations


OPERATIONS = [
    operation
    for channel in BUILT_IN.values()
    if channel.verify is not Channel.verify
    for operation in operations_for(channel)
]
