"""One HTTP call to a platform, with its failures sorted by whether it may have taken effect."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import aiohttp
import orjson

from agent_core.errors import TooLarge
from agent_core.text import Json
from gateway.channels.errors import NotSent, OutcomeUnknown, PlatformError, Refused

CONNECT_SECS = 5
CALL_SECS = 15
DOWNLOAD_SECS = 60
MAX_ANSWER_BYTES = 16 * 1024 * 1024


@dataclass(frozen=True)
class Answer:
    status: int
    body: bytes
    headers: Mapping[str, str] = field(default_factory=dict)

    def json(self) -> Json:
        """Empty for anything but an object, such as a proxy's error page."""
        with suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(self.body), dict):
                return value
        return {}

    def failure(self, cause: str) -> PlatformError:
        """What the status alone says, where the platform's own error says no more."""
        if self.status == 504 or self.status < 300:
            return OutcomeUnknown(cause)
        return NotSent(cause) if self.status in (401, 408, 429) or self.status >= 500 else Refused(cause)


async def call(
    http: aiohttp.ClientSession,
    url: str,
    body: Json | list[Json] | None = None,
    *,
    method: str | None = None,
    bearer: str | None = None,
    headers: Mapping[str, str] | None = None,
    secs: float = CALL_SECS,
    max_bytes: int = MAX_ANSWER_BYTES,
) -> Answer:
    """By default a POST with `body`, or else a GET. No error quotes the address, which may hold a token."""
    headers = dict(headers or {}) | ({"Authorization": f"Bearer {bearer}"} if bearer else {})
    if body is not None:
        headers["Content-Type"] = "application/json"
    try:
        async with http.request(
            method or ("GET" if body is None else "POST"),
            url,
            data=None if body is None else orjson.dumps(body),
            headers=headers,
            timeout=aiohttp.ClientTimeout(total=secs, connect=CONNECT_SECS),
            allow_redirects=False,
        ) as response:
            content = bytearray()
            async for read in response.content.iter_any():
                content += read
                if len(content) > max_bytes:
                    raise TooLarge(f"The answer is larger than the limit of {max_bytes} bytes.")
            return Answer(response.status, bytes(content), response.headers)
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise NotSent(f"Cannot connect to {urlsplit(url).hostname}: {cause}") from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise OutcomeUnknown(f"No answer from {urlsplit(url).hostname}: {type(error).__name__}") from None


async def fetch_file(
    http: aiohttp.ClientSession, url: str, max_bytes: int, bearer: str | None = None
) -> bytes:
    answer = await call(http, url, bearer=bearer, secs=DOWNLOAD_SECS, max_bytes=max_bytes)
    if answer.status != 200:
        raise answer.failure(f"The download got HTTP {answer.status}.")
    return answer.body
