"""Which keys a backup has read, and when. It spills to a temporary file, so memory stays flat."""

import sqlite3
from collections.abc import Iterable


class Ledger:
    def __init__(self) -> None:
        self._table = sqlite3.connect("")
        self._table.execute("PRAGMA journal_mode = OFF")
        self._table.execute("PRAGMA cache_size = -16000")
        self._table.execute("CREATE TABLE read (key TEXT PRIMARY KEY, at INTEGER) WITHOUT ROWID")

    def note(self, key: str, at_ms: int) -> None:
        self._table.execute("INSERT OR IGNORE INTO read VALUES (?, ?)", (key, at_ms))

    def read_at(self, key: str) -> int | None:
        row = self._table.execute("SELECT at FROM read WHERE key = ?", (key,)).fetchone()
        return int(row[0]) if row else None

    def unread(self, keys: Iterable[str]) -> list[str]:
        return [key for key in dict.fromkeys(keys) if self.read_at(key) is None]

    def close(self) -> None:
        self._table.close()
