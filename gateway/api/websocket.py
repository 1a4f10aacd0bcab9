"""/ws/chat: one session's frames out, and its messages in."""

import asyncio
from contextlib import nullcontext, suppress

from pydantic import BaseModel, Field
from starlette.websockets import WebSocket, WebSocketDisconnect

from agent_core.approvals.requests import Decision, Request
from agent_core.errors import InvalidInput, LanewayError, NotFound, Unauthorized
from agent_core.identity.principals import Principal, Role, Scope
from agent_core.identity.tokens import Caller
from agent_core.lanes.feed import BUSY_POLL_SECS, IDLE_POLL_SECS, Feed
from agent_core.lanes.jobs import STATUS_OF_LAST_FRAME
from agent_core.sessions.session import check_session, conversation_of
from agent_core.text import Json, to_json
from agent_core.turn.inbound import DEFAULT_SESSION, Inbound
from gateway.api.edge import Edge
from gateway.api.event_stream import joined_frame
from gateway.errors import Restarting, error_frame
from gateway.guards.bodies import parse_object, validate
from gateway.guards.tokens import bearer_token, token_digest

SUBPROTOCOLS = ("laneway.v1", "zeroclaw.v1")
# Well above the largest message, so that a somewhat larger one gets an error frame and not a closed socket.
MAX_FRAME_BYTES = 1024 * 1024
SEND_SECS = 10
POLICY_VIOLATION, SERVICE_RESTART = 1008, 1012


class Query(BaseModel):
    session_id: str = ""
    agent: str | None = None
    after: int | None = Field(None, ge=0, lt=2**53)


class MessageFrame(BaseModel):
    content: str = ""
    id: str | int | None = None
    agent: str | None = None


class ApprovalFrame(BaseModel):
    request_id: str
    decision: Decision


async def chat_socket(edge: Edge, socket: WebSocket) -> None:
    caller = await edge.gate.authorize(token_digest(bearer_token(socket)), Scope.CHAT)
    query = validate(Query, dict(socket.query_params))
    session = query.session_id or DEFAULT_SESSION
    check_session(session)
    edge.runtime.chat.agents.asked_for(query.agent)
    with edge.call_caps.place(caller):
        await _converse(edge, socket, caller, session, query.after)


async def _converse(edge: Edge, socket: WebSocket, caller: Caller, session: str, after: int | None) -> None:
    conversation = conversation_of(caller.principal.name, session)
    async with edge.runtime.feeds.open(conversation) as feed:
        state = await edge.runtime.services.lanes.peek(conversation, replicated=True)
        feed.position = state.position if after is None else after
        feed.behind |= feed.position != state.position
        greeting = {
            "type": "session_start",
            "session_id": session,
            "resumed": state.messages > 0,
            "message_count": state.messages,
            "last_seq": state.position,
        }
        # Without a replay, a client that comes back would not learn what its turn is waiting for.
        waiting = (
            await edge.runtime.approvals.pending_in(conversation) if state.first_job and after is None else []
        )
        with suppress(WebSocketDisconnect), edge.runtime.metrics.websockets.track_inprogress():
            await socket.accept(
                next((name for name in socket.scope["subprotocols"] if name in SUBPROTOCOLS), None)
            )
            await _Connection(edge, socket, caller, session).run(
                [greeting, *(each.frame() for each in waiting)], feed
            )


class _Connection:
    def __init__(self, edge: Edge, socket: WebSocket, caller: Caller, session: str) -> None:
        self._edge = edge
        self._socket = socket
        self._caller = caller
        self._session = session
        self._conversation = conversation_of(caller.principal.name, session)

    async def run(self, greetings: list[Json], feed: Feed) -> None:
        is_owner = self._caller.principal.role is Role.OWNER
        try:
            for frame in greetings:
                await self._send(frame)
            with self._edge.inbox.showing(self._show_requests) if is_owner else nullcontext():
                async with self._edge.open_calls.hold(self._caller), asyncio.TaskGroup() as group:
                    group.create_task(self._forward(feed))
                    group.create_task(self._listen())
        except* (Unauthorized, Restarting) as errors:
            error = errors.exceptions[0]
            assert isinstance(error, LanewayError)
            with suppress(WebSocketDisconnect):
                await self._send(error_frame(error))
                await self._socket.close(
                    SERVICE_RESTART if isinstance(error, Restarting) else POLICY_VIOLATION, error.code
                )
        except* WebSocketDisconnect:
            pass

    async def _send(self, frame: Json) -> None:
        try:
            async with asyncio.timeout(SEND_SECS):
                await self._socket.send_text(to_json(frame))
        except (TimeoutError, RuntimeError):
            # A reader this slow can catch up with `after`. So can one that the other task has found gone,
            # or that left during the handshake, which uvicorn reports only now.
            raise WebSocketDisconnect from None

    async def _show_requests(self, requests: list[Request]) -> None:
        with suppress(LanewayError, WebSocketDisconnect):
            if (await self._principal()).role is Role.OWNER:
                for request in requests:
                    if request.conversation != self._conversation:
                        await self._send(request.frame())

    async def _principal(self) -> Principal:
        """Its role may have changed since the socket opened."""
        return (await self._edge.gate.authorize(self._caller.digest, Scope.CHAT)).principal

    async def _forward(self, feed: Feed) -> None:
        open_turns: set[str | None] = set()
        while True:
            for frame in await feed.read(BUSY_POLL_SECS if open_turns else IDLE_POLL_SECS):
                await self._send(frame)
                (open_turns.discard if frame["type"] in STATUS_OF_LAST_FRAME else open_turns.add)(
                    frame.get("turn_id")
                )

    async def _listen(self) -> None:
        while True:
            event = await self._socket.receive()
            if event["type"] == "websocket.disconnect":
                raise WebSocketDisconnect
            frame: Json = {}
            try:
                frame = parse_object(event.get("bytes") or event.get("text", "").encode())
                await self._handle(frame)
            except Unauthorized:
                raise
            except LanewayError as error:
                self._edge.runtime.metrics.refusals.labels(error.code).inc()
                echo = {"id": frame["id"]} if isinstance(frame.get("id"), str | int) else {}
                await self._send(error_frame(error) | echo)

    async def _handle(self, frame: Json) -> None:
        match frame.get("type"):
            case "message":
                await self._submit(validate(MessageFrame, frame))
            case "connect":
                await self._send({"type": "connected", "message": "Connection established"})
            case "status":
                status = await self._edge.runtime.chat.status(self._conversation, await self._principal())
                await self._send({"type": "status", **status})
            case "stop":
                if not await self._edge.runtime.chat.stop(self._conversation):
                    raise NotFound("No turn is running.", code="no_active_turn")
            case "approval_response":
                answer = validate(ApprovalFrame, frame)
                await self._edge.runtime.approvals.answer(
                    answer.request_id, answer.decision, await self._principal()
                )
            case _:
                raise InvalidInput(
                    "A frame's `type` is message, approval_response, stop, status or connect.",
                    code="unknown_message_type",
                )

    async def _submit(self, frame: MessageFrame) -> None:
        message = Inbound(
            frame.content,
            self._session,
            None if frame.id is None else str(frame.id),
            streamed=True,
            agent=frame.agent or self._socket.query_params.get("agent"),
        )
        _, submission = await self._edge.gate.send(self._caller.digest, Scope.CHAT, message)
        receipt = submission.receipt
        if receipt.joined:
            await self._send(joined_frame(receipt, message))
            if receipt.result:
                await self._send({"turn_id": receipt.job_id, **receipt.result})
