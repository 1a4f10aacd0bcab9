"""POST /hooks/{name}: verify the raw bytes, store a job, and only then acknowledge."""

import asyncio
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response

from agent_core.errors import NotFound
from agent_core.lanes.jobs import Status
from agent_core.text import Json
from agent_core.turn import chat
from gateway.api.edge import Edge
from gateway.api.operation import Answer, Operation, Parameter
from gateway.errors import json_response
from gateway.guards.bodies import LARGE_BODY_BYTES, read_body
from gateway.hooks import runs
from gateway.hooks.events import read_event
from gateway.hooks.settings import HookSettings
from gateway.hooks.signatures import verify


class HookReceipt(BaseModel):
    status: Literal["accepted", "duplicate", "refused", "skipped"]
    id: str | None = Field(None, description="The turn's id, unless the event was skipped.")


async def receive_event(edge: Edge, request: Request) -> Response:
    name = request.path_params["name"]
    if (hook := edge.hooks.get(name)) is None:
        raise NotFound("No hook has that name. A [hooks.NAME] table in the config makes one.")
    body = await read_body(request, LARGE_BODY_BYTES)
    key = await asyncio.to_thread(verify, hook, request.headers, body)
    task = await asyncio.to_thread(_task_for, name, hook, request.headers, body)
    if task is None:
        receipt = HookReceipt(status="skipped")
    else:
        stored = await edge.gate.send_event(
            name,
            runs.KIND if hook.workflow else chat.KIND,
            task,
            key=key,
            dedupe_secs=hook.dedupe_secs,
            deliver_to=edge.channels.address_of(hook.deliver_to) if hook.deliver_to else None,
        )
        if stored.joined:
            receipt = HookReceipt(status="duplicate", id=stored.job_id)
        else:
            receipt = HookReceipt(
                status="refused" if stored.status is Status.FAILED else "accepted", id=stored.job_id
            )
    edge.runtime.metrics.hook_events.labels(name, receipt.status).inc()
    return json_response(receipt.model_dump(exclude_none=True))


def _task_for(name: str, hook: HookSettings, headers: Mapping[str, str], body: bytes) -> Json | None:
    # A gateway with no hooks never loads Jinja.
    from gateway.hooks.prompt import is_wanted, make_prompt

    event = read_event(hook, headers, body)
    if not is_wanted(name, hook, event):
        return None
    if hook.workflow:
        return runs.payload_for(event)
    return {"text": make_prompt(name, hook, event), "streamed": False}


OPERATIONS = [
    Operation(
        "POST",
        "/hooks/{name}",
        receive_event,
        "Deliver a signed event. The body is the sender's own; docs/hooks.md has the schemes.",
        {
            200: Answer(
                "Stored as a turn or a dead letter, seen before, or skipped by the filter.", HookReceipt
            ),
            400: Answer("The hook's filter failed on this event."),
            401: Answer("The signature is missing or wrong, or its timestamp is stale."),
            404: Answer("No hook has this name."),
            408: Answer("The request did not arrive in time."),
            413: Answer("The body is over 4 MiB."),
            429: Answer("Too many events were refused, or this address sent too many bad signatures."),
            503: Answer("Redis is away or full."),
        },
        parameters=[
            Parameter("name", "path", "The NAME of a [hooks.NAME] table.", required=True),
            Parameter("webhook-id", "header", "Scheme `standard`: the event's id."),
            Parameter("webhook-timestamp", "header", "Scheme `standard`: seconds since 1970."),
            Parameter("webhook-signature", "header", "Scheme `standard`: signatures, between spaces."),
            Parameter("X-Hub-Signature-256", "header", "Scheme `github`: the signature."),
            Parameter("X-GitHub-Event", "header", "Scheme `github`: the kind of event."),
            Parameter("X-Signature-256", "header", "Scheme `hmac-sha256`, unless the hook names another."),
        ],
    )
]
