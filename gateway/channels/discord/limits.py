"""Keeps every replica within Discord's rate limits, and away from its ban for invalid requests."""

import asyncio
import math
from contextlib import suppress
from dataclasses import dataclass

from gateway.channels.board import Board
from gateway.channels.calls import Answer
from gateway.channels.errors import NotSent, Refused

MAX_SLEEP_SECS = 5
MAX_WAIT_SECS = 86_400
BUCKET_SECS = 3600
REST_SECS = 60
FORBIDDEN_TRIES = 3
# Discord bans an address that earns 10,000 answers of 401, 403 or 429 in ten minutes.
INVALID_WINDOW_SECS = 600
MAX_INVALID = 1000
EVERYTHING = "hold everything"
# Only a reply's reference is forbidden, and the same call works without it.
NO_HISTORY = 160002


@dataclass(frozen=True)
class Endpoint:
    """`name` is a method and a path with no ids in it. Each `major` id has limits of its own."""

    name: str
    major: str
    as_bot: bool


class Limits:
    def __init__(self, board: Board, token_digest: str) -> None:
        self._board = board
        # A new token is not held back by the last one's failures.
        self._bot = f"hold bot {token_digest}"
        self._buckets: dict[str, str] = {}

    async def wait(self, endpoint: Endpoint) -> None:
        """Sleeps through a short hold, and raises for a long one."""
        if endpoint.name not in self._buckets and (known := await self._board.read(_bucket_of(endpoint))):
            self._buckets[endpoint.name] = known["bucket"]
        holds = [EVERYTHING, self._bucket(endpoint), _forbidden(endpoint)]
        holds += [self._bot] if endpoint.as_bot else []
        secs, hold = max(zip(await asyncio.gather(*map(self._board.secs_left, holds)), holds, strict=True))
        if secs > MAX_SLEEP_SECS and (entry := await self._board.read(hold)):
            raise Refused(entry["cause"]) if hold == _forbidden(endpoint) else NotSent(entry["cause"], secs)
        await asyncio.sleep(min(secs, MAX_SLEEP_SECS))

    async def note(self, endpoint: Endpoint, answer: Answer, cause: str) -> float | None:
        """How long Discord's answer holds this endpoint back, if it is a failure that does."""
        bucket = answer.headers.get("X-RateLimit-Bucket")
        if bucket and self._buckets.get(endpoint.name) != bucket:
            self._buckets[endpoint.name] = bucket
            await self._board.post(_bucket_of(endpoint), BUCKET_SECS, {"bucket": bucket})
        if answer.headers.get("X-RateLimit-Remaining") == "0":
            spent = {"cause": f"Discord's rate limit for {endpoint.name} is used up."}
            await self._board.post(
                self._bucket(endpoint), _secs(answer.headers.get("X-RateLimit-Reset-After")) or 1, spent
            )
        hold, secs = self._hold_after(endpoint, answer)
        if hold:
            await self._board.post(hold, secs, {"cause": cause})
        if answer.status in (401, 403, 429):
            with suppress(NotSent):
                await self._count_invalid(endpoint, answer, cause)
        return secs or None

    def _hold_after(self, endpoint: Endpoint, answer: Answer) -> tuple[str | None, float]:
        if answer.status == 401 and endpoint.as_bot:
            return self._bot, REST_SECS
        if answer.status != 429:
            return None, 0
        content = answer.json()
        secs = _secs(content.get("retry_after")) or _secs(answer.headers.get("Retry-After"))
        if "retry_after" not in content:  # the proxy before Discord has banned this address
            return EVERYTHING, secs or REST_SECS
        if content.get("global") or answer.headers.get("X-RateLimit-Global"):
            return self._bot if endpoint.as_bot else EVERYTHING, secs or 1
        return self._bucket(endpoint), secs or 1

    async def _count_invalid(self, endpoint: Endpoint, answer: Answer, cause: str) -> None:
        if answer.status == 403 and answer.json().get("code") != NO_HISTORY:
            tries = await self._board.count(f"tries {endpoint.name} {endpoint.major}", REST_SECS)
            if tries >= FORBIDDEN_TRIES:
                await self._board.post(_forbidden(endpoint), REST_SECS, {"cause": cause})
        if await self._board.count("invalid", INVALID_WINDOW_SECS) >= MAX_INVALID:
            rest = {"cause": f"Resting, since Discord bans those whom it keeps refusing. The last: {cause}"}
            await self._board.claim(EVERYTHING, REST_SECS, rest)

    def _bucket(self, endpoint: Endpoint) -> str:
        return f"hold {self._buckets.get(endpoint.name, endpoint.name)} {endpoint.major}"


def _bucket_of(endpoint: Endpoint) -> str:
    return f"bucket {endpoint.name}"


def _forbidden(endpoint: Endpoint) -> str:
    return f"forbidden {endpoint.name} {endpoint.major}"


def _secs(value: object) -> float:
    with suppress(ValueError):
        if math.isfinite(secs := float(str(value))):
            return min(max(secs, 0), MAX_WAIT_SECS)
    return 0
