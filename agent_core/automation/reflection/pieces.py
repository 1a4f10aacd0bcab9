"""The next piece of a session to read, and the notes that bear on it."""

from dataclasses import dataclass
from itertools import chain, zip_longest

from agent_core.memory.entries import Book, Corpus, Entry
from agent_core.memory.memory import Memory
from agent_core.memory.revisions import Stretch
from agent_core.memory.telling import tells_something
from agent_core.providers.sizes import size_of_text, within
from agent_core.sessions.session import Session
from agent_core.sessions.sessions import Sessions
from agent_core.sessions.transcript import TurnRecord
from agent_core.turn.facts import Leaving, Said
from agent_core.turn.summaries import MAX_FACT_CHARS

MAX_RECORDS = 30
MAX_NOTES = 40
NOTES_A_MESSAGE = 5
QUERY_CHARS = 1000
# The date and the names in each line.
LINE_SIZE = 20


@dataclass(frozen=True)
class Piece:
    """`words` are the owner's own in `records`."""

    stretch: Stretch
    records: dict[int, TurnRecord]
    words: list[Said]


class Pieces:
    def __init__(self, memory: Memory, sessions: Sessions, horizon_secs: int) -> None:
        self._memory = memory
        self._sessions = sessions
        self._horizon_ms = horizon_secs * 1000

    async def unread_from(self, session: Session) -> int | None:
        """A fork's copied turns are read in its original, and an import's may be anybody's words."""
        read = await self._memory.notes.revisions.read_up_to(session.owner, session.id)
        start = max(read, session.copied)
        return start if start < session.length and not session.owner.startswith("hook:") else None

    async def at(self, session: Session, start: int, size: int, now_ms: int) -> Piece | None:
        """Whole turns of up to `size` together. Of a larger one, only the beginning."""
        if not (page := await self._sessions.records(session.owner, session.id, start, MAX_RECORDS)):
            return None
        records: dict[int, TurnRecord] = {}
        words: list[Said] = []
        end, room = page.next, size
        since_ms = max(await self._memory.notes.forgetting.last_ms(session.owner), now_ms - self._horizon_ms)
        for index, record in page.records.items():
            # It may have begun after this job's claim.
            leaving = Leaving(session.owner, session.id, [record], record["accepted_at"])
            said = [each for each in leaving.words_since(since_ms) if tells_something(each.text)]
            if words and sum(size_of_text(each.text) + LINE_SIZE for each in said) > room:
                end = index
                break
            for each in said:
                if text := within(each.text, max(room - LINE_SIZE, 0)):
                    words.append(Said(each.at_ms, text))
                    room -= size_of_text(text) + LINE_SIZE
            records[index] = record
        oldest_ms = min((each.at_ms for each in words), default=None)
        return Piece(Stretch(session.id, start, end, oldest_ms), records, words)

    async def is_still_there(self, owner: str, piece: Piece) -> bool:
        """The session may have been deleted meanwhile, or one person's turns erased from it."""
        page = await self._sessions.records(owner, piece.stretch.session, piece.stretch.start, MAX_RECORDS)
        return page is not None and piece.records.keys() <= page.records.keys()

    async def notes_near(self, owner: str, piece: Piece, size: int) -> list[Entry]:
        """Oldest first. A long note is left out, since one sentence could not take its place."""
        book, search = Book(owner, Corpus.NOTES), self._memory.search
        hits = [await search.best([book], each.text[:QUERY_CHARS], NOTES_A_MESSAGE) for each in piece.words]
        nearest = [hit.entry for hit in chain.from_iterable(zip_longest(*hits)) if hit]
        # A contradiction need share no word with its note, so a small book is shown whole.
        some, more = await self._memory.notes.page(owner, None, MAX_NOTES)
        chosen: dict[str, Entry] = {}
        for note in [*nearest, *([] if more else some)]:
            needs = size_of_text(note["text"]) + LINE_SIZE
            fits = len(chosen) < MAX_NOTES and needs <= size and len(note["text"]) <= MAX_FACT_CHARS
            if fits and note["id"] not in chosen:
                chosen[note["id"]] = note
                size -= needs
        return sorted(chosen.values(), key=lambda note: (note["at"], note["number"]))
