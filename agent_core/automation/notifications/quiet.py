"""When a person wants no notifications. Times are milliseconds since the epoch."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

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
        today = local(at, self.zone).date()
        for day in (today + timedelta(days) for days in (-1, 0, 1)):
            for window in self.windows:
                starts = moments(day, window.start, self.zone)
                yield min(starts), max(moments(day, window.start + window.minutes, self.zone))


def local(at: int, zone: ZoneInfo) -> datetime:
    return datetime.fromtimestamp(at / 1000, zone)


def next_time(minute: int, now: int, zone: ZoneInfo) -> int:
    today = local(now, zone).date()
    return min(at for days in range(3) for at in moments(today + timedelta(days), minute, zone) if at > now)


def moments(day: date, minute: int, zone: ZoneInfo) -> set[int]:
    """When the clock shows that time, which may be twice. If it skips the time, when it jumps."""
    wall = datetime.combine(day, time()) + timedelta(minutes=minute)
    first, second = (int(wall.replace(tzinfo=zone, fold=fold).timestamp()) * 1000 for fold in (0, 1))
    if first <= second:
        return {first, second}
    around = range(second, first + 1, 60_000)
    return {around[bisect_left(around, wall, key=lambda at: local(at, zone).replace(tzinfo=None))]}
