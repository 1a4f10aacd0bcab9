"""Keeps the index of messages level with the transcripts, in a lane beside each conversation."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from agent_core.identity.principals import Principal, Role
from agent_core.lanes.chores import Chore
from agent_core.lanes.jobs import NewJob
from agent_core.lanes.lanes import Lanes
from agent_core.lanes.lease import Lease
from agent_core.lanes.shards import beside
from agent_core.memory.entries import Book, Corpus, NewEntry, Source, source_id
from agent_core.memory.index import Index
from agent_core.memory.ranking import message_id
from agent_core.memory.revisions import Revisions
from agent_core.memory.telling import tells_something
from agent_core.memory.vectors import Vectors
from agent_core.paging import split
from agent_core.sessions.reading import Reader
from agent_core.sessions.session import Session
from agent_core.sessions.transcript import SILENCE, TurnRecord

KIND = "index"
RECORDS_A_STEP = 100
MAX_ENTRY_CHARS = 4000
BEGINNING = {"record": 0, "place": 0}


class Messages(Chore):
    def __init__(
        self,
        index: Index,
        vectors: Vectors,
        revisions: Revisions,
        lanes: Lanes,
        reader: Reader,
        auto_save: bool,
    ) -> None:
        self.auto_save = auto_save
        self._index = index
        self._vectors = vectors
        self._revisions = revisions
        self._lanes = lanes
        self._reader = reader

    def after_turn(self, lane: str, owner: str, session_id: str) -> list[NewJob]:
        """One job that waits serves for any number of turns, since it reads on from where the index ends."""
        return [_job(lane, owner, session_id, fill=True)] if self.auto_save else []

    async def forked(self, session: Session) -> None:
        for job in self.after_turn(session.lane, session.owner, session.id):
            await self._lanes.accept_sequel(job)

    async def imported(self, session: Session, on_progress: Callable[[int], object] | None) -> None:
        """Whatever `auto_save` says, since a search is what most imports are for."""
        # The job ends the work if this process does not.
        await self._lanes.accept_sequel(_job(session.lane, session.owner, session.id, fill=not on_progress))
        await self.catch_up(session.owner, session.id, fill=not on_progress)
        if on_progress:
            await self._vectors.fill_here(Book(session.owner, Corpus.MESSAGES), on_progress)

    async def removed(self, session: Session) -> None:
        await self._index.remove_source(Book(session.owner, Corpus.MESSAGES), session.id)
        await self._revisions.drop_session(session.owner, session.id)

    async def catch_up(self, owner: str, session_id: str, *, fill: bool = True) -> None:
        book = Book(owner, Corpus.MESSAGES)
        read = partial(self._reader.page, owner, session_id, RECORDS_A_STEP)
        known = await self._index.source(book, session_id)
        mark = BEGINNING | (known.details if known else {})
        while page := await read(start=(start := mark["record"])):
            if page.next <= start:
                return
            entries = list(_entries(session_id, list(page.records.values()), mark["place"]))
            mark = {"record": page.next, "place": mark["place"] + len(entries)}
            await self._index.write(book, entries, Source(session_id, mark, page.expires_at_ms), fill=fill)
            # The session may have been deleted meanwhile, or one person's turns erased from it.
            again = await read(start=start)
            if not again or page.records.keys() - again.records.keys():
                await self._index.remove_source(book, session_id)
                mark = BEGINNING
            elif not page.more:
                return
        await self._index.remove_source(book, session_id)

    async def work(self, lease: Lease) -> None:
        job = lease.job
        await self.catch_up(job.owner, job.payload["session"], fill=job.payload["fill"])


def _job(lane: str, owner: str, session_id: str, *, fill: bool) -> NewJob:
    own_lane, payload = beside(lane, f"{KIND}:{session_id}"), {"session": session_id, "fill": fill}
    return NewJob(own_lane, KIND, Principal(owner, Role.MEMBER), payload, unless_waiting=True)


def _entries(session_id: str, records: Sequence[TurnRecord], first_place: int) -> Iterator[NewEntry]:
    said = (
        (entry["role"], part, record["accepted_at"])
        for record in records
        for entry in record["entries"]
        if entry["role"] != "skill"
        for part in split(entry["text"], MAX_ENTRY_CHARS)
        if part.strip() and part != SILENCE
    )
    for place, (role, text, at_ms) in enumerate(said, first_place):
        # The agent's own answers are no evidence.
        details = {"role": role} | ({"tells": True} if role == "user" and tells_something(text) else {})
        # Answers are long, so their vectors would be most of a turn's cost, and only a search uses them.
        yield NewEntry(message_id(source_id(session_id), place), text, details, at_ms, role == "assistant")
