"""Logs in to a server: the SDK's OAuth flow, with its requests sent through the egress client."""

import logging
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass

import httpx2
from mcp.client.auth import OAuthClientProvider, OAuthFlowError
from mcp.shared.auth import (
    AuthorizationCodeResult,
    OAuthClientInformationFull,
    OAuthClientMetadata,
    OAuthToken,
    TokenEndpointAuthMethod,
)
from pydantic import AnyUrl

from agent_core.egress.client import REDIRECTS, Egress, Request
from agent_core.egress.headers import OWN_HEADERS
from agent_core.egress.settings import EgressSettings
from agent_core.errors import SetupError
from agent_core.remotes.errors import one_line
from agent_core.remotes.oauth import Granted, egress_around, secure
from agent_core.remotes.redirect import Redirect
from agent_core.remotes.settings import ServerSettings
from agent_core.vault.logins import Login

MCP_HEADERS = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
PING = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}'
NO_OAUTH = "The server publishes no OAuth metadata. If it takes a fixed token, set bearer_token."
NO_REGISTRATION = (
    "The server does not let clients register themselves. Register one with the redirect address {address}, "
    "set oauth_client_id and any oauth_client_secret, and run this again with --port {port}."
)
logging.getLogger("mcp.client").setLevel(logging.CRITICAL)


@dataclass
class _Kept:
    """The SDK's storage, for the length of the flow."""

    client: OAuthClientInformationFull | None
    tokens: OAuthToken | None = None

    async def get_tokens(self) -> OAuthToken | None:
        return self.tokens

    async def set_tokens(self, tokens: OAuthToken) -> None:
        self.tokens = tokens

    async def get_client_info(self) -> OAuthClientInformationFull | None:
        return self.client

    async def set_client_info(self, client_info: OAuthClientInformationFull) -> None:
        self.client = client_info


class LoginFlow:
    def __init__(self, settings: ServerSettings, redirect: Redirect, show: Callable[[str], None]) -> None:
        """`show` is given the address that a person must open."""
        self._settings = settings
        self._redirect = redirect
        self._show = show
        addresses = [AnyUrl(redirect.address)]
        given = None
        if settings.oauth_client_id:
            secret = settings.oauth_client_secret and settings.oauth_client_secret.get_secret_value()
            given = OAuthClientInformationFull(
                client_id=settings.oauth_client_id, client_secret=secret or None, redirect_uris=addresses
            )
        self._kept = _Kept(given)
        self._provider = OAuthClientProvider(
            settings.address,
            OAuthClientMetadata(client_name="Laneway", redirect_uris=addresses),
            self._kept,
            self._send_person,
            self._await_person,
            select_scopes=self._after_discovery,
            generate_state=self._state,
        )

    async def run(self, egress: EgressSettings) -> Login:
        secure(self._settings.address)
        try:
            async with egress_around(self._settings.address, egress) as client:
                await self._exchange_requests(client)
            return self._login()
        except (ValueError, httpx2.InvalidURL):
            raise SetupError("The login failed: the server's answer is not valid OAuth.") from None
        except OAuthFlowError as error:
            # The rest of the SDK's message would quote an answer that may hold a token.
            cause = "its token is not valid" if isinstance(error.__cause__, ValueError) else str(error)
            raise SetupError(f"The login failed: {one_line(cause)}") from None

    async def _exchange_requests(self, egress: Egress) -> None:
        headers = MCP_HEADERS | self._settings.all_headers
        knock = await egress.send(
            Request(self._settings.address, "POST", headers, PING), follow_redirects=False
        )
        # Some servers ask for a token only once a tool is called, so the flow begins whatever the status.
        challenge = [("WWW-Authenticate", value) for value in knock.headers.getall("WWW-Authenticate", [])]
        first = httpx2.Request("POST", self._settings.address)
        async with aclosing(self._provider.async_auth_flow(first)) as flow:
            request = await flow.asend(httpx2.Response(401, headers=challenge, request=await anext(flow)))
            while self._kept.tokens is None:
                headers = {
                    name: value for name, value in request.headers.items() if not OWN_HEADERS.fullmatch(name)
                }
                answer = await egress.send(
                    Request(str(secure(str(request.url))), request.method, headers, request.read()),
                    follow_redirects=False,
                )
                response = httpx2.Response(answer.status, content=answer.body, request=request)
                if answer.status in REDIRECTS and "Location" in answer.headers and request.method == "GET":
                    # The SDK follows it, within the origin.
                    response.next_request = httpx2.Request(
                        "GET", request.url.join(answer.headers["Location"])
                    )
                request = await flow.asend(response)

    async def _after_discovery(self, offered: list[str]) -> list[str]:
        metadata, client = self._provider.context.oauth_metadata, self._kept.client
        if metadata is None:
            raise SetupError(NO_OAUTH)
        if "S256" not in (metadata.code_challenge_methods_supported or ["S256"]):
            raise SetupError(
                "The server's OAuth does not take PKCE with S256, without which a login is unsafe."
            )
        if client is None and metadata.registration_endpoint is None:
            raise SetupError(NO_REGISTRATION.format(address=self._redirect.address, port=self._redirect.port))
        methods = metadata.token_endpoint_auth_methods_supported or []
        with_secret: TokenEndpointAuthMethod = (
            "client_secret_post" if "client_secret_post" in methods else "client_secret_basic"
        )
        if client:
            client.token_endpoint_auth_method = with_secret if client.client_secret else "none"
        else:
            wish = self._provider.context.client_metadata
            wish.token_endpoint_auth_method = with_secret if methods and "none" not in methods else "none"
        return self._settings.oauth_scopes or offered

    async def _state(self) -> str:
        return self._redirect.state

    async def _send_person(self, address: str) -> None:
        self._show(str(secure(address)))

    async def _await_person(self) -> AuthorizationCodeResult:
        query = await self._redirect.arrival()
        if "code" not in query:
            reason = one_line(query.get("error_description") or query.get("error", ""))
            raise SetupError(f"The login was refused: {reason}")
        return AuthorizationCodeResult(code=query["code"], state=query["state"], iss=query.get("iss"))

    def _login(self) -> Login:
        context, client, tokens = self._provider.context, self._kept.client, self._kept.tokens
        assert context.oauth_metadata
        assert client
        assert tokens
        revocation = context.oauth_metadata.revocation_endpoint
        login = Login(
            server_url=self._settings.address,
            resource=context.get_resource_url() if context.should_include_resource_param() else None,
            token_endpoint=str(context.oauth_metadata.token_endpoint),
            revocation_endpoint=str(revocation) if revocation else None,
            client_id=client.client_id,
            client_secret=client.client_secret,
            auth_method=client.token_endpoint_auth_method,
        )
        return Granted.model_validate(tokens.model_dump()).added_to(login)
