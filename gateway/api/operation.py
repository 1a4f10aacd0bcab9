"""One description of each HTTP operation, from which both the routes and openapi.yaml are made."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response

from agent_core.text import Json
from gateway.api.edge import Edge


class Error(BaseModel):
    error: str = Field(description="A sentence that names the cause.")
    code: str = Field(description="A stable word.")
    retry_after: int | None = Field(None, description="Seconds; with 429 and 503.")
    id: str | None = Field(None, description="The turn's id, if the message was accepted.")


class Fault(BaseModel):
    message: str
    type: str
    param: None
    code: str


class OpenAIError(BaseModel):
    error: Fault
    retry_after: int | None = Field(None, description="Seconds; when Retry-After is sent.")


@dataclass(frozen=True)
class Parameter:
    name: str
    place: Literal["header", "query", "path"]
    meaning: str
    schema: Json = field(default_factory=lambda: {"type": "string"})
    required: bool = False


@dataclass(frozen=True)
class Answer:
    meaning: str
    model: type[BaseModel] | None = Error
    text_type: str | None = None


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    endpoint: Callable[[Edge, Request], Awaitable[Response]]
    summary: str
    answers: Mapping[int, Answer]
    token: Literal["none", "optional", "required", "admin"] = "none"
    parameters: Sequence[Parameter] = ()
    body: type[BaseModel] | None = None
    body_type: str = "application/json"
    # Tells apart the operations that share an endpoint.
    suffix: str | None = None
