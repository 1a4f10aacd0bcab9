"""When a person wants no notifications. Times are milliseconds since the epoch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from agent_core.automation.clocks import instants_of, on_the_wall

DAY_MINUTES = 24 * 60
FOR_GOOD = 2**52


class Window(NamedTuple):
    """Minutes after local midnight. An `end` before the `start` is on the next day."""

    start: int
    end: int

    def __str__(self) -> str:
        return "-".join(f"{minute // 60:02}:{minute % 60:02}" for minute in self)

    @property
    def minutes(self) -> int:
        return (self.end - self.start) % DAY_MINUTES


@dataclass(frozen=True)
class QuietHours:
    """The `windows` come back each day, and leave some of it free. `spell_until` is for once."""

    zone: ZoneInfo
    windows: Sequence[Window] = ()
    spell_until: int = 0

    def end(self, now: int) -> int | None:
        """The first moment at which it is not quiet, or None if that is `now`."""
        at = max(now, self.spell_until)
        while at < FOR_GOOD and (ends := [end for start, end in self._spans_around(at) if start <= at < end]):
            at = max(ends)
        return at if at > now else None

    def _spans_around(self, at: int) -> Iterator[tuple[int, int]]:
        """Where the clock shows a time twice, a window takes in both."""
        midnight = datetime.combine(on_the_wall(at, self.zone), time())
        for days in (-1, 0, 1):
            for window in self.windows:
                start = midnight + timedelta(days, minutes=window.start)
                end = start + timedelta(minutes=window.minutes)
                yield min(instants_of(start, self.zone)), max(instants_of(end, self.zone))
