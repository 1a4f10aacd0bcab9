"""The OpenAPI document, made from the operations. `scripts/openapi` writes it to openapi.yaml."""

from importlib.metadata import version

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from agent_core.text import Json
from gateway.api.operation import Answer, OpenAIError, Operation
from gateway.api.routes import OPERATIONS
from gateway.errors import speaks_openai

REFERENCE = "#/components/schemas/{model}"
FOR_EVERYONE = {403: Answer("The Host or Origin is foreign, or the token lacks the scope.")}
FOR_STRANGERS = {
    401: Answer("The token or the secret is missing or wrong."),
    429: Answer("Too many requests without a valid token came from this address."),
}
TEXT = {"type": "string"}
EVENT = {"type": "object", "description": "Each event.", "properties": {"event": TEXT, "data": TEXT}}
SECURITY: dict[str, list[Json]] = {
    "none": [],
    "optional": [{}, {"metricsToken": []}],
    "required": [{"token": []}],
    "admin": [{"token": ["admin"]}],
}


def build_document() -> Json:
    paths: Json = {}
    models: set[type[BaseModel] | None] = set()
    for operation in OPERATIONS:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _operation(operation)
        models |= {operation.body, *(answer.model for answer in _answers(operation).values())}
    _, schemas = models_json_schema(
        [(model, "validation") for model in models if model], ref_template=REFERENCE
    )
    bearer = {"type": "http", "scheme": "bearer"}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Laneway",
            "version": version("laneway"),
            "description": "The HTTP routes. docs/api.md also covers /ws/chat and /mcp.",
        },
        "servers": [{"url": "http://127.0.0.1:8420"}],
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {
                "token": bearer | {"description": "From POST /pair or `laneway token create`."},
                "metricsToken": bearer | {"description": "The setting gateway.metrics_token."},
            },
        },
    }


def _answers(operation: Operation) -> dict[int, Answer]:
    answers = {**FOR_EVERYONE, **({} if operation.token == "none" else FOR_STRANGERS), **operation.answers}
    if speaks_openai(operation.path):
        answers |= {
            status: Answer(each.meaning, OpenAIError) for status, each in answers.items() if status >= 400
        }
    return answers


def _operation(operation: Operation) -> Json:
    described: Json = {
        "operationId": "_".join(filter(None, [operation.endpoint.__name__, operation.suffix])),
        "summary": operation.summary,
        "security": SECURITY[operation.token],
    }
    if operation.parameters:
        described["parameters"] = [
            {
                "name": p.name,
                "in": p.place,
                "description": p.meaning,
                "required": p.required,
                "schema": p.schema,
            }
            for p in operation.parameters
        ]
    if operation.body:
        described["requestBody"] = {
            "required": True,
            "content": _content(operation.body, operation.body_type),
        }
    described["responses"] = {
        str(status): _answer(status, answer) for status, answer in sorted(_answers(operation).items())
    }
    return described


def _answer(status: int, answer: Answer) -> Json:
    content = _content(answer.model) if answer.model else {}
    if answer.text_type:
        content[answer.text_type] = {"schema": EVENT if answer.text_type == "text/event-stream" else TEXT}
    described: Json = {"description": answer.meaning, "content": content}
    if status in (429, 503):
        # OpenAI's clients get a spent budget as a 429, which no short wait lifts.
        always = answer.model is not OpenAIError
        described["headers"] = {"Retry-After": {"required": always, "schema": {"type": "integer"}}}
    if status in (202, 303):
        described["headers"] = {"Location": {"required": True, "schema": {"type": "string"}}}
    return described


def _content(model: type[BaseModel], media_type: str = "application/json") -> Json:
    return {media_type: {"schema": {"$ref": REFERENCE.format(model=model.__name__)}}}
