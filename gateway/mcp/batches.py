"""JSON-RPC batches, which only 2025-03-26 has, and the SDK does not take."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from pydantic_core import from_json, to_json
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive

from agent_core.errors import InvalidInput, LanewayError

REVISION = "2025-03-26"
MAX_MESSAGES = 20
INVALID_REQUEST = -32600


def split(request: Request, batch: list[object], body: bytes) -> list[bytes]:
    # That revision's clients send no such header.
    if request.headers.get("mcp-protocol-version", REVISION) != REVISION:
        raise InvalidInput(f"Only the revision {REVISION} has batches. Send one message at a time.")
    if not 1 <= len(batch) <= MAX_MESSAGES:
        raise InvalidInput(f"A batch has 1 to {MAX_MESSAGES} messages.")
    # Parsed anew, since orjson rounds an integer of more than 64 bits.
    with suppress(ValueError):
        return [to_json(message) for message in from_json(body)]
    raise InvalidInput("The JSON is nested too deeply.")


async def answer_each(
    app: ASGIApp, request: Request, bodies: list[bytes], authorize: Callable[[], Awaitable[None]]
) -> Response:
    """One after another, since the batch counts as one open call. Its token can be revoked meanwhile."""
    answers = []
    for number, body in enumerate(bodies):
        try:
            await authorize()
        except LanewayError as error:
            answers += [_refusal(rest, error) for rest in bodies[number:]]
            break
        answer = await _answer(app, request, body)
        # The SDK has refused the request's headers, and so every message.
        if answer.status_code == 406 or (answer.body and answer.media_type != "application/json"):
            return answer
        answers.append(bytes(answer.body))
    if not any(answers):
        return Response(status_code=202)
    return Response(b"[%s]" % b",".join(filter(None, answers)), media_type="application/json")


def replaying(body: bytes, receive: Receive) -> Receive:
    """For an app that is to read a body which has been read already."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


async def _answer(app: ASGIApp, request: Request, body: bytes) -> Response:
    sent: list[Message] = []

    async def keep(message: Message) -> None:
        sent.append(message)

    await app(request.scope, replaying(body, request.receive), keep)
    start, *parts = sent
    kind = Headers(raw=start["headers"]).get("content-type")
    return Response(b"".join(part.get("body", b"") for part in parts), start["status"], media_type=kind)


def _refusal(body: bytes, error: LanewayError) -> bytes:
    match from_json(body):
        case {"id": request_id}:
            fault = {"code": INVALID_REQUEST, "message": f"This did not run. {error.message}"}
            return to_json({"jsonrpc": "2.0", "id": request_id, "error": fault})
    return b""
