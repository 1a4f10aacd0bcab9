"""The HTTP operations, and their routes."""

from collections.abc import Sequence

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gateway.api import (
    approvals,
    channels,
    console_session,
    goals,
    health,
    hooks,
    notifications,
    pair,
    schedules,
    sessions,
    turns,
    webhook,
    workflows,
)
from gateway.api.admin import operations as admin
from gateway.api.edge import Edge
from gateway.api.oauth import consent, discovery, tokens
from gateway.api.openai import completions, models
from gateway.api.operation import Operation

PROBES = health.OPERATIONS
OPERATIONS = [
    *PROBES,
    *pair.OPERATIONS,
    *webhook.OPERATIONS,
    *turns.OPERATIONS,
    *models.OPERATIONS,
    *completions.OPERATIONS,
    *sessions.OPERATIONS,
    *approvals.OPERATIONS,
    *schedules.OPERATIONS,
    *workflows.OPERATIONS,
    *goals.OPERATIONS,
    *notifications.OPERATIONS,
    *channels.OPERATIONS,
    *hooks.OPERATIONS,
    *discovery.OPERATIONS,
    *consent.OPERATIONS,
    *tokens.OPERATIONS,
    *console_session.OPERATIONS,
    *admin.OPERATIONS,
]


def build_routes(edge: Edge, operations: Sequence[Operation]) -> list[Route]:
    by_path: dict[str, list[Operation]] = {}
    for operation in operations:
        by_path.setdefault(operation.path, []).append(operation)
    return [_route(edge, path, same) for path, same in by_path.items()]


def _route(edge: Edge, path: str, operations: Sequence[Operation]) -> Route:
    """One route for a path, so that a 405 names all of its methods."""
    endpoints = {operation.method: operation.endpoint for operation in operations}

    async def dispatch(request: Request) -> Response:
        return await endpoints["GET" if request.method == "HEAD" else request.method](edge, request)

    return Route(path, dispatch, methods=list(endpoints))
