"""POST /v1/chat/completions: one turn, and a wait for its answer. However the wait ends, the turn goes on."""

import asyncio
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from agent_core.errors import LanewayError, StoreUnavailable, Unauthorized
from agent_core.identity import principals
from agent_core.identity.tokens import Caller
from agent_core.lanes.feed import Feed
from agent_core.lanes.lanes import Receipt
from agent_core.lanes.worker import Submission
from agent_core.telemetry.traces import continuing
from agent_core.text import Json
from agent_core.turn.resends import Ending, Ticket
from gateway.api.edge import Edge
from gateway.api.openai.asking import Manner, read_asked
from gateway.api.openai.live_text import Diverged
from gateway.api.openai.models import SECRET, admit
from gateway.api.openai.replies import Failed, Replies
from gateway.api.openai.shapes import Completion, CompletionRequest
from gateway.api.openai.stream import ChunkStream, waits_for
from gateway.api.operation import Answer, Operation, Parameter
from gateway.errors import Restarting
from gateway.guards.hang_ups import while_connected

STILL_GOING = (
    "The turn has not ended, and goes on. The same request again, or GET /v1/turns/{id}, gets its answer."
)


async def create_completion(edge: Edge, request: Request) -> Response:
    return Exchange(edge, await admit(edge, request), request)


class Exchange(Response):
    def __init__(self, edge: Edge, caller: Caller, request: Request) -> None:
        super().__init__()
        self._edge = edge
        self._caller = caller
        self._request = request
        self._ticket: Ticket | None = None
        self._feed: Feed | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        edge, caller, request = self._edge, self._caller, self._request
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self._settle, "owed")
            # The place is free before anything else is awaited, since the next request may come at once.
            with edge.call_caps.place(caller), continuing(request.headers.get("traceparent")):
                async with edge.bulk.turn_to_read(caller.principal.name, request):
                    manner, submission = await self._submit(stack)
                await self._answer(manner, submission, send)
            await self._settle("answered")

    async def _submit(self, stack: AsyncExitStack) -> tuple[Manner, Submission]:
        """Nothing of the body outlives this, since the wait may be long."""
        edge, name = self._edge, self._caller.principal.name
        asked = await read_asked(edge, self._request)
        if not asked.message.idempotency_key:
            is_resend = self._request.headers.get("x-stainless-retry-count", "0") != "0"
            self._ticket = await edge.resends.take(name, asked.fingerprint, is_resend=is_resend)
            asked = replace(asked, message=replace(asked.message, idempotency_key=self._ticket.key))
        if asked.manner.streamed:
            self._feed = await stack.enter_async_context(
                edge.runtime.feeds.open(asked.message.lane_for(name))
            )
        try:
            _, submission = await edge.gate.send(
                self._caller.digest,
                principals.Scope.CHAT,
                asked.message,
                weight=asked.weight,
                dedupe_secs=edge.resends.dedupe_secs if self._ticket else None,
                vet=partial(asked.finished, edge, name),
            )
        except LanewayError as error:
            # A script that gave no answer may have stored the message.
            if not isinstance(error, StoreUnavailable):
                await self._settle("refused")
            raise
        return asked.manner, submission

    async def _answer(self, manner: Manner, submission: Submission, send: Send) -> None:
        replies = Replies(submission.receipt.job_id, manner.model)
        stream = ChunkStream(send, replies, with_usage=manner.with_usage)
        respond = (self._request.scope, self._request.receive, send)
        ending = await self._wait(submission, stream)
        if isinstance(ending, Failed):
            # Noted first, since a resend may come at once. Unless it is noted, none must come.
            if not await self._settle("owed" if ending.owed else "answered"):
                ending = replace(ending, final=True)
            await (stream.fail(ending) if stream.begun else replies.failure(ending)(*respond))
        else:
            await (stream.finish(ending) if manner.streamed else replies.completion(ending)(*respond))

    async def _wait(self, submission: Submission, stream: ChunkStream) -> Json | Failed:
        edge, secs = self._edge, self._edge.longest_wait_secs
        frame = None
        try:
            async with while_connected(self._request.receive), edge.open_calls.hold(self._caller):
                if self._feed:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(secs):
                            frame = await stream.follow(edge, self._feed, submission.receipt)
                else:
                    frame = await edge.runtime.feeds.result(submission, secs)
        except (Unauthorized, Restarting, Diverged) as error:
            return Failed.of_wait(error)
        if frame is None:
            return await self._still_going(submission.receipt)
        return frame if frame["type"] == "done" else Failed.of_frame(frame)

    async def _still_going(self, receipt: Receipt) -> Failed:
        sentences = [STILL_GOING.format(id=receipt.job_id)]
        with suppress(StoreUnavailable):
            waiting = await self._edge.runtime.approvals.pending_in(receipt.lane)
            sentences += [waits_for(request.tool, request.request_id) for request in waiting]
        return Failed(504, "still_running", " ".join(sentences), final=True, owed=True)

    async def _settle(self, ending: Ending) -> bool:
        ticket, self._ticket = self._ticket, None
        return ticket is None or await self._edge.resends.settle(ticket, ending)


OPERATIONS = [
    Operation(
        "POST",
        "/v1/chat/completions",
        create_completion,
        "Run an agent, as OpenAI's clients ask for it. Hanging up does not cancel the turn.",
        {
            200: Answer("The answer, or with `stream` its chunks.", Completion, "text/event-stream"),
            400: Answer("It is not valid, not supported or too long for the model, or its turn was stopped."),
            404: Answer("No agent has the model's name."),
            408: Answer("The request did not arrive in time."),
            413: Answer("The body is over 4 MiB, or its last message is too large."),
            422: Answer("The idempotency key was first used with another request."),
            429: Answer("Over the quota, a queue is full, or a budget is spent."),
            502: Answer("The turn failed. If a skill had acted, `x-should-retry` is false."),
            503: Answer("Redis is away, the replica is full or shutting down, or no model is set up."),
            504: Answer("The turn timed out, or the wait for it did."),
        },
        token="required",
        body=CompletionRequest,
        parameters=[
            Parameter(
                "X-Session-Id", "header", "The session, up to 128 characters, unless the body names one."
            ),
            Parameter("Idempotency-Key", "header", "A repeat joins the first turn. Up to 256 characters."),
            SECRET,
        ],
    )
]
