"""OAuth grants: made from an authorization code, renewed by rotation, and ended by revocation or reuse."""

import base64
import hashlib
from dataclasses import dataclass, replace

import structlog

from agent_core.errors import InvalidInput
from agent_core.identity.token_pairs import TokenPair, row_of
from agent_core.identity.tokens import ID_LENGTH, digest_of
from agent_core.store.keys import IDENTITY
from agent_core.store.scripts import Script
from agent_core.store.store import Store

TRADE = Script(__package__, "trade_code", "issue", "end_token", "grants")
REFRESH = Script(__package__, "refresh", "end_token", "grants")
REVOKE = Script(__package__, "revoke_grant", "end_token", "grants")
REMEMBER_CODE_SECS = 86_400
log = structlog.get_logger()


class InvalidGrant(InvalidInput):
    code = "invalid_grant"


@dataclass(frozen=True)
class Terms:
    audience: str
    access_secs: int
    idle_secs: int
    grace_secs: int


class OAuthGrants:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def trade(
        self, code: str, terms: Terms, *, client_id: str, verifier: str, redirect_uri: str | None
    ) -> TokenPair:
        pair = TokenPair()
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest())
        verdict, row = await self._store.run(
            TRADE,
            IDENTITY,
            code=digest_of(code),
            client=digest_of(client_id),
            challenge=challenge.decode().rstrip("="),
            redirect_uri=redirect_uri,
            row=pair.row,
            pair=pair.stored(),
            terms=terms,
            remember_secs=REMEMBER_CODE_SECS,
        )
        _check(verdict, row, "code", "client_id, code_verifier, redirect_uri or resource")
        log.info("oauth_granted", token_id=row[:ID_LENGTH])
        return pair

    async def refresh(self, refresh_token: str, terms: Terms, *, client_id: str) -> TokenPair:
        pair = TokenPair(refresh_token)
        verdict, salt = await self._store.run(
            REFRESH,
            IDENTITY,
            row=pair.row,
            refresh=digest_of(refresh_token),
            client=digest_of(client_id),
            pair=pair.stored(),
            terms=terms,
        )
        _check(verdict, pair.row, "refresh token", "client_id or resource")
        return replace(pair, salt=salt)

    async def revoke(self, token: str, client_id: str | None) -> bool:
        """Takes either token of a grant. Returns whether there was one."""
        client = digest_of(client_id) if client_id else None
        verdict, row = await self._store.run(
            REVOKE, IDENTITY, digest=digest_of(token), row=row_of(token), client=client
        )
        if verdict == "unknown":
            return False
        _check(verdict, row, "token", "client_id")
        log.info("oauth_revoked", token_id=row[:ID_LENGTH])
        return True


def _check(verdict: str, row: str, what: str, bound_to: str) -> None:
    if verdict == "unknown":
        raise InvalidGrant(f"The {what} is unknown, expired or revoked.")
    if verdict == "mismatch":
        raise InvalidGrant(f"The {what} was issued for another {bound_to}.")
    if verdict == "reused":
        log.warning("oauth_reuse", token_id=row[:ID_LENGTH], of=what)
        raise InvalidGrant(f"The {what} was used before, so its grant has been revoked.")
