"""/health, /ready and /metrics."""

import time
from contextlib import suppress
from typing import Literal

from prometheus_client import generate_latest
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response

from agent_core.errors import StoreUnavailable, Unauthorized
from gateway.api.edge import Edge
from gateway.api.operation import Answer, Operation
from gateway.errors import Restarting, json_response
from gateway.guards.tokens import bearer_token, is_secret


class Component(BaseModel):
    status: Literal["ok", "starting", "down", "not_configured"]
    error: str | None = Field(None, description="Why a channel, an MCP server or the embedder is down.")


class RuntimeHealth(BaseModel):
    uptime_seconds: int
    components: dict[str, Component]


class Health(BaseModel):
    status: Literal["ok"]
    paired: bool | None = Field(None, description="Whether any token exists.")
    runtime: RuntimeHealth | None = None


class Ready(BaseModel):
    status: Literal["ready"]


async def health(edge: Edge, request: Request) -> Response:
    if not _may_see_details(edge, request):
        return json_response({"status": "ok"})
    components = {
        "redis": Component(status="ok" if edge.vitals.redis_up else "down"),
        "provider": Component(status="ok" if edge.runtime.model else "not_configured"),
    }
    if fault := edge.in_force.fault:
        components["settings"] = Component(status="down", error=fault)
    if embeddings := edge.runtime.services.memory.vectors.embeddings:
        components["embedder"] = Component(
            status="down" if embeddings.trouble else "ok", error=embeddings.trouble
        )
    for name, state in edge.vitals.channels.items():
        components[f"channel:{name}"] = Component(status=state.status, error=state.error)
    for name, server in edge.runtime.toolbox.catalogue.servers.items():
        components[f"mcp:{name}"] = Component(status=server.status, error=server.error)
    runtime = RuntimeHealth(uptime_seconds=int(time.monotonic() - edge.vitals.started), components=components)
    return json_response(
        Health(status="ok", paired=edge.vitals.paired, runtime=runtime).model_dump(exclude_none=True)
    )


async def ready(edge: Edge, request: Request) -> Response:
    if edge.vitals.draining:
        raise Restarting
    await edge.runtime.services.store.probe()
    return json_response({"status": "ready"})


async def metrics(edge: Edge, request: Request) -> Response:
    if not _may_see_details(edge, request):
        raise Unauthorized("Metrics need gateway.metrics_token as a bearer token, or gateway.metrics_public.")
    measures = edge.runtime.metrics
    # In an outage the rest is needed most, and laneway_redis_up says why these stand still.
    if edge.vitals.redis_up:
        with suppress(StoreUnavailable):
            backlog = await edge.runtime.services.lanes.backlog.count()
            measures.queue_depth.set(backlog.waiting)
            measures.queue_age.set(backlog.oldest_secs)
            measures.dead_letters_held.set(backlog.dead_letters)
    return Response(generate_latest(measures.registry), media_type="text/plain; version=0.0.4")


def _may_see_details(edge: Edge, request: Request) -> bool:
    settings = edge.settings
    if settings.metrics_public:
        return True
    if settings.metrics_token:
        return is_secret(bearer_token(request), settings.metrics_token)
    # A proxy in front makes it public, whether or not the settings say so.
    return not (settings.exposed or "x-forwarded-for" in request.headers or "forwarded" in request.headers)


OPERATIONS = [
    Operation(
        "GET",
        "/health",
        health,
        "Liveness. It never waits on Redis.",
        {200: Answer("Alive. `paired` and `runtime` are guarded like /metrics.", Health)},
        token="optional",
    ),
    Operation(
        "GET",
        "/ready",
        ready,
        "Readiness.",
        {200: Answer("Redis answers.", Ready), 503: Answer("Redis is away, or the replica is draining.")},
    ),
    Operation(
        "GET",
        "/metrics",
        metrics,
        "Prometheus metrics.",
        {200: Answer("The metrics.", None, "text/plain")},
        token="optional",
    ),
]
