"""/v1/sessions: a principal's own with the scope `chat`, and another's with `admin`."""

from collections.abc import AsyncIterator
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from agent_core.errors import LanewayError
from agent_core.identity.principals import Scope
from agent_core.sessions.exports import line_of
from agent_core.sessions.session import NoSession, Session
from agent_core.sessions.sessions import Sessions
from agent_core.sessions.shapes import shown_turn
from gateway.api import session_models as models
from gateway.api.admin_access import note_access
from gateway.api.edge import Edge
from gateway.api.operation import Answer, Operation, Parameter
from gateway.errors import MissingScope, json_response
from gateway.guards.bodies import LARGE_BODY_BYTES, SMALL_BODY_BYTES, parse_object, read_body, validate
from gateway.guards.tokens import bearer_token, token_digest

Q = TypeVar("Q", bound=models.Query)
JSON_LINES = "application/x-ndjson"
MAX_SHOWN_PRUNED = 100


async def list_sessions(edge: Edge, request: Request) -> Response:
    query = await admitted(edge, request, models.ListQuery)
    found, before = await _sessions(edge).directory.page(query.principal, query.before or None, query.limit)
    return json_response({"sessions": [session.shown() for session in found], "before": before})


async def search_sessions(edge: Edge, request: Request) -> Response:
    query = await admitted(edge, request, models.SearchQuery, metered=True)
    found = await edge.runtime.services.memory.recall.messages(query.principal, query.q, query.limit)
    return json_response({"results": found})


async def import_session(edge: Edge, request: Request) -> Response:
    query = await admitted(edge, request, models.CopyQuery, metered=True)
    data = await read_body(request, LARGE_BODY_BYTES)
    session = await _sessions(edge).import_file(query.principal, data, query.name or None)
    return json_response(session.shown(), 201)


async def prune_sessions(edge: Edge, request: Request) -> Response:
    query = await admitted(edge, request, models.PruneQuery)
    count, shown = 0, []
    async for session in _sessions(edge).prune(query.principal, query.older_than_days, dry_run=query.dry_run):
        if (count := count + 1) <= MAX_SHOWN_PRUNED:
            shown.append(session.shown())
    return json_response({"count": count, "dry_run": query.dry_run, "sessions": shown})


async def get_session(edge: Edge, request: Request) -> Response:
    query = await admitted(edge, request, models.ShowQuery)
    session = await _named(edge, request, query)
    if (page := await _sessions(edge).records(session.owner, session.id, query.start, query.limit)) is None:
        raise NoSession
    turns = list(map(shown_turn, page.records.values()))
    return json_response(session.shown() | {"transcript": turns, "start": page.next if page.more else None})


async def rename_session(edge: Edge, request: Request) -> Response:
    session = await _named(edge, request, await admitted(edge, request, models.Query))
    title = validate(models.NewTitle, parse_object(await read_body(request, SMALL_BODY_BYTES))).title
    return json_response((await _sessions(edge).rename(session, title)).shown())


async def delete_session(edge: Edge, request: Request) -> Response:
    session = await _named(edge, request, await admitted(edge, request, models.Query))
    await _sessions(edge).delete(session)
    return json_response({"id": session.id, "deleted": True})


async def export_session(edge: Edge, request: Request) -> Response:
    session = await _named(edge, request, await admitted(edge, request, models.Query))
    headers = {"Content-Disposition": f'attachment; filename="{session.id}.jsonl"'}
    return StreamingResponse(_or_error(_sessions(edge).export(session)), 200, headers, JSON_LINES)


async def fork_session(edge: Edge, request: Request) -> Response:
    query = await admitted(edge, request, models.CopyQuery, metered=True)
    fork = await _sessions(edge).fork(await _named(edge, request, query), query.name or None)
    return json_response(fork.shown(), 201)


async def admitted(edge: Edge, request: Request, kind: type[Q], *, metered: bool = False) -> Q:
    """The query, with a `principal` that the caller may act on. A `metered` call counts as a message."""
    gate = edge.gate
    caller = await gate.identify(token_digest(bearer_token(request)))
    own = caller.principal.name
    owner = request.query_params.get("principal") or own
    if (scope := Scope.CHAT if owner == own else Scope.ADMIN) not in caller.scopes:
        raise MissingScope(f"This token lacks the scope `{scope}`.")
    query = validate(kind, {**request.query_params, "principal": owner})
    if metered and (charge := gate.quota.charge()):
        wait_secs = await edge.runtime.services.quotas.charge(own, charge)
        if refusal := gate.quota.refusal(wait_secs):
            raise refusal
    if owner != own:
        await note_access(edge, request, own, owner)
    return query


async def _named(edge: Edge, request: Request, query: models.Query) -> Session:
    return await _sessions(edge).find(query.principal, request.path_params["session"])


def _sessions(edge: Edge) -> Sessions:
    return edge.runtime.services.sessions


async def _or_error(lines: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """The status has gone out by then. No import takes this line, so a part cannot pass for the whole."""
    try:
        async for part in lines:
            yield part
    except LanewayError as error:
        yield line_of({"error": error.message, "code": error.code})


def parameters_of(kind: type[models.Query], *, in_path: bool = True) -> list[Parameter]:
    schema = kind.model_json_schema()
    which = Parameter("session", "path", "Its id, or a name for the session that is current.", required=True)
    return [which] * in_path + [
        Parameter(name, "query", field.pop("description"), field, name in schema.get("required", ()))
        for name, field in schema["properties"].items()
    ]


FOR_ALL = {400: Answer("The request is not valid."), 503: Answer("Redis is away.")}
FOR_ONE = {**FOR_ALL, 404: Answer("It is unknown, expired, deleted or another principal's.")}
WITH_BODY = {408: Answer("The request did not arrive in time."), 413: Answer("The body is too large.")}
COPIED = {
    201: Answer("The new session.", models.Session),
    409: Answer("That name has a session or a turn already."),
    429: Answer("The message quota is spent."),
}
ALL, ONE = "/v1/sessions", "/v1/sessions/{session}"
OPERATIONS = [
    Operation(
        "GET",
        ALL,
        list_sessions,
        "List sessions.",
        {200: Answer("Those that began last come first.", models.SessionList), **FOR_ALL},
        token="required",
        parameters=parameters_of(models.ListQuery, in_path=False),
    ),
    Operation(
        "POST",
        ALL,
        import_session,
        "Import a session of up to 4 MiB, whole or not at all.",
        {**COPIED, **WITH_BODY, **FOR_ALL},
        token="required",
        parameters=parameters_of(models.CopyQuery, in_path=False),
        body=models.TranscriptFile,
        body_type="text/plain",
    ),
    Operation(
        "DELETE",
        ALL,
        prune_sessions,
        "Delete the sessions that have been idle for some time.",
        {200: Answer("What went, or would go.", models.Pruned), **FOR_ALL},
        token="required",
        parameters=parameters_of(models.PruneQuery, in_path=False),
    ),
    Operation(
        "GET",
        f"{ALL}/search",
        search_sessions,
        "Search the messages of all sessions.",
        {200: Answer("The best come first.", models.Found), 429: COPIED[429], **FOR_ALL},
        token="required",
        parameters=parameters_of(models.SearchQuery, in_path=False),
    ),
    Operation(
        "GET",
        ONE,
        get_session,
        "Read a session, a page of turns at a time.",
        {200: Answer("Its oldest turns from `start` on.", models.SessionPage), **FOR_ONE},
        token="required",
        parameters=parameters_of(models.ShowQuery),
    ),
    Operation(
        "PATCH",
        ONE,
        rename_session,
        "Give a session a title.",
        {200: Answer("The session.", models.Session), **WITH_BODY, **FOR_ONE},
        token="required",
        parameters=parameters_of(models.Query),
        body=models.NewTitle,
    ),
    Operation(
        "DELETE",
        ONE,
        delete_session,
        "Delete a session.",
        {200: Answer("It is gone.", models.Deleted), **FOR_ONE},
        token="required",
        parameters=parameters_of(models.Query),
    ),
    Operation(
        "GET",
        f"{ONE}/export",
        export_session,
        "Export a session.",
        {200: Answer("A heading, and a line for each turn.", None, JSON_LINES), **FOR_ONE},
        token="required",
        parameters=parameters_of(models.Query),
    ),
    Operation(
        "POST",
        f"{ONE}/fork",
        fork_session,
        "Copy a session, to go on under another name.",
        {**COPIED, **FOR_ONE},
        token="required",
        parameters=parameters_of(models.CopyQuery),
    ),
]
