"""What the SDK's handlers share: who is calling, and how a refusal is told."""

from typing import Any

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from starlette.requests import Request

from agent_core.errors import InvalidInput, LanewayError, NotFound, RateLimited
from agent_core.identity.tokens import Caller

Context = ServerRequestContext[Any, Request]


def caller_of(context: Context) -> Caller:
    assert context.request
    caller: Caller = context.request.state.caller
    return caller


def in_words(error: LanewayError) -> str:
    wait = f" Try again in {error.retry_after} seconds." if isinstance(error, RateLimited) else ""
    return error.message + wait


def protocol_error(error: LanewayError) -> MCPError:
    code = types.INVALID_PARAMS if isinstance(error, InvalidInput | NotFound) else types.INTERNAL_ERROR
    return MCPError(code, in_words(error))
