"""The checked view of a transcript that a model is given."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import orjson
from pydantic import Field

from agent_core.config.section import Section
from agent_core.lanes.jobs import Append, Status
from agent_core.lanes.settings import DAY_SECS
from agent_core.sessions.transcript import Entry, SkillResult, TurnRecord, said
from agent_core.text import to_json

MAX_WINDOW_CHARS = 400_000
INTERRUPTED = "This call was interrupted, and its outcome is unknown."
NO_ANSWER = "(The turn ended here without an answer.)"


class SessionSettings(Section):
    max_history_turns: int = Field(100, ge=2)
    retention_days: int = Field(90, ge=0, le=3650)


@dataclass(frozen=True)
class _Turn:
    chars: int
    entries: list[Entry]


class History:
    """The window of records before the turn `current`.

    It shrinks by half at a time and not by a turn, so the prompt's prefix seldom changes.
    """

    def __init__(self, stored: Sequence[str], current: str, settings: SessionSettings) -> None:
        self._settings = settings
        self._turns: deque[_Turn] = deque()
        # A retried turn has several records, and only its last one counts.
        superseded = {current}
        for text in reversed(stored):
            record: TurnRecord = orjson.loads(text)
            self._turns.appendleft(_Turn(len(text), [] if record["turn"] in superseded else _view(record)))
            superseded.add(record["turn"])

    def entries(self) -> list[Entry]:
        return [entry for turn in self._turns for entry in turn.entries]

    def forget_older_half(self) -> bool:
        """False if there is nothing left to forget."""
        shown, chars = self._size()
        self._shrink(shown // 2, chars, keep=0)
        return shown > 0

    def append(self, record: TurnRecord) -> Append:
        text = to_json(record)
        self._turns.append(_Turn(len(text), _view(record)))
        shown, chars = self._size()
        if shown > self._settings.max_history_turns or chars > MAX_WINDOW_CHARS:
            self._shrink(self._settings.max_history_turns // 2, MAX_WINDOW_CHARS // 2, keep=1)
        messages = 2 if record["status"] == Status.DONE else 0
        return Append(text, len(self._turns), messages, self._settings.retention_days * DAY_SECS)

    def _size(self) -> tuple[int, int]:
        return sum(bool(turn.entries) for turn in self._turns), sum(turn.chars for turn in self._turns)

    def _shrink(self, most_shown: int, most_chars: int, keep: int) -> None:
        shown, chars = self._size()
        while len(self._turns) > keep and (shown > most_shown or chars > most_chars):
            oldest = self._turns.popleft()
            shown, chars = shown - bool(oldest.entries), chars - oldest.chars


def _view(record: TurnRecord) -> list[Entry]:
    entries = record["entries"]
    if record["status"] == Status.DONE:
        return entries
    # The message itself may be what the model refused, and would then fail every later turn.
    if record["status"] == Status.FAILED and len(entries) == 1:
        return []
    # Some chat templates refuse a user's message that does not follow an answer.
    return [*_paired(entries), said(NO_ANSWER)]


def _paired(entries: Sequence[Entry]) -> list[Entry]:
    """Each call followed by a result, which every provider demands."""
    results = {entry["call_id"]: entry for entry in entries if entry["role"] == "skill"}
    view: list[Entry] = []
    for entry in entries:
        if entry["role"] != "skill":
            view.append(entry)
        if entry["role"] == "assistant":
            view.extend(results.get(call["id"]) or _interrupted(call["id"]) for call in entry["calls"])
    return view


def _interrupted(call_id: str) -> SkillResult:
    return {"role": "skill", "call_id": call_id, "text": INTERRUPTED, "failed": True}
