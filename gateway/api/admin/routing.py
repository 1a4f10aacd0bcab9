"""Makes an operation of a typed function, so that none can omit the scope, the validation or the audit."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import TypeVar, get_type_hints

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response

from agent_core.identity.principals import Scope
from gateway.api.admin.call import Call
from gateway.api.edge import Edge
from gateway.api.operation import Answer, Operation, Parameter
from gateway.guards.bodies import SMALL_BODY_BYTES, parse_object, read_body, validate
from gateway.guards.tokens import bearer_token, token_digest

F = TypeVar("F", bound=Callable[..., Awaitable[BaseModel]])
PREFIX = "/v1/admin"
FOR_ALL = {400: Answer("The request is not valid."), 503: Answer("Redis is away.")}


class AdminRoutes:
    def __init__(self) -> None:
        self.operations: list[Operation] = []
        self.get, self.post = partial(self.add, "GET"), partial(self.add, "POST")
        self.put, self.delete = partial(self.add, "PUT"), partial(self.add, "DELETE")

    def add(
        self,
        method: str,
        path: str,
        refusals: Mapping[int, str] | None = None,
        *,
        audited: bool = True,
        max_body_bytes: int = SMALL_BODY_BYTES,
    ) -> Callable[[F], F]:
        """The function takes a Call, then any of `query`, `body` and the path's parts.

        Not `audited` are reads that show nobody's content, and services that keep the record themselves.
        The query goes on record, but for its fields that are marked `exclude`.
        """

        def register(function: F) -> F:
            hints = get_type_hints(function)
            query, body, answer = hints.pop("query", None), hints.pop("body", None), hints.pop("return")

            async def endpoint(edge: Edge, request: Request) -> Response:
                caller = await edge.gate.authorize(token_digest(bearer_token(request)), Scope.ADMIN)
                call, given = Call(edge, caller, dict(request.path_params)), dict(request.path_params)
                if query:
                    given["query"] = validate(query, dict(request.query_params))
                    call.noted.update(given["query"].model_dump(mode="json", exclude_unset=True))
                if body:
                    given["body"] = validate(body, parse_object(await read_body(request, max_body_bytes)))
                if audited:
                    async with edge.runtime.admin_log.record(
                        caller.principal.name, function.__name__, call.noted, changes=method != "GET"
                    ):
                        result = await function(call, **given)
                else:
                    result = await function(call, **given)
                return Response(result.model_dump_json(by_alias=True), media_type="application/json")

            endpoint.__name__ = f"admin_{function.__name__}"
            answers = {200: Answer("The result.", answer), **FOR_ALL}
            if body:
                answers[408] = Answer("The request did not arrive in time.")
                answers[413] = Answer(f"The body is over {max_body_bytes // 1024} KiB.")
            answers |= {status: Answer(meaning) for status, meaning in (refusals or {}).items()}
            parts = [
                Parameter(name, "path", "From its list.", required=True) for name in hints if name != "call"
            ]
            summary = (function.__doc__ or "").partition("\n")[0]
            parameters = [*parts, *_parameters_of(query)]
            self.operations.append(
                Operation(method, PREFIX + path, endpoint, summary, answers, "admin", parameters, body)
            )
            return function

        return register


def _parameters_of(query: type[BaseModel] | None) -> list[Parameter]:
    schema = query.model_json_schema() if query else {}
    parameters = []
    for name, field in schema.get("properties", {}).items():
        meaning = field.pop("description", field.pop("title", name))
        # A query cannot say null: the parameter is left out.
        shape = field["anyOf"][0] if "anyOf" in field else field
        if "$ref" in shape:
            shape = schema["$defs"][shape["$ref"].rpartition("/")[2]]
        parameters.append(Parameter(name, "query", meaning, shape, name in schema.get("required", ())))
    return parameters
