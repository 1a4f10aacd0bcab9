"""Between the clock on a zone's wall and instants, which are milliseconds since the epoch."""

from bisect import bisect_left
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo


def on_the_wall(ms: int, zone: ZoneInfo) -> datetime:
    return datetime.fromtimestamp(ms // 1000, zone)


def instants_of(wall: datetime, zone: ZoneInfo) -> set[int]:
    """When the clock shows that time, which may be twice. If it skips the time, when it jumps."""
    first, second = (int(wall.replace(tzinfo=zone, fold=fold).timestamp()) * 1000 for fold in (0, 1))
    if first <= second:
        return {first, second}
    around = range(second, first + 1, 1000)
    return {around[bisect_left(around, wall, key=lambda ms: on_the_wall(ms, zone).replace(tzinfo=None))]}


def instant_of(day: date, clock: time, zone: ZoneInfo) -> int:
    return min(instants_of(datetime.combine(day, clock), zone))


def next_showing(clock: time, after_ms: int, zone: ZoneInfo) -> int:
    today = on_the_wall(after_ms, zone).date()
    walls = (datetime.combine(today + timedelta(days), clock) for days in range(3))
    return min(ms for wall in walls for ms in instants_of(wall, zone) if ms > after_ms)
