"""The checked view of a transcript that a model is given: the first turn, a summary, and the recent turns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

import orjson
from pydantic import Field

from agent_core.config.section import Section
from agent_core.lanes.jobs import Append, Status
from agent_core.lanes.settings import DAY_SECS
from agent_core.sessions.shown import shown, trimmed
from agent_core.sessions.transcript import Entry, Summary, TurnRecord, said
from agent_core.sessions.view_state import Cut, Latest, StoredSummary, read
from agent_core.text import Json, to_json

# Every turn reads its window from Redis. Past the first size a summary is due, and past the second, overdue.
LONG_WINDOW_CHARS = 400_000
MAX_WINDOW_CHARS = 800_000
# The summary is the assistant's answer to this, so that nothing in it speaks for the person or the operator.
GAP = "[{turns} earlier turns of this conversation are left out here. What do you recall of them?]"
NO_SUMMARY = "I have no summary of {turns} of those turns."


class SessionSettings(Section):
    max_history_turns: int = Field(
        100,
        ge=2,
        description="Past this many turns, or 400,000 characters, the middle of a conversation is "
        "summarised.",
    )
    retention_days: int = Field(
        90, ge=0, le=3650, description="A session is deleted this long after its last turn; 0 keeps it."
    )


class History:
    """The window of records before the turn `current`, by their places from the log's end.

    It only grows, until a compaction changes it, so each turn's history begins with the one before.
    """

    def __init__(self, window: Mapping[int, str], current: str, settings: SessionSettings) -> None:
        records: dict[int, TurnRecord] = dict(zip(window, map(orjson.loads, window.values()), strict=True))
        self._settings = settings
        self._window = window
        self.records = records
        self._summary_at, self.summary = _latest_summary(records)
        self._cut_at, cut = _latest_cut(records)
        self._all_turns = _turns_of(records, current)
        self._take(cut, self._cut_at or 0)
        last = max(records, default=0)
        self._basis = [last, records[last]["turn"] if records else None]
        latest = (
            read(Latest, records[last]["view"]) if "view" in records.get(last, ()) else None
        ) or Latest()
        self.gauge, self.pause = latest.gauge, max(latest.pause - 1, 0)
        # These are about the current turn.
        self.changes = 0
        self.summarised = 0
        self.has_dropped = False
        if cut and cut.keeps_start and self.gap() and not records[min(records)]["principal"]:
            # The first turn was erased, and no later one may take its place before the gap.
            self._take(cut.model_copy(update={"keeps_start": False}), self._cut_at or 0)
            self.changes += 1

    def _take(self, cut: Cut | None, place: int) -> None:
        self.turns = _within(self._all_turns, cut, place)
        self._keeps_start = cut.keeps_start if cut else True
        self._dropped = cut.dropped if cut else 0
        self.trimmed = set(cut.trimmed if cut else ())

    @property
    def start(self) -> int | None:
        """The place of the session's first turn, while it is in view."""
        return next(iter(self.turns), None) if self._keeps_start else None

    @property
    def max_turns(self) -> int:
        return self._settings.max_history_turns

    @property
    def is_long(self) -> bool:
        return len(self.turns) > self.max_turns or self.chars(self.turns) > LONG_WINDOW_CHARS

    def chars(self, places: Iterable[int]) -> int:
        return sum(map(len, map(self._window.__getitem__, places)))

    def entries(self) -> list[Entry]:
        turns = list(self.turns.values())
        turns.insert(int(self._keeps_start), self.gap())
        return self.with_trims(chain.from_iterable(turns))

    def gap(self) -> list[Entry]:
        """What stands for the turns that have left the view."""
        if not (self.summary or self._dropped):
            return []
        text, turns = (self.summary["text"], self.summary["turns"]) if self.summary else ("", 0)
        unsummarised = self._dropped + (0 if text else turns)
        lost = NO_SUMMARY.format(turns=unsummarised) if unsummarised else ""
        return [
            {"role": "user", "text": GAP.format(turns=turns + self._dropped)},
            said("\n\n".join(filter(None, [text, lost]))),
        ]

    def with_trims(self, entries: Iterable[Entry]) -> list[Entry]:
        if not (ids := self.trimmed):
            return list(entries)
        return [
            trimmed(each) if each["role"] == "skill" and each["call_id"] in ids else each for each in entries
        ]

    def trim(self, call_id: str) -> None:
        self.trimmed.add(call_id)
        self.changes += 1

    def summarise(self, places: Sequence[int], text: str) -> None:
        """`text` also takes the place of the summary so far."""
        self._remove(places)
        earlier = self.summary["turns"] if self.summary else 0
        if self.summary and not self.summary["text"]:
            self._dropped, earlier = self._dropped + earlier, 0
        self._set_summary({"text": text, "turns": len(places) + earlier})
        self.summarised += len(places)
        self.pause = 0

    def drop(self, places: Sequence[int], summary_text: str) -> None:
        """`summary_text` is as much of the summary so far as there is room for."""
        self._remove(places)
        self._dropped += len(places)
        self.has_dropped = True
        if self.summary and self.summary["text"] != summary_text:
            self._set_summary({"text": summary_text or "…", "turns": self.summary["turns"]})

    def checkpoint(self) -> Callable[[], None]:
        """Gives what takes the view back to how it is now."""
        state = vars(self) | {"trimmed": set(self.trimmed)}
        return lambda: vars(self).update(state, changes=self.changes + 1)

    def _remove(self, places: Sequence[int]) -> None:
        self._keeps_start &= self.start not in places
        for place in places:
            self.trimmed -= _result_ids(self.turns[place])
        self.turns = {place: self.turns[place] for place in sorted(self.turns.keys() - places)}
        self.changes += 1

    def _set_summary(self, summary: Summary) -> None:
        self._summary_at, self.summary = 0, summary

    def _cut(self) -> Json:
        recent = (place for place in self.turns if place != self.start)
        return Cut(
            keeps_start=self._keeps_start,
            back=-next(recent, 0),
            dropped=self._dropped,
            trimmed=sorted(self.trimmed),
        ).model_dump()

    def progress(self) -> Json:
        """What the current turn has changed, for its journal."""
        return {
            "basis": self._basis,
            "cut": self._cut(),
            "summary": self.summary if self._summary_at == 0 else None,
            "summarised": self.summarised,
            "has_dropped": self.has_dropped,
            "pause": self.pause,
        }

    def resume(self, progress: Json | None) -> None:
        """A dead letter that is retried brings its journal to a log that has moved on."""
        if progress and progress["basis"] == self._basis:
            self._take(Cut(**progress["cut"]), 0)
            if progress["summary"]:
                self._set_summary(progress["summary"])
            self.summarised, self.has_dropped = progress["summarised"], progress["has_dropped"]
            self.pause = progress["pause"]
            self.changes += 1

    def append(self, record: TurnRecord) -> Append:
        view: Json = {name: value for name, value in (("gauge", self.gauge), ("pause", self.pause)) if value}
        if self.changes:
            view["cut"] = self._cut()
        if view:
            record = record | {"view": view}
        if self.summary and self._summary_at == 0:
            record = record | {"summary": self.summary}
        places = {
            *self.turns,
            self._summary_at,
            0 if self.changes else self._cut_at,
            0 if shown(record) else None,
        }
        window = sorted(place - 1 for place in places if place is not None)
        messages = 2 if record["status"] == Status.DONE and record["entries"] else 0
        return Append(to_json(record), window, messages, self._settings.retention_days * DAY_SECS)


def window_of(records: Sequence[TurnRecord], settings: SessionSettings) -> list[int]:
    """For a session that is imported: the records that its next turn is given, counted from the end.

    That turn makes them fit its model. Older ones that no summary covers are in the transcript alone.
    """
    by_place = dict(enumerate(records, -len(records)))
    cut_at, cut = _latest_cut(by_place)
    turns = list(_within(_turns_of(by_place, None), cut, cut_at or 0))
    start = turns[:1] if cut is None or cut.keeps_start else []
    window: set[int] = set()
    room = MAX_WINDOW_CHARS
    for place in (cut_at, _latest_summary(by_place)[0], *start):
        if place and place not in window and (chars := len(to_json(by_place[place]))) <= room // 2:
            window.add(place)
            room -= chars
    for place in reversed(turns[-settings.max_history_turns :]):
        if place not in window and (room := room - len(to_json(by_place[place]))) < 0:
            break
        window.add(place)
    return sorted(window)


def _turns_of(records: dict[int, TurnRecord], current: str | None) -> dict[int, list[Entry]]:
    """A retried turn's new record takes the place of its old one."""
    turns, later = {}, {current}
    for place, record in reversed(records.items()):
        if (record["status"] == "done" or record["turn"] not in later) and (entries := shown(record)):
            turns[place] = entries
            later.add(record["turn"])
    return dict(reversed(turns.items()))


def _within(turns: dict[int, list[Entry]], cut: Cut | None, place: int) -> dict[int, list[Entry]]:
    if cut is None:
        return turns
    start, since = next(iter(turns), None) if cut.keeps_start else None, place - cut.back
    return {each: entries for each, entries in turns.items() if each >= since or each == start}


def _latest_summary(records: dict[int, TurnRecord]) -> tuple[int | None, Summary | None]:
    for place, record in reversed(records.items()):
        found = read(StoredSummary, record["summary"]) if "summary" in record else None
        if found and (found.text.strip() or found.turns):
            return place, {"text": found.text.strip(), "turns": found.turns}
    return None, None


def _latest_cut(records: dict[int, TurnRecord]) -> tuple[int | None, Cut | None]:
    for place, record in reversed(records.items()):
        view = record.get("view")
        if isinstance(view, dict) and "cut" in view and (cut := read(Cut, view["cut"])):
            return place, cut
    return None, None


def _result_ids(entries: Iterable[Entry]) -> set[str]:
    return {entry["call_id"] for entry in entries if entry["role"] == "skill"}
