"""JSON-RPC batches, which only 2025-03-26 has, and the SDK does not take."""

from contextlib import suppress

import orjson
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive

from agent_core.errors import InvalidInput
from gateway.errors import json_response

REVISION = "2025-03-26"
MAX_MESSAGES = 20


def split(request: Request, batch: list[object]) -> list[bytes]:
    # That revision's clients send no such header.
    if request.headers.get("mcp-protocol-version", REVISION) != REVISION:
        raise InvalidInput(f"Only the revision {REVISION} has batches. Send one message at a time.")
    if not 1 <= len(batch) <= MAX_MESSAGES:
        raise InvalidInput(f"A batch has 1 to {MAX_MESSAGES} messages.")
    with suppress(orjson.JSONEncodeError):
        return [orjson.dumps(message) for message in batch]
    raise InvalidInput("The JSON is nested too deeply.")


async def answer_each(app: ASGIApp, request: Request, bodies: list[bytes]) -> Response:
    """One after another, since the batch counts as one open call."""
    answers = [await _answer(app, request, body) for body in bodies]
    return (
        json_response([*map(orjson.Fragment, filter(None, answers))]) if any(answers) else Response(None, 202)
    )


def replaying(body: bytes, receive: Receive) -> Receive:
    """For an app that is to read a body which has been read already."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


async def _answer(app: ASGIApp, request: Request, body: bytes) -> bytes:
    parts: list[bytes] = []

    async def keep(message: Message) -> None:
        parts.append(message.get("body", b""))

    await app(request.scope, replaying(body, request.receive), keep)
    return b"".join(parts)
