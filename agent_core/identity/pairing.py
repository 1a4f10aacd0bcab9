"""Six-digit codes that a device trades for a token."""

import secrets

from agent_core.config.secret_key import SecretKey
from agent_core.errors import Forbidden, RateLimited
from agent_core.identity.principals import Grant
from agent_core.identity.tokens import NewToken
from agent_core.store.keys import IDENTITY
from agent_core.store.scripts import Script
from agent_core.store.store import Store

OPEN = Script(__package__, "open_code")
REDEEM = Script(__package__, "redeem_code", "issue")
CODE_SECS = 600
LOCKOUT_SECS = 300
MISSES_TO_LOCK_AN_ADDRESS = 5
MISSES_TO_VOID_CODES = 20


class Pairing:
    def __init__(self, store: Store, secret_key: SecretKey) -> None:
        self._store = store
        self._secret_key = secret_key

    async def open(self, grant: Grant) -> str:
        request = secrets.token_hex(8)
        while True:
            code = f"{secrets.randbelow(10**6):06}"
            signed = self._secret_key.sign("pairing", code)
            if await self._store.run(
                OPEN, IDENTITY, code=signed, grant=grant, secs=CODE_SECS, request=request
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
