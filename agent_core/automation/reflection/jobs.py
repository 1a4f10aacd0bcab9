"""When a session is read: once it has been left, or has been idle for a while."""

import math

from agent_core.errors import LanewayError
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import Dedupe, NewJob, Outcome, Parked, last_frame_for
from agent_core.lanes.lease import Lease
from agent_core.lanes.shards import beside
from agent_core.sessions.directory import Directory
from agent_core.store.keys import address
from agent_core.store.store import outlast_outage
from agent_core.text import Json

KIND = "reflection"
WAITING = "idle"
MAX_QUEUED = 1000
DONE = {"type": "done", "full_response": ""}


def reading(owner: str, session_id: str, tries: int = 0) -> NewJob:
    """One lane for each owner, so that two sessions never revise the same notes at once."""
    payload = {"session": session_id, "tries": tries}
    return NewJob(address(KIND, owner), KIND, Principal(owner, Role.MEMBER), payload, max_queued=MAX_QUEUED)


def reading_later(owner: str, session_id: str, tries: int, secs: float) -> NewJob:
    """It waits beside the owner's lane, which is then free for other sessions."""
    lane = beside(address(KIND, owner), f"again:{session_id}")
    payload = {"session": session_id, "secs": secs, "tries": tries}
    return NewJob(lane, WAITING, Principal(owner, Role.MEMBER), payload, unless_waiting=True)


class Waiting:
    """A session in use has one parked job, however many turns it gets."""

    def __init__(self, directory: Directory, idle_secs: float) -> None:
        self._directory = directory
        self._idle_secs = idle_secs

    def after_turn(self, lane: str, owner: str, session_id: str) -> NewJob:
        return _watch(lane, owner, session_id, self._idle_secs)

    def after_leaving(self, owner: str, session_id: str) -> NewJob:
        return reading(owner, session_id)

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        job, now_ms = lease.job, lease.claim.at_ms
        session_id, tries = job.payload["session"], job.payload.get("tries", 0)
        if now_ms <= (until_ms := job.accepted_at_ms + math.ceil(job.payload["secs"] * 1000)):
            raise Parked([], until_ms + 1)
        if not (session := await outlast_outage(lambda: self._directory.by_id(job.owner, session_id))):
            return Outcome(DONE)
        left_secs = self._idle_secs - (now_ms - session.updated_ms) / 1000
        if left_secs > 0 and not tries:
            return Outcome(DONE, then=[_watch(job.lane, job.owner, session_id, left_secs)])
        return Outcome(DONE, then=[reading(job.owner, session_id, tries)])

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        return Outcome(last_frame_for(reason))


def _watch(lane: str, owner: str, session_id: str, secs: float) -> NewJob:
    """It looks only once its dedupe key has lapsed, and so sees every turn whose own job that key dropped."""
    whole_secs = math.ceil(secs)
    payload: Json = {"session": session_id, "secs": whole_secs}
    once = Dedupe(owner, None, whole_secs)
    return NewJob(
        beside(lane, f"{WAITING}:{session_id}"), WAITING, Principal(owner, Role.MEMBER), payload, once
    )
