"""Everyone's conversations, from each shard's list of the lanes that messages have come to."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import Any, NamedTuple
from urllib.parse import unquote

import orjson

from agent_core.conversations.turns import OF_MESSAGES, excerpt
from agent_core.conversations.verdicts import Verdict
from agent_core.errors import InvalidInput
from agent_core.lanes.jobs import pair_up
from agent_core.safety.redaction import Redactor
from agent_core.services import Services
from agent_core.sessions.session import is_group, place_of
from agent_core.sessions.titles import own_words, shortened
from agent_core.store.keys import Slot
from agent_core.store.scripts import Script
from agent_core.text import iso_time
from agent_core.upkeep.names import owners_of_lane

NEWEST = Script(__package__, "newest")
DESCRIBE = Script(__package__, "describe")
MAX_PAYLOAD_BYTES = 16 * 1024
EXCERPT_CHARS = 200
CURSOR = re.compile(r"(\d{1,15}) (.+)", re.ASCII)


class Position(NamedTuple):
    used_ms: int
    lane: str

    @classmethod
    def parse(cls, cursor: str) -> "Position":
        if not (found := CURSOR.fullmatch(cursor)):
            raise InvalidInput("That cursor is not one that a list of conversations gave.")
        return cls(int(found[1]), found[2])

    @property
    def cursor(self) -> str:
        return f"{self.used_ms} {self.lane}"


@dataclass(frozen=True)
class Conversation:
    """`id` is its lane. `excerpt` is its last message, or the one that a search found in `session`.

    `verdict` is on `turn`: the one that is being worked on, or else the last.
    """

    id: str
    principal: str
    principals: list[str]
    channel: str
    place: str
    title: str
    excerpt: str
    session: str | None
    turn: str | None
    used_at: str | None
    verdict: Verdict | None = None


def channel_of(lane: str) -> str:
    kind, name, *_ = lane.split(":")
    return unquote(name) if kind == "chat" else "hook" if kind == "hook" else "api"


class Listing:
    def __init__(self, services: Services) -> None:
        self._shards = services.shards
        self._redact = services.redact

    async def newest(self, before: Position | None, most: int) -> list[Position]:
        before_ms = before.used_ms if before else None
        shards = await asyncio.gather(
            *(self._shards.run(NEWEST, slot, before=before_ms, most=most) for slot in self._shards.slots)
        )
        found = (Position(int(float(at)), lane) for shard in shards for lane, at in pair_up(shard).items())
        return nlargest(most, (each for each in found if not before or each < before))

    async def describe(self, lanes: Sequence[str]) -> dict[str, Conversation]:
        """Without those that have expired."""
        by_slot = defaultdict[Slot, list[str]](list)
        for lane in filter(OF_MESSAGES.fullmatch, lanes):
            by_slot[self._shards.of_lane(lane)].append(lane)
        shards = await asyncio.gather(
            *(
                self._shards.run(DESCRIBE, slot, lanes=some, most_bytes=MAX_PAYLOAD_BYTES)
                for slot, some in by_slot.items()
            )
        )
        found = (
            pair for each in zip(by_slot.values(), shards, strict=True) for pair in zip(*each, strict=True)
        )
        # Scrubbing hundreds of messages takes a while.
        return await asyncio.to_thread(
            lambda: {lane: _parse(lane, described, self._redact) for lane, described in found if described}
        )


def _parse(lane: str, described: list[Any], redact: Redactor) -> Conversation:
    used_ms, session, flat, first_job, last_job, speaker, payload = described
    facts = pair_up(flat)
    owners = [name.removeprefix("turns:") for name in facts if name.startswith("turns:")]
    owners.sort(key=lambda owner: -int(facts.get(f"updated:{owner}", 0)))
    by_lane = sorted(owner for owner in owners_of_lane(lane) if not is_group(owner))
    principals = list(dict.fromkeys(filter(None, [*owners, speaker]))) or by_lane
    last = excerpt(own_words(orjson.loads(payload or "{}").get("text", "")), redact, EXCERPT_CHARS)
    title = facts.get(f"title:{owners[0]}", "") if owners else ""
    return Conversation(
        id=lane,
        principal=principals[0] if principals else "",
        principals=principals,
        channel=channel_of(lane),
        place="one-off" if lane.startswith("call:") else place_of(lane),
        title=redact.known_only(title) or shortened(last),
        excerpt=last,
        session=session,
        turn=first_job or (last_job if speaker else None),
        used_at=iso_time(int(float(used_ms))) if used_ms else None,
    )
