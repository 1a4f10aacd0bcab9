"""OpenAI's Chat Completions, and the many servers that imitate it."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

import aiohttp
import orjson

from agent_core.providers.chat_completions.failures import classify
from agent_core.providers.chat_completions.reply import Reply
from agent_core.providers.chat_completions.request import encode_request
from agent_core.providers.protocol import Failure, ModelRequest, ProviderError
from agent_core.providers.settings import ProviderSettings
from agent_core.providers.sse import event_data
from agent_core.sessions.transcript import ModelStep
from agent_core.text import Json

MAX_REPLY_BYTES = 64 * 1024 * 1024
CONNECT_SECS = 10
END_OF_BODY_SECS = 0.2


class ChatCompletions:
    def __init__(self, settings: ProviderSettings, http: aiohttp.ClientSession) -> None:
        self._http = http
        self._endpoint = settings.endpoint
        self._source = f"{settings.endpoint} {settings.model_name}"
        self._timeout = aiohttp.ClientTimeout(connect=CONNECT_SECS, sock_read=settings.stall_timeout_secs)
        self._headers = {"Content-Type": "application/json"}
        if settings.api_key:
            self._headers["Authorization"] = f"Bearer {settings.api_key.get_secret_value()}"
        self._parameters: Json = {
            "model": settings.model_name,
            "stream": True,
            "stream_options": {"include_usage": True},
            **settings.model_dump(
                include={"temperature", "max_tokens", "reasoning_effort"}, exclude_none=True
            ),
        }

    async def complete(self, request: ModelRequest, on_text: Callable[[str], None]) -> ModelStep:
        while True:
            parameters = self._parameters
            try:
                return await self._post(parameters | encode_request(request, self._source), on_text)
            except ProviderError as error:
                if (adapted := _adapt(parameters, error)) == parameters:
                    raise
                self._parameters = adapted

    async def _post(self, body: Json, on_text: Callable[[str], None]) -> ModelStep:
        reply = Reply(on_text, self._source)
        try:
            async with self._http.post(
                self._endpoint,
                data=orjson.dumps(body),
                headers=self._headers,
                timeout=self._timeout,
                allow_redirects=False,
            ) as response:
                if response.status != 200:
                    raise classify(response.status, await _whole(response), response.headers)
                if response.content_type == "application/json":
                    reply.add(json.loads(await _whole(response)))
                    return reply.finish(ended=True)
                return reply.finish(ended=await _read_stream(response, reply))
        except (aiohttp.ClientError, TimeoutError) as error:
            raise ProviderError(
                Failure.UNREACHABLE, f"{self._endpoint}: {type(error).__name__}: {error}"
            ) from error
        except (ValueError, TypeError, AttributeError, LookupError, OverflowError, RecursionError) as error:
            raise ProviderError(Failure.RETRY, f"{self._endpoint} sent a malformed reply: {error}") from error


async def _read_stream(response: aiohttp.ClientResponse, reply: Reply) -> bool:
    """Whether the stream ended with its marker."""
    async for data in event_data(_reads(response)):
        if data == b"[DONE]":
            # The connection is reused only if its body is complete.
            if not response.content.is_eof():
                with suppress(TimeoutError, aiohttp.ClientError):
                    async with asyncio.timeout(END_OF_BODY_SECS):
                        await response.content.wait_eof()
            return True
        if data:
            reply.add(_parse_chunk(data))
    return False


def _parse_chunk(data: bytes) -> Any:
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        # orjson is five times as fast, but refuses the half of an emoji that a chunk may end on.
        return json.loads(data)


async def _reads(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    size = 0
    async for read in response.content.iter_any():
        size += len(read)
        if size > MAX_REPLY_BYTES:
            raise ValueError("it is over 64 MiB")
        yield read


async def _whole(response: aiohttp.ClientResponse) -> str:
    return b"".join([read async for read in _reads(response)]).decode(errors="replace")


def _adapt(parameters: Json, error: ProviderError) -> Json:
    """No one set of parameters suits every server, so a refusal that names one changes it for good."""
    adapted = dict(parameters)
    if error.failure is Failure.BAD_REQUEST:
        if "max_completion_tokens" in error.detail and "max_tokens" in adapted:
            adapted["max_completion_tokens"] = adapted.pop("max_tokens")
        if "stream_options" in error.detail:
            adapted.pop("stream_options", None)
    return adapted
