"""When a schedule runs. An instant is in milliseconds since the epoch, which no clock change moves."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from agent_core.automation.clocks import next_showing, on_the_wall
from agent_core.automation.zones import zone_named
from agent_core.errors import InvalidInput
from agent_core.text import shorten

MAX_CRON_CHARS = 256
# cronsim looks 50 years ahead, and datetime ends with 9999.
LAST_YEAR = 9900
NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
FIELDS = 'Cron has five fields: minute, hour, day, month and weekday, as in "0 9 * * MON-FRI".'
UNITS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}


@dataclass(frozen=True)
class Timing:
    """By `cron`, or `every_secs` counted from `at_ms`, or else once at `at_ms`.

    An interval rests outside its `active_hours`, which are written as 08:00-22:00.
    """

    zone: str
    cron: str | None = None
    every_secs: int | None = None
    at_ms: int = 0
    active_hours: str | None = None

    @property
    def repeats(self) -> bool:
        return bool(self.cron or self.every_secs)

    def after(self, ms: int) -> Iterator[int]:
        """Each instant that is later than `ms`, in order."""
        if self.cron:
            yield from _cron_instants(self.cron, zone_named(self.zone), ms)
        elif self.every_secs:
            step = self.every_secs * 1000
            while True:
                # The step that is already behind may have been put off until the hours begin.
                last = max(self.at_ms, ms - (ms - self.at_ms) % step)
                ms = due if (due := self._when_active(last)) > ms else self._when_active(last + step)
                yield ms
        elif self.at_ms > ms:
            yield self.at_ms

    def next_after(self, ms: int) -> int | None:
        return next(self.after(ms), None)

    def preview(self, after_ms: int, count: int) -> list[str]:
        return list(map(self.local, islice(self.after(after_ms), count)))

    def local(self, ms: int) -> str:
        return on_the_wall(ms, zone_named(self.zone)).isoformat(timespec="seconds")

    def __str__(self) -> str:
        if self.every_secs:
            return f"every {written_span(self.every_secs)}"
        return self.cron or self.local(self.at_ms)

    def in_words(self) -> str:
        from cronsim import CronSim

        at = on_the_wall(self.at_ms, zone_named(self.zone))
        if self.cron:
            return CronSim(self.cron, at).explain()
        return str(self).capitalize() if self.every_secs else f"Once, on {at.day} {at:%B %Y at %H:%M}"

    def _when_active(self, ms: int) -> int:
        if not self.active_hours:
            return ms
        zone, (opens, closes) = zone_named(self.zone), map(time.fromisoformat, self.active_hours.split("-"))
        wall = on_the_wall(ms, zone)
        has_opened, has_closed = wall.time() >= opens, wall.time() >= closes
        if (has_opened and not has_closed) if opens < closes else (has_opened or not has_closed):
            return ms
        return next_showing(opens, ms, zone)


def written_span(secs: int) -> str:
    parts = []
    for unit, size in UNITS.items():
        count, secs = divmod(secs, size)
        parts += [f"{count}{unit}"] if count else []
    return "".join(parts)


def checked_cron(typed: str) -> str:
    from cronsim import CronSim, CronSimError

    cron = NICKNAMES.get(typed.strip().lower()) or " ".join(typed.split())
    if len(cron) > MAX_CRON_CHARS or cron.count(" ") != 4 or not cron.isascii():
        raise InvalidInput(FIELDS, code="invalid_cron")
    try:
        next(CronSim(cron, datetime(2000, 1, 1)))
    except CronSimError as error:
        raise InvalidInput(f'{error} in "{shorten(cron, 64)}". {FIELDS}', code="invalid_cron") from None
    except StopIteration:
        raise InvalidInput(f'No date matches "{shorten(cron, 64)}".', code="invalid_cron") from None
    return cron


def _cron_instants(cron: str, zone: ZoneInfo, ms: int) -> Iterator[int]:
    from cronsim import CronSim

    for wall in takewhile(lambda wall: wall.year < LAST_YEAR, CronSim(cron, on_the_wall(ms, zone))):
        # Asked from within a repeated hour, cronsim offers that hour's first pass again.
        if (instant := round(wall.timestamp() * 1000)) > ms:
            ms = instant
            yield instant
