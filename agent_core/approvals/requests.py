"""The owners' side of approvals: see what waits, and answer it."""

import asyncio
import hashlib
import math
import secrets
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

import orjson

from agent_core.errors import Forbidden, NotFound
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.shards import Shards
from agent_core.store.keys import Slot
from agent_core.store.scripts import Script
from agent_core.text import Json, to_json

ANSWER = Script(__package__, "answer", "agent_core.lanes:queue", "requests")
PENDING = Script(__package__, "pending", "agent_core.lanes:queue", "requests")
MAX_LISTED_PER_SHARD = 200
RESEND_SECS = 60


class Decision(StrEnum):
    APPROVE = auto()
    DENY = auto()
    ALWAYS = auto()


class NotPending(NotFound):
    code = "no_pending_approval"

    def __init__(self) -> None:
        super().__init__("No such approval is pending. It may have been answered, or have expired.")


@dataclass(frozen=True)
class Request:
    """`for_all_owners`: its principal cannot answer it. `may_stand`: `always` would cover later calls."""

    request_id: str
    turn_id: str
    conversation: str
    principal: str
    tool: str
    arguments_summary: str
    for_all_owners: bool
    by_program: bool
    may_stand: bool
    timeout_secs: int
    arguments: Json | None = None

    def shown(self) -> Json:
        names = ("request_id", "turn_id", "principal", "tool", "arguments_summary", "timeout_secs")
        whole = {} if self.arguments is None else {"arguments": self.arguments}
        return {name: getattr(self, name) for name in names} | whole

    def frame(self) -> Json:
        return {"type": "approval_request", **self.shown()}


def require_owner(principal: Principal) -> None:
    if principal.role is not Role.OWNER:
        raise Forbidden("Only an owner can give or refuse an approval.", code="not_an_owner")


class Approvals:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def pending(self) -> list[Request]:
        """Those that expire soonest come first."""
        shards = await asyncio.gather(*map(self._read, self._shards.slots))
        return sorted((request for shard in shards for request in shard), key=lambda each: each.timeout_secs)

    async def put_to(self, owner: Principal) -> list[Request]:
        """Another owner's own requests are that one's business."""
        require_owner(owner)
        return [each for each in await self.pending() if each.for_all_owners or each.principal == owner.name]

    async def pending_in(self, conversation: str) -> list[Request]:
        return await self._read(self._shards.of_lane(conversation), lane=conversation)

    async def find(self, request_id: str) -> Request:
        slot, request_id = self._locate(request_id)
        if not (found := await self._read(slot, id=request_id)):
            raise NotPending
        return found[0]

    async def answer(
        self, request_id: str, decision: Decision, by: Principal, once: str | None = None
    ) -> Request:
        """An answer that comes again with the same `once` gets its first result."""
        slot, request_id = self._locate(request_id)
        return await self._answer(slot, decision, by, once, RESEND_SECS, id=request_id)

    async def answer_sole(
        self,
        conversation: str,
        decision: Decision,
        by: Principal,
        once: str | None,
        once_secs: int,
        sent_at: int | None,
    ) -> Request:
        """It names no request, so it must not answer one that was made after it was sent, or first came."""
        slot = self._shards.of_lane(conversation)
        return await self._answer(
            slot, decision, by, once, once_secs if once else RESEND_SECS, lane=conversation, sent_at=sent_at
        )

    async def _answer(
        self, slot: Slot, decision: Decision, by: Principal, once: str | None, once_secs: int, **which: Any
    ) -> Request:
        require_owner(by)
        about = await self._shards.run(
            ANSWER,
            slot,
            **which,
            replicated=True,
            answer=to_json({"decision": decision, "by": by.name}),
            always=decision is Decision.ALWAYS,
            by=by.name,
            once=hashlib.sha256(once.encode()).hexdigest()[:32] if once else secrets.token_hex(16),
            once_secs=once_secs,
        )
        if not about:
            raise NotPending
        return Request(**orjson.loads(about))

    async def _read(self, slot: Slot, **which: str) -> list[Request]:
        found = await self._shards.run(PENDING, slot, **which, most=MAX_LISTED_PER_SHARD)
        return [_parse(*each) for each in found]

    def _locate(self, typed: str) -> tuple[Slot, str]:
        request_id = typed.strip().lower()
        if (slot := self._shards.of_job(request_id)) is None:
            raise NotPending
        return slot, request_id


def _parse(about: str, ms_left: int, arguments: str = "null") -> Request:
    fresh = {"timeout_secs": math.ceil(ms_left / 1000), "arguments": orjson.loads(arguments)}
    return Request(**orjson.loads(about) | fresh)
