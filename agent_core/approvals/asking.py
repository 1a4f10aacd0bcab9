"""A running job's side of approvals: ask once, park, and read the answer."""

import hashlib
import json
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import orjson
import structlog

from agent_core.approvals import wording
from agent_core.approvals.requests import Decision, Request
from agent_core.chats.addresses import ChatAddress
from agent_core.chats.replies import Reply
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import NewJob, Parked
from agent_core.lanes.lease import Lease, LeaseLost
from agent_core.lanes.shards import Shards
from agent_core.lanes.specs import sequels
from agent_core.safety.redaction import Redactor
from agent_core.sessions.transcript import Approval
from agent_core.store.keys import address
from agent_core.store.scripts import Script
from agent_core.text import Json, plain_json, to_json

_LANE_FILES = (f"agent_core.lanes:{name}" for name in ("frames", "queue", "ending", "starting"))
ASK = Script(__package__, "ask", *_LANE_FILES, "requests")
log = structlog.get_logger()


class Verdict(NamedTuple):
    decision: Literal["approved", "always", "denied", "expired"]
    by: str | None = None


class Occasion(NamedTuple):
    """`about` is shown above the arguments. `timeout_secs` takes the place of the setting."""

    about: Json | None = None
    timeout_secs: int | None = None


ORDINARY = Occasion()


def entry_for(place: str, tool: str, arguments: str) -> str:
    """Named by the call itself, so that no other can come by its answer, whatever a failover has lost."""
    return f"asked:{place}:{hashlib.sha256(f'{tool} {arguments}'.encode()).hexdigest()}"


def unanswered_places(lease: Lease) -> list[str]:
    asked = {name: entry for name, entry in lease.journal.items() if name.startswith("asked:")}
    return [name.split(":")[1] for name, entry in asked.items() if not lease.signal(entry["id"])]


def approvals_in(lease: Lease) -> list[Approval]:
    """For the transcript: how each call that needed an approval fared, in the order of the calls."""
    found: dict[tuple[int, ...], Approval] = {}
    for name, entry in lease.journal.items():
        if name.startswith(("asked:", "granted:")):
            step, index = map(int, name.split(":")[1].split("-"))
            # A failover may have lost the step, or a successor may have made another.
            calls = lease.journal.get(f"step:{step}", {"calls": []})["calls"]
            if index >= len(calls):
                continue
            call = calls[index]
            verdict, by = _verdict_on(lease, entry) or ("unanswered", None)
            found[step, index] = {"call_id": call["id"], "skill": call["name"], "verdict": verdict, "by": by}
    return [found[place] for place in sorted(found)]


def _verdict_on(lease: Lease, asked: Json) -> Verdict | None:
    if "granted_by" in asked:
        return Verdict("always", asked["granted_by"])
    if answer := lease.signal(asked["id"]):
        return Verdict("denied" if answer["decision"] == Decision.DENY else "approved", answer["by"])
    return Verdict("expired") if lease.claim.at_ms >= asked["expires_at"] else None


class Asker:
    def __init__(self, shards: Shards, timeout_secs: int, redact: Redactor) -> None:
        self.owners_chats: Sequence[ChatAddress] = ()
        self._shards = shards
        self._timeout_secs = timeout_secs
        self._redact = redact

    async def verdict(
        self,
        lease: Lease,
        place: str,
        role: Role,
        tool: str,
        arguments: str,
        stands_for: Sequence[str],
        occasion: Occasion = ORDINARY,
    ) -> Verdict:
        """Raises Parked until there is one. `always` covers later calls with the same `stands_for`."""
        name = entry_for(place, tool, arguments)
        asked = lease.journal.get(name) or await self._ask(
            lease, name, role, tool, arguments, stands_for, occasion
        )
        verdict = _verdict_on(lease, asked)
        facts = {"id": asked.get("id", place), "name": tool} | (verdict._asdict() if verdict else {})
        lease.note("approval", lease.now_ms, facts)
        if verdict:
            return verdict
        raise Parked([asked["id"]], asked["expires_at"])

    async def _ask(
        self,
        lease: Lease,
        name: str,
        role: Role,
        tool: str,
        arguments: str,
        stands_for: Sequence[str],
        occasion: Occasion,
    ) -> Json:
        job, by_program = lease.job, lease.job.payload.get("by_program", False)
        shown = json.loads(self._redact.known_only(plain_json(arguments)))
        about = json.loads(self._redact.known_only(to_json(occasion.about))) if occasion.about else {}
        timeout_secs = occasion.timeout_secs or self._timeout_secs
        request_id = job.id[:2] + secrets.token_hex(5)
        # Kept apart from a request's entry, so that a takeover looks at the standing approvals again.
        granted = name.replace("asked", "granted", 1)
        # Background work that no chat set up has nobody who watches it.
        unwatched = (
            "reply" not in job.payload
            if "origin" in job.payload
            else by_program and not job.payload.get("asks_its_user")
        )
        request = Request(
            request_id=request_id,
            turn_id=job.top,
            conversation=job.top_lane,
            principal=job.owner,
            tool=tool,
            arguments_summary="\n".join(
                wording.summarise(part, request_id) for part in (about, shown) if part
            ),
            for_all_owners=role is not Role.OWNER or unwatched,
            by_program=by_program,
            may_stand=bool(stands_for),
            timeout_secs=timeout_secs,
        )
        entry = await self._shards.run(
            ASK,
            self._shards.of_lane(job.lane),
            replicated=True,
            lane=job.lane,
            job=job.id,
            fence=lease.claim.fence,
            entry=name,
            granted_entry=granted,
            id=request_id,
            secs=timeout_secs,
            # What was allowed for a program must not cover its person's own turns.
            grant=address(job.owner, *stands_for, *(["program"] if by_program else []))
            if stands_for
            else None,
            about=to_json(request),
            arguments=to_json(shown),
            frame=to_json({field: value for field, value in request.frame().items() if field != "turn_id"}),
            for_all_owners=request.for_all_owners,
            sequels=sequels(job.lane, list(self._messages(request, job.payload)), self._shards),
        )
        if entry is None:
            lease.heed("lost")
            raise LeaseLost
        asked: Json = orjson.loads(entry)
        lease.journal[name if "id" in asked else granted] = asked
        if "id" in asked:
            log.info("approval_asked", request_id=asked["id"], skill=tool)
        return asked

    def _messages(self, request: Request, payload: Json) -> Iterator[NewJob]:
        sender = Principal(request.principal, Role.MEMBER)
        askers = [Reply.parse(payload["reply"])] if "reply" in payload and "hook" not in payload else []
        if request.for_all_owners:
            told = wording.owners_asked(request, is_a_turn="origin" not in payload)
            yield from (reply.saying(told).job(sender) for reply in askers)
        for reply in map(Reply, self.owners_chats) if request.for_all_owners else askers:
            yield replace(reply, text=wording.question(request), buttons=wording.buttons(request)).job(sender)
