"""Client ID Metadata Documents: a client whose id is a URL describes itself there."""

import asyncio
import re

import structlog

from agent_core.egress.client import Egress, Request, Response
from agent_core.egress.errors import EgressError
from agent_core.egress.settings import EgressSettings
from agent_core.errors import InvalidInput, Overloaded, TooLarge
from gateway.guards.bodies import parse_object, validate
from gateway.oauth.clients import Client, ClientMetadata, UnknownClient
from gateway.settings import OAuthSettings

FETCH_SECS = 5
MAX_DOCUMENT_BYTES = 16 * 1024
MAX_FETCHES = 64
DOCUMENT_URL = re.compile(r"https://[\w.:\[\]-]+/[\w.~%!$&'()*+,;=:@/?-]+", re.ASCII)
DOT_SEGMENT = re.compile(r"/(\.|%2e){1,2}([/?]|$)", re.I)
log = structlog.get_logger()


class Document(ClientMetadata):
    client_id: str
    token_endpoint_auth_method: str | None = None
    token_endpoint_auth_methods_supported: list[str] | None = None

    @property
    def can_be_public(self) -> bool:
        others = self.token_endpoint_auth_methods_supported or ()
        return self.token_endpoint_auth_method in (None, "none") or "none" in others


class Documents:
    """Nothing is cached: a document is needed only while a person is at the consent page."""

    def __init__(self, settings: OAuthSettings) -> None:
        limits = EgressSettings(
            allow_private=settings.allow_private,
            timeout_secs=FETCH_SECS,
            max_response_bytes=MAX_DOCUMENT_BYTES,
        )
        # A stranger wrote the whole URL. Refusing one that holds a secret would confirm their guess.
        self.egress = Egress(limits, holds_secret=lambda text: False)
        self._fetches = asyncio.Semaphore(MAX_FETCHES)

    async def client_at(self, url: str) -> Client:
        if not DOCUMENT_URL.fullmatch(url) or DOT_SEGMENT.search(url):
            raise UnknownClient(
                "A client_id that is a URL needs a path, and has no user name, fragment or dot segment."
            )
        response = await self._fetch(url)
        try:
            document = validate(Document, parse_object(response.body))
        except (InvalidInput, TooLarge) as error:
            raise UnknownClient(f"The client's metadata document is not valid. {error.message}") from None
        if document.client_id != url:
            raise UnknownClient("The client's metadata document names another client_id.")
        if not document.can_be_public:
            raise UnknownClient("The client's metadata document does not allow the auth method `none`.")
        return Client(url, document, response.url.raw_host)

    async def _fetch(self, url: str) -> Response:
        if self._fetches.locked():
            raise Overloaded("Too many clients are being looked up. Try again.", retry_after=FETCH_SECS)
        try:
            async with self._fetches:
                request = Request(url, headers={"Accept": "application/json"})
                response = await self.egress.send(request, follow_redirects=False)
            if response.status != 200:
                raise EgressError(f"{response.url.raw_host} answered {response.status}.")
        except EgressError as error:
            # The cause would tell a stranger which names and ports exist on this network.
            log.info("client_document_unavailable", cause=error.message)
            raise UnknownClient(
                "The client's metadata document could not be fetched. Laneway's log has the cause."
            ) from None
        return response
