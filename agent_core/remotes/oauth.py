"""Requests to a server's OAuth endpoints. The server names them, so they go through the egress client."""

import base64
import time
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote, urlencode

from pydantic import BaseModel, Field, ValidationError
from yarl import URL

from agent_core.egress.addresses import is_public
from agent_core.egress.client import Egress, Request, Response
from agent_core.egress.errors import Blocked, EgressError
from agent_core.egress.settings import EgressSettings
from agent_core.egress.urls import destination, parse_url
from agent_core.vault.logins import Login

TIMEOUT_SECS = 15
MAX_ANSWER_BYTES = 256_000
RENEW_EARLY_SECS = 60
# After any other refusal, the same refresh token may yet work.
FINAL_ERRORS = ("invalid_grant", "invalid_client", "unauthorized_client", "invalid_token")


class Granted(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$", max_length=16_384)
    refresh_token: str | None = Field(None, max_length=16_384)
    expires_in: float | None = Field(None, allow_inf_nan=False)

    def added_to(self, login: Login) -> Login:
        life = self.expires_in if self.expires_in and self.expires_in > 0 else None
        return replace(
            login,
            access_token=self.access_token,
            refresh_token=self.refresh_token or login.refresh_token,
            renew_at=life and time.time() + life - min(RENEW_EARLY_SECS, life / 2),
            expires_at=life and time.time() + life,
        )


class _Refusal(BaseModel):
    error: str


def egress_around(server_url: str, settings: EgressSettings) -> Egress:
    """The operator named the server, so its own host is open whether or not it is public."""
    url = parse_url(server_url)
    own = EgressSettings(
        allow_private=[*settings.allow_private, f"{url.host_subcomponent}:{url.port}"],
        timeout_secs=TIMEOUT_SECS,
        max_response_bytes=MAX_ANSWER_BYTES,
    )
    return Egress(own, holds_secret=lambda _: False)


def secure(address: str) -> URL:
    """Raises Blocked for an address at which a code or a token could be overheard."""
    url = parse_url(address)
    host, _ = destination(url)
    if url.scheme == "http" and (host != "localhost" if isinstance(host, str) else is_public(host)):
        raise Blocked(f"OAuth needs https, and {url.origin()} does not use it.")
    return url


async def renewed(login: Login, settings: EgressSettings) -> Login:
    """One that can never be renewed comes back without its refresh token. Raises EgressError."""
    form = {"grant_type": "refresh_token", "refresh_token": login.refresh_token, "resource": login.resource}
    answer = await _post(login, login.token_endpoint, form, settings)
    with suppress(ValidationError):
        if answer.status in (200, 201):
            with suppress(ValidationError):
                return Granted.model_validate_json(answer.body).added_to(login)
        if answer.status < 500 and _Refusal.model_validate_json(answer.body).error in FINAL_ERRORS:
            return replace(login, refresh_token=None)
    raise EgressError(f"The token endpoint gave no token (HTTP {answer.status}).")


async def revoke(login: Login, settings: EgressSettings) -> bool:
    if not login.revocation_endpoint:
        return False
    kind = "refresh_token" if login.refresh_token else "access_token"
    form = {"token": login.refresh_token or login.access_token, "token_type_hint": kind}
    try:
        return (await _post(login, login.revocation_endpoint, dict(form), settings)).status == 200
    except EgressError:
        return False


async def retire(login: Login, successor: Login | None, settings: EgressSettings) -> None:
    """Revokes it, unless its successor is the same client's: a server may end all of those together."""
    client = login.token_endpoint, login.client_id
    if not successor or (successor.token_endpoint, successor.client_id) != client:
        await revoke(login, settings)


async def _post(
    login: Login, endpoint: str, form: dict[str, str | None], settings: EgressSettings
) -> Response:
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
    if login.client_secret and login.auth_method == "client_secret_basic":
        pair = f"{quote(login.client_id, safe='')}:{quote(login.client_secret, safe='')}"
        headers["Authorization"] = f"Basic {base64.b64encode(pair.encode()).decode()}"
    else:
        secret = login.client_secret if login.auth_method == "client_secret_post" else None
        form = form | {"client_id": login.client_id, "client_secret": secret}
    body = urlencode({name: value for name, value in form.items() if value}).encode()
    async with egress_around(login.server_url, settings) as egress:
        return await egress.send(Request(str(secure(endpoint)), "POST", headers, body))
