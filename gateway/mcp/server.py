"""The caller's skills, and the agent itself, as MCP tools."""

import json
from importlib.metadata import version
from typing import Any

import orjson
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import BaseModel, Field
from starlette.requests import Request

from agent_core.errors import LanewayError
from agent_core.identity.principals import Scope
from agent_core.identity.tokens import Caller
from agent_core.lanes.jobs import Stopped
from agent_core.skills.direct import ASKING, unfinished
from agent_core.skills.protocol import Skill
from agent_core.skills.toolbox import Output, failure
from agent_core.text import Json, to_json
from agent_core.turn.inbound import DEFAULT_SESSION, Inbound
from gateway.api.edge import Edge
from gateway.errors import Restarting
from gateway.guards.bodies import validate

Context = ServerRequestContext[Any, Request]


class AgentChat(BaseModel, extra="forbid"):
    message: str
    session: str | None = Field(None, description="A name for the conversation; `main` by default.")


AGENT_CHAT = types.Tool(
    name="agent_chat",
    description="Ask the agent, which has its own history, memory and skills, and get its answer.",
    input_schema=AgentChat.model_json_schema(),
)


def build_manager(edge: Edge, wait_secs: float) -> StreamableHTTPSessionManager:
    tools = _Tools(edge, wait_secs)
    server = Server("laneway", version=version("laneway"), on_list_tools=tools.list, on_call_tool=tools.call)
    # The SDK's own Host and Origin checks stay off: OriginGuard has made them for every route.
    return StreamableHTTPSessionManager(server, stateless=True, json_response=True)


class _Tools:
    def __init__(self, edge: Edge, wait_secs: float) -> None:
        self._edge = edge
        self._wait_secs = wait_secs

    async def list(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        skills = self._edge.runtime.toolbox.catalogue.usable_by(_caller(context).principal)
        return types.ListToolsResult(tools=[AGENT_CHAT, *map(_tool, skills)])

    async def call(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        caller, arguments = _caller(context), params.arguments or {}
        try:
            if params.name == AGENT_CHAT.name:
                return _result(await self._chat(caller, validate(AgentChat, arguments)))
            async with self._edge.open_calls.hold(caller):
                return _result(
                    await self._edge.runtime.direct_calls.call(
                        caller.principal, params.name, json.dumps(arguments, ensure_ascii=False)
                    )
                )
        except LanewayError as error:
            self._edge.runtime.metrics.refusals.labels(error.code).inc()
            wait = f" Try again in {error.retry_after} seconds." if error.code == "rate_limited" else ""
            return _result(failure(error.message + wait))

    async def _chat(self, caller: Caller, chat: AgentChat) -> Output:
        message = Inbound(
            chat.message, DEFAULT_SESSION if chat.session is None else chat.session, by_program=True
        )
        _, submission = await self._edge.gate.send(caller.digest, Scope.MCP, message)
        turn_id = submission.receipt.job_id
        try:
            async with self._edge.open_calls.hold(caller):
                result = await self._edge.runtime.feeds.result(submission, self._wait_secs, or_at=ASKING)
        except Restarting:
            result = None
        if result is None or result["type"] == ASKING:
            return unfinished(turn_id, result)
        if result["type"] != "done":
            return failure(result.get("message", Stopped().message))
        return {
            "text": to_json({"response": result["full_response"], "id": turn_id}),
            "failed": False,
            "is_json": True,
        }


def _caller(context: Context) -> Caller:
    assert context.request
    caller: Caller = context.request.state.caller
    return caller


def _tool(skill: Skill) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=skill.effect == "read",
        destructive_hint=skill.effect == "external",
        idempotent_hint=skill.effect != "external",
    )
    return types.Tool(
        name=skill.name, description=skill.description, input_schema=skill.input_schema, annotations=hints
    )


def _result(output: Output) -> types.CallToolResult:
    content = types.TextContent(type="text", text=output["text"])
    return types.CallToolResult(
        content=[content], structured_content=_structured(output), is_error=output["failed"]
    )


def _structured(output: Output) -> Json | None:
    """Older revisions of MCP take only an object."""
    if not output["is_json"]:
        return None
    value = orjson.loads(output["text"])
    return value if isinstance(value, dict) else {"result": value}
