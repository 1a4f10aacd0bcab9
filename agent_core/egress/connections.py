"""Sessions that connect only to addresses that were checked."""

import asyncio
import socket
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.http import HttpProcessingError
from yarl import URL

from agent_core.egress.addresses import Reach, read_host
from agent_core.egress.errors import Blocked, EgressError, Unreachable
from agent_core.egress.urls import destination

MAX_LOOKUPS = 16
MAX_HEADER_BYTES = 32 * 1024
USER_AGENT = "Mozilla/5.0 (compatible; Laneway)"


class Connections(AbstractResolver):
    """It is its session's resolver, so a name is looked up once, and what was checked is what is dialled."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        # A stranger's slow name server must not hold the threads that look up the model and Redis.
        self._lookups = ThreadPoolExecutor(MAX_LOOKUPS, "lookup")
        self.session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=self, use_dns_cache=False, limit=0, keepalive_timeout=4),
            cookie_jar=aiohttp.DummyCookieJar(),
            trust_env=False,
            timeout=aiohttp.ClientTimeout(),
            headers={"User-Agent": USER_AGENT, "Accept-Encoding": "gzip, deflate"},
            max_field_size=MAX_HEADER_BYTES,
            middlewares=[self._each_hop],
        )

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        found = await asyncio.get_running_loop().run_in_executor(
            self._lookups, socket.getaddrinfo, host, port, family, socket.SOCK_STREAM
        )
        admitted = [
            ResolveResult(
                hostname=host, host=str(ip), port=port, family=kind, proto=proto, flags=socket.AI_NUMERICHOST
            )
            for kind, _, proto, _, (ip, *_) in found
            if not isinstance(address := read_host(str(ip).partition("%")[0]), str)
            and self._reach.admits(host, address, port)
        ]
        if not admitted:
            raise self._refusal(f"{host}:{port}")
        return admitted

    async def close(self) -> None:
        await self.session.close()
        self._lookups.shutdown(wait=False, cancel_futures=True)

    async def _each_hop(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        host, port = destination(request.url)
        # aiohttp asks no resolver about a literal address.
        if not isinstance(host, str) and not self._reach.admits(host, host, port):
            raise self._refusal(f"{request.url.host_subcomponent}:{port}")
        if request.method not in ("GET", "HEAD"):
            # After a hang-up aiohttp would send a PUT or a DELETE again, but not after an error of ours.
            with failures_in_words(request.url):
                return await send(request)
        response = await send(request)
        if "Upgrade" in request.headers and response.status != 101:
            # aiohttp would follow a redirect here, which a browser never does.
            response.close()
            raise EgressError(f"{request.url.host_port_subcomponent} opened no WebSocket.")
        return response

    def _refusal(self, place: str) -> Blocked:
        if self._reach.public:
            return Blocked(f"{place} is not a public address, and egress.allow_private does not list it.")
        return Blocked(f"A secret goes to {place} only by https, as it is no host in egress.allow_private.")


@contextmanager
def failures_in_words(url: URL) -> Iterator[None]:
    """aiohttp's own messages hold the whole URL, and addresses that a name resolved to."""
    host = url.host_port_subcomponent
    try:
        yield
    except aiohttp.ClientConnectorDNSError:
        raise Unreachable(f"The name {url.raw_host} was not found.") from None
    except aiohttp.ClientSSLError:
        raise Unreachable(f"{host} did not offer TLS with a valid certificate.") from None
    except aiohttp.ClientConnectorError:
        raise Unreachable(f"Could not connect to {host}.") from None
    except (aiohttp.ClientError, HttpProcessingError, ConnectionError):
        raise EgressError(f"{host} hung up, or its answer was malformed. It may have acted.") from None
