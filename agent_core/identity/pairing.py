"""One-use codes: six digits that a device trades for a token, or a long one for OAuth or the console."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass

from agent_core.config.secret_key import SecretKey
from agent_core.errors import Forbidden, InvalidInput, RateLimited
from agent_core.identity.console import SCOPES, Halves
from agent_core.identity.principals import Grant, Scope
from agent_core.identity.token_pairs import derive
from agent_core.identity.tokens import DROP_LAPSED, NewToken, digest_of
from agent_core.store.keys import IDENTITY
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.text import to_json

OPEN = Script(__package__, "open_code")
REDEEM = Script(__package__, "redeem_code", "issue")
CONSENT = Script(__package__, "consent", "take_code")
SIGN_IN = Script(__package__, "sign_in", "take_code", "issue")
OAUTH = "oauth"
CONSOLE = "console"
CODE_SECS = 600
AUTHORIZATION_CODE_SECS = 300
LOCKOUT_SECS = 300
MISSES_TO_LOCK_AN_ADDRESS = 5
MISSES_TO_VOID_CODES = 20


@dataclass(frozen=True)
class Consent:
    """What an authorization code is bound to. `client` is the digest of its id, and `label` is for people."""

    client: str
    label: str
    redirect_uri: str
    challenge: str
    audience: str


class Pairing:
    def __init__(self, store: Store, secret_key: SecretKey) -> None:
        self._store = store
        self._secret_key = secret_key

    async def open(self, grant: Grant) -> str:
        return await self._open(grant, None, lambda: f"{secrets.randbelow(10**6):06}")

    async def open_for_oauth(self, grant: Grant) -> str:
        """Too long to guess, so it is kept apart from the codes that wrong guesses void."""
        if grant.scopes != (Scope.MCP,):
            raise InvalidInput("OAuth grants only the scope mcp. `laneway token create` gives the others.")
        return await self._open_long(grant, OAUTH)

    async def open_for_console(self, grant: Grant) -> str:
        if set(grant.scopes) != set(SCOPES):
            raise InvalidInput("A console session has the scopes admin and chat, and no others.")
        return await self._open_long(grant, CONSOLE)

    async def _open_long(self, grant: Grant, purpose: str) -> str:
        # Each grant and session begins here, so lapsed ones cannot pile up.
        await self._store.run(DROP_LAPSED, IDENTITY)
        return await self._open(grant, purpose, lambda: secrets.token_hex(16))

    async def _open(self, grant: Grant, purpose: str | None, draw: Callable[[], str]) -> str:
        request = secrets.token_hex(8)
        while True:
            code = draw()
            signed = self._secret_key.sign("pairing", code)
            if await self._store.run(
                OPEN, IDENTITY, code=signed, purpose=purpose, grant=grant, secs=CODE_SECS, request=request
            ):
                return code

    async def redeem(self, code: str, client_address: str) -> NewToken:
        new = NewToken()
        verdict, wait_ms = await self._store.run(
            REDEEM,
            IDENTITY,
            code=self._secret_key.sign("pairing", code),
            digest=new.digest,
            address=client_address,
            lockout_secs=LOCKOUT_SECS,
            misses_to_lock=MISSES_TO_LOCK_AN_ADDRESS,
            misses_to_void=MISSES_TO_VOID_CODES,
        )
        if verdict == "locked":
            message = "Too many wrong pairing codes came from this address."
            raise RateLimited(message, code="pairing_locked", retry_after=wait_ms / 1000)
        if verdict == "wrong":
            message = "The pairing code is wrong, used or expired. `laneway pair` makes a new one."
            raise Forbidden(message, code="invalid_pairing_code")
        return new

    async def sign_in(self, code: str, secs: int) -> tuple[str, Halves]:
        """Returns the principal and its new console session, which lasts `secs`."""
        halves, signed = Halves(), self._secret_key.sign("pairing", code)
        principal = await self._store.run(
            SIGN_IN, IDENTITY, code=signed, purpose=CONSOLE, digest=halves.whole.digest, secs=secs
        )
        if not principal:
            message = "That link or code is wrong, used or expired. `laneway console` makes a new one."
            raise Forbidden(message, code="invalid_pairing_code")
        return principal, halves

    async def consent(self, code: str, consent: Consent) -> tuple[str, str]:
        """Returns the principal and an authorization code: the same again, if the form is sent twice."""
        authorization_code = derive(code, to_json(consent))
        principal = await self._store.run(
            CONSENT,
            IDENTITY,
            code=self._secret_key.sign("pairing", code),
            purpose=OAUTH,
            digest=digest_of(authorization_code),
            request=consent,
            secs=AUTHORIZATION_CODE_SECS,
        )
        if not principal:
            message = "That code is wrong, used or expired. A device's six digits do not work here."
            raise Forbidden(message, code="invalid_pairing_code")
        return principal, authorization_code
