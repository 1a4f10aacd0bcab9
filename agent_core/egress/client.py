"""The one client for requests whose destination a model or a stranger chooses."""

import asyncio
import inspect
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Self

import aiohttp
from multidict import CIMultiDictProxy
from yarl import URL

from agent_core.egress.addresses import HostPattern, Reach
from agent_core.egress.connections import Connections, failures_in_words
from agent_core.egress.errors import Blocked, EgressError
from agent_core.egress.headers import HEADER_NAME, OWN_HEADERS
from agent_core.egress.settings import EgressSettings
from agent_core.egress.urls import parse_url, same_origin

SecretCheck = Callable[[str], bool] | Callable[[str], Awaitable[bool]]
MAX_CHARS_CHECKED_ON_THE_LOOP = 16_384
REDIRECTS = (301, 302, 303, 307, 308)
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
# Any other header may be a credential.
HARMLESS_HEADERS = ("accept", "accept-language", "user-agent")
CHARSET = re.compile(r"""charset=["']?([\w.:-]{1,40})""", re.I)
NOT_IN_A_HEADER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Request:
    """`secret_headers` are meant for this origin: they alone may hold a known secret."""

    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    secret_headers: Mapping[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Response:
    url: URL
    status: int
    headers: CIMultiDictProxy[str]
    body: bytes

    # aiohttp reads these with the mail parser, which a hostile header can drive out of stack.
    @property
    def media_type(self) -> str:
        return self.headers.get("Content-Type", "").partition(";")[0].strip().lower()

    @property
    def charset(self) -> str | None:
        declared = CHARSET.search(self.headers.get("Content-Type", ""))
        return declared[1] if declared else None


class Egress:
    def __init__(self, settings: EgressSettings, holds_secret: SecretCheck) -> None:
        self.settings = settings
        self._holds_secret = holds_secret
        private = tuple(map(HostPattern.parse, settings.allow_private))
        self._anywhere = Connections(Reach(private))
        self._private_only = Connections(Reach(private, public=False))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._anywhere.close()
        await self._private_only.close()

    async def send(self, request: Request, *, follow_redirects: bool = True) -> Response:
        """Any status is an answer, as is a redirect that would take a secret or a body to another origin."""
        async with self._deadline():
            response = await self._exchange(request)
            redirects = 0
            try:
                while follow_redirects and (following := _after_redirect(request, response)):
                    if (redirects := redirects + 1) > (limit := self.settings.max_redirects):
                        raise EgressError(f"There were more redirects than the limit of {limit}.")
                    request, response = following, await self._exchange(following)
            except EgressError as error:
                error.may_have_arrived = True
                raise
        return response

    async def open_websocket(self, request: Request, protocols: list[str]) -> aiohttp.ClientWebSocketResponse:
        """The URL is an http or https one. The caller passes each message to `refuse_secrets`."""
        url = await self._checked(request)
        await self.refuse_secrets(*protocols)
        async with self._deadline():
            with failures_in_words(url):
                return await self._anywhere.session.ws_connect(
                    url,
                    headers=request.headers,
                    protocols=protocols,
                    max_msg_size=self.settings.max_response_bytes,
                )

    async def holds_secret(self, text: str) -> bool:
        check = self._holds_secret
        if inspect.iscoroutinefunction(check):
            return bool(await check(text))
        is_long = len(text) > MAX_CHARS_CHECKED_ON_THE_LOOP
        return bool(await asyncio.to_thread(check, text) if is_long else check(text))

    async def refuse_secrets(self, *parts: str | bytes) -> None:
        text = "\n".join(part if isinstance(part, str) else part.decode(errors="replace") for part in parts)
        if await self.holds_secret(text):
            raise Blocked("This holds a secret that Laneway knows, so it was not sent.")

    async def _checked(self, request: Request) -> URL:
        url = parse_url(request.url)
        if request.method not in METHODS:
            raise Blocked(f"The method must be one of {', '.join(METHODS)}.")
        for name, value in (*request.headers.items(), *request.secret_headers.items()):
            if not HEADER_NAME.fullmatch(name) or NOT_IN_A_HEADER.search(value):
                raise Blocked("A header's name or value holds a character that HTTP cannot carry there.")
            if OWN_HEADERS.fullmatch(name):
                raise Blocked(f"The header {name} cannot be set.")
        headers = (*request.headers, *request.headers.values(), *request.secret_headers)
        await self.refuse_secrets(request.url, str(url), *headers, request.body)
        return url

    async def _exchange(self, request: Request) -> Response:
        url = await self._checked(request)
        secret_in_the_clear = request.secret_headers and url.scheme == "http"
        session = (self._private_only if secret_in_the_clear else self._anywhere).session
        with failures_in_words(url):
            async with session.request(
                request.method,
                url,
                headers={**request.headers, **request.secret_headers},
                data=request.body or None,
                allow_redirects=False,
            ) as answer:
                body = bytearray()
                # aiohttp inflates piece by piece as this reads, so the limit holds for a bomb too.
                async for piece in answer.content.iter_any():
                    body += piece
                    if len(body) > (limit := self.settings.max_response_bytes):
                        raise EgressError(f"The answer is larger than the limit of {limit} bytes.")
        return Response(url, answer.status, answer.headers, bytes(body))

    @asynccontextmanager
    async def _deadline(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(secs := self.settings.timeout_secs):
                yield
        except TimeoutError:
            raise EgressError(f"No whole answer came in {secs:g} seconds. The site may have acted.") from None


def _after_redirect(request: Request, response: Response) -> Request | None:
    if response.status not in REDIRECTS or "Location" not in response.headers:
        return None
    url = parse_url(response.headers["Location"], response.url)
    method, headers, body = request.method, request.headers, request.body
    if (response.status == 303 and method != "HEAD") or (response.status < 303 and method == "POST"):
        method, body = "GET", b""
        headers = {name: value for name, value in headers.items() if not name.lower().startswith("content-")}
    if not same_origin(url, response.url):
        if request.secret_headers or method not in ("GET", "HEAD") or body:
            return None
        headers = {name: value for name, value in headers.items() if name.lower() in HARMLESS_HEADERS}
    return replace(request, url=str(url), method=method, headers=headers, body=body)
