"""Which of a model's proposals become changes. A model is not relied on to mind dates, or undos."""

import hashlib
from collections.abc import Mapping, Sequence

from agent_core.automation.reflection.asking import Proposal
from agent_core.automation.reflection.pieces import Piece
from agent_core.memory.entries import Entry
from agent_core.memory.notes import note_id
from agent_core.memory.revisions import RESTORED, Revision, Version
from agent_core.memory.terms import terms_of
from agent_core.turn.facts import dates_of

ALIKE = 0.6


class Judge:
    """`known` has the notes that the proposals would write, where they are there already."""

    def __init__(
        self, owner: str, piece: Piece, known: Mapping[str, Entry], earlier: Sequence[Revision]
    ) -> None:
        self._owner = owner
        self._piece = piece
        self._known = known
        self._earlier = earlier
        self._undone = [each for each in earlier if "undone_at" in each and each["is_new"]]
        entries = (entry for record in piece.records.values() for entry in record["entries"])
        self._results = "".join(entry["text"] for entry in entries if entry["role"] == "skill")

    def revisions(self, proposals: Sequence[Proposal]) -> list[Revision]:
        """No two of them touch one note, so that each can be undone alone."""
        made: list[Revision] = []
        touched: set[str] = set()
        dates = dates_of(self._piece.words, [each.text for each in proposals])
        for proposal, said_ms in zip(proposals, dates, strict=True):
            own_id = note_id(self._owner, proposal.text)
            old = [note for note in proposal.replaces if note["id"] not in {own_id, *touched}]
            known = self._known.get(own_id)
            if own_id in touched or (known and not old):
                continue
            note = _version(known) if known else Version(id=own_id, text=proposal.text, at=said_ms)
            if not (self._is_outdated(own_id, old, said_ms) or self._was_undone(proposal.text, old, said_ms)):
                touched |= {own_id, *(each["id"] for each in old)}
                made.append(self._revision(note, old, is_new=not known))
        return made

    def _is_outdated(self, own_id: str, old: Sequence[Entry], said_ms: int) -> bool:
        """Sessions end in any order. A note that the agent saved in these very turns is no later word."""
        if any(note["at"] > said_ms and note["id"] not in self._results for note in old):
            return True
        return any(
            "undone_at" not in each and each["note"]["at"] > said_ms and replaced["id"] == own_id
            for each in self._earlier
            for replaced in each["replaced"]
        )

    def _was_undone(self, text: str, old: Sequence[Entry], said_ms: int) -> bool:
        """In any wording, it stays undone until the person says what is new in it again."""
        terms = _terms(text)
        alike = [each for each in self._undone if _are_alike(terms, _terms(each["note"]["text"]))]
        times = [note.get("details", {}).get(RESTORED, 0) for note in old]
        if not (undone_ms := max([*times, *(each["undone_at"] for each in alike)], default=0)):
            return False
        before = [*map(_version, old), *(note for each in alike for note in each["replaced"])]
        news = terms.difference(*(_terms(note["text"]) for note in before))
        said = (_terms(each.text) for each in self._piece.words if each.at_ms == said_ms)
        return said_ms <= undone_ms or news.isdisjoint(set().union(*said))

    def _revision(self, note: Version, old: Sequence[Entry], *, is_new: bool) -> Revision:
        stretch = self._piece.stretch
        digest = hashlib.sha256(f"{stretch.session} {stretch.start} {note['id']}".encode()).hexdigest()
        replaced = [*map(_version, old)]
        return Revision(id=digest[:10], session=stretch.session, note=note, is_new=is_new, replaced=replaced)


def _terms(text: str) -> set[str]:
    return set(terms_of(text)) - {"user"}


def _are_alike(one: set[str], other: set[str]) -> bool:
    return len(one & other) > ALIKE * min(len(one), len(other))


def _version(note: Entry) -> Version:
    return Version(id=note["id"], text=note["text"], at=note["at"])
