"""A job that reads one piece of a finished session, and leaves the next job if there is more."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import structlog

from agent_core.automation.reflection.asking import REFLECT, Malformed, Proposal, proposals_in, request_for
from agent_core.automation.reflection.jobs import DONE, reading, reading_later
from agent_core.automation.reflection.judging import Judge
from agent_core.automation.reflection.pieces import Piece, Pieces
from agent_core.errors import LanewayError, StoreUnavailable
from agent_core.identity.principals import Principal
from agent_core.lanes.chores import later
from agent_core.lanes.jobs import NewJob, Outcome, last_frame_for
from agent_core.lanes.lease import Lease
from agent_core.memory.entries import Entry
from agent_core.memory.index import Full
from agent_core.memory.notes import Notes, note_id
from agent_core.memory.revisions import Revision
from agent_core.models.budget import Payer
from agent_core.providers.protocol import Failure, ProviderError
from agent_core.providers.sizes import size_of_text
from agent_core.safety.redaction import Redactor
from agent_core.sessions.directory import Directory
from agent_core.turn.staffing import Staffing

MAX_TRIES = 3
BACKOFF = 4
# In tokens, for the messages, and again for the notes.
MAX_SIZE, MIN_SIZE = 3000, 100
log = structlog.get_logger()


class Overtaken(LanewayError):
    code = "overtaken"


@dataclass(frozen=True)
class Reflector:
    """With no `providers` it drops its jobs, which are from before it was turned off."""

    directory: Directory
    pieces: Pieces
    notes: Notes
    staffing: Staffing
    providers: Sequence[str]
    redact: Redactor
    may_replace: bool
    retry_secs: float
    record_secs: int

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        try:
            return Outcome(DONE, then=await self._read_on(lease) if self.providers else [])
        except StoreUnavailable:
            raise later(lease) from None

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        return Outcome(last_frame_for(reason))

    async def _read_on(self, lease: Lease) -> list[NewJob]:
        owner, session_id, tries = lease.job.owner, lease.job.payload["session"], lease.job.payload["tries"]
        session = await self.directory.by_id(owner, session_id)
        if not session or (start := await self.pieces.unread_from(session)) is None:
            return []
        window = self.staffing.roster[self.providers[0]].window.for_the_prompt
        # A smaller piece may fit where the last did not, and is easier to answer.
        size = max(min((window - size_of_text(REFLECT)) // 3, MAX_SIZE) >> tries, MIN_SIZE)
        if not (piece := await self.pieces.at(session, start, size, lease.claim.at_ms)):
            return []
        try:
            await self._settle(lease, piece, await self._revisions(lease, piece, size) if piece.words else [])
        except (ProviderError, Malformed, Overtaken, Full) as error:
            cause = self.redact(error.detail) if isinstance(error, ProviderError) else error.message
            log.warning("reflection_failed", session=session_id, code=error.code, cause=cause)
            if tries + 1 < MAX_TRIES and not isinstance(error, Full):
                return [reading_later(owner, session_id, tries + 1, self._wait_after(error, tries))]
            if not _is_the_pieces_fault(error):
                return []
            await self.notes.revisions.make(owner, piece.stretch, [], self.record_secs)
        return [reading(owner, session_id)] if start < piece.stretch.end < session.length else []

    async def _revisions(self, lease: Lease, piece: Piece, size: int) -> list[Revision]:
        """The model sees no result, document or answer, so none of them can plant a note."""
        owner = lease.job.owner
        shown = await self.pieces.notes_near(owner, piece, size)
        # As for a turn, a group's speaker pays.
        payer = Payer(piece.records[max(piece.records)]["principal"], lease.job.id)
        chain = self.staffing.for_answers(self.providers, self.staffing.bill(payer), lease)
        step = await chain.step(request_for([self._masked(note) for note in shown], piece.words))
        proposals = [
            Proposal(self.redact(each.text), each.replaces if self.may_replace else [])
            for each in proposals_in(step["text"], shown)
        ]
        ids = {note_id(owner, each.text) for each in proposals}
        known = {each: note for each in ids if (note := await self.notes.find(owner, each))}
        earlier = await self.notes.revisions.all(owner) if proposals else []
        return await asyncio.to_thread(lambda: Judge(owner, piece, known, earlier).revisions(proposals))

    async def _settle(self, lease: Lease, piece: Piece, revisions: Sequence[Revision]) -> None:
        owner = lease.job.owner
        # It returns only if the job is still this replica's, and no erasure has stopped it.
        await lease.record({})
        is_there = not revisions or await self.pieces.is_still_there(owner, piece)
        if not (
            is_there and await self.notes.revisions.make(owner, piece.stretch, revisions, self.record_secs)
        ):
            raise Overtaken("The notes or the session changed while the model read them.")
        if piece.words:
            log.info("reflected", session=piece.stretch.session, changes=len(revisions))

    def _masked(self, note: Entry) -> Entry:
        """A value may have become a secret since it was saved."""
        return {**note, "text": self.redact.known_only(note["text"])}

    def _wait_after(self, error: LanewayError, tries: int) -> float:
        if isinstance(error, Overtaken):
            return 0
        return float(max(error.retry_after or 0, self.retry_secs * BACKOFF**tries))


def _is_the_pieces_fault(error: LanewayError) -> bool:
    """It is then passed over, or the rest of its session would never be read."""
    if isinstance(error, ProviderError):
        return error.failure in (Failure.REFUSAL, Failure.OVERFLOW)
    return isinstance(error, Malformed)
