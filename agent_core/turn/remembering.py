"""What a turn takes from memory, and the work that it leaves for other lanes."""

from dataclasses import replace
from typing import Protocol

from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Append, Job, NewJob, Outcome
from agent_core.lanes.lease import Lease
from agent_core.memory.memory import Memory
from agent_core.memory.search import View
from agent_core.safety.redaction import Redactor
from agent_core.sessions.history import History
from agent_core.store.store import outlast_outage
from agent_core.turn.replying import group_of
from agent_core.turn.titling import Titling


class Follower(Protocol):
    """Work that waits for a session to be over."""

    def after_turn(self, lane: str, owner: str, session_id: str) -> NewJob: ...

    def after_leaving(self, owner: str, session_id: str) -> NewJob: ...


class Remembering:
    """A hook's turn has no part in this: outsiders write its text."""

    def __init__(self, memory: Memory, titling: Titling, redact: Redactor) -> None:
        self.followers: list[Follower] = []
        self._memory = memory
        self._titling = titling
        self._redact = redact

    async def recalled(
        self, principal: Principal, session: str | None, history: History, message: str
    ) -> str:
        if principal.only is not None or not self._memory.recall.is_automatic:
            return ""
        query = self._redact(message)
        in_view = {entry["text"] for entry in history.entries() if entry["role"] == "user"}
        view = View(session, in_view, is_whole=not history.gap())
        recall = self._memory.recall
        return self._redact(await outlast_outage(lambda: recall.before_turn(principal.name, query, view)))

    def after(self, job: Job, append: Append) -> list[NewJob]:
        if "hook" in job.payload:
            return []
        session = (job.lane, append.owner, append.session)
        titling = self._titling.after_first_turn(*session) if append.first else []
        following = (follower.after_turn(*session) for follower in self.followers)
        return [*self._memory.messages.after_turn(*session), *titling, *following]

    def after_command(self, lease: Lease, outcome: Outcome) -> Outcome:
        job, left = lease.job, lease.claim.session
        if not (outcome.new_log and left) or "hook" in job.payload:
            return outcome
        owner = group_of(job.payload) or job.owner
        return replace(outcome, then=[*outcome.then, *(f.after_leaving(owner, left) for f in self.followers)])
