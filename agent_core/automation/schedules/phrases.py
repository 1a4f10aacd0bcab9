"""Spans and moments as people and models write them."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from agent_core.automation.clocks import instant_of, on_the_wall
from agent_core.automation.schedules.timing import UNITS
from agent_core.errors import InvalidInput
from agent_core.text import shorten

MAX_PHRASE_CHARS = 100
MAX_SPAN_SECS = 3660 * UNITS["d"]
YEARS = range(1900, 3000)
WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
NUMBERS = {"a": "1", "an": "1"} | {word: str(number) for number, word in enumerate(WORDS, 1)}
AMOUNT = re.compile(
    r"(\d+(?:\.\d+)?)? ?(w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:inutes?|ins?)?|s(?:econds?|ecs?)?)"
    r"(?![a-z]),? ?(?:and )?",
    re.ASCII,
)
CLOCK = re.compile(r"(\d\d?)(?::(\d\d)(?::(\d\d))?)? ?([ap]m)?", re.ASCII)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY_AND_CLOCK = re.compile(r"(?:on )?(?:(?!at )([a-z]+|\d{4}-\d\d-\d\d) )?(?:at )?(.*)")
WAYS = (
    'Write cron such as "0 9 * * MON-FRI", an interval such as "every 2h", or one time such as "in 2 hours", '
    '"17:30", "tomorrow 09:00", "friday 9am" or "2031-05-04 09:00".'
)


def span_in(typed: str) -> int:
    """In seconds. A day is 24 hours."""
    if secs := _span(_tidy(typed).removeprefix("every ")):
        return secs
    raise InvalidInput(
        f'"{shorten(typed, 64)}" is no interval such as "30m", "2 hours" or "1h30m", of up to ten years. '
        'For a time of day write cron, such as "0 9 * * *".'
    )


def moment_in(typed: str, zone: ZoneInfo, now_ms: int) -> int:
    """A time of day or a weekday is its next. The moment may lie in the past."""
    phrase = _tidy(typed)
    # A span alone might be meant to repeat.
    span = phrase.removeprefix("in ").removeprefix("+").removesuffix(" from now")
    if span != phrase and (secs := _span(span)):
        return now_ms + secs * 1000
    with suppress(ValueError):
        # A date alone would mean midnight, which nobody does.
        if ":" in phrase and "-" in phrase[:5]:
            with suppress(InvalidInput):
                return iso_instant(phrase, zone)
        return _on_the_calendar(phrase, zone, now_ms)
    raise InvalidInput(f'"{shorten(typed, 64)}" is no time. {WAYS} {the_present(zone, now_ms)}')


def iso_instant(typed: str, zone: ZoneInfo) -> int:
    """Without an offset it is a time in `zone`."""
    with suppress(ValueError):
        if (moment := datetime.fromisoformat(typed.strip().upper())).year in YEARS:
            if moment.tzinfo:
                return int(moment.timestamp() * 1000)
            return instant_of(moment.date(), moment.time(), zone)
    raise InvalidInput(f'"{shorten(typed, 64)}" is no ISO 8601 time such as 2031-05-04T09:00:00+02:00.')


def hours_in(typed: str) -> str:
    with suppress(ValueError):
        opens, closes = (_clock(end.strip().replace("24:00", "00:00")) for end in _tidy(typed).split("-"))
        if f"{opens:%H:%M}" != f"{closes:%H:%M}":
            return f"{opens:%H:%M}-{closes:%H:%M}"
    raise InvalidInput('Write active hours as two different times of day, such as "08:00-22:00".')


def the_present(zone: ZoneInfo, now_ms: int) -> str:
    now = on_the_wall(now_ms, zone)
    return f"It is now {WEEKDAYS[now.weekday()].title()} {now.isoformat()} in {zone.key}."


def _tidy(typed: str) -> str:
    return " ".join(typed.lower().split()) if len(typed) <= MAX_PHRASE_CHARS else ""


def _span(phrase: str) -> int | None:
    phrase = " ".join(NUMBERS.get(word, word) for word in phrase.split())
    secs, place = 0.0, 0
    while place < len(phrase):
        # Only a whole word may go without a number, as in "every hour".
        if not (amount := AMOUNT.match(phrase, place)) or not (amount[1] or len(amount[2]) > 2):
            return None
        secs += float(amount[1] or 1) * UNITS[amount[2][0]]
        place = amount.end()
    return round(secs) if secs <= MAX_SPAN_SECS else None


def _on_the_calendar(phrase: str, zone: ZoneInfo, now_ms: int) -> int:
    parts = DAY_AND_CLOCK.fullmatch(phrase)
    assert parts
    day, clock, today = parts[1], _clock(parts[2]), on_the_wall(now_ms, zone).date()
    if day in ("today", "tomorrow"):
        return instant_of(today + timedelta(day == "tomorrow"), clock, zone)
    if day and day[0].isdigit():
        if (named := date.fromisoformat(day)).year not in YEARS:
            raise ValueError(day)
        return instant_of(named, clock, zone)
    for coming in (today + timedelta(days) for days in range(8)):
        weekday = WEEKDAYS[coming.weekday()]
        if day in (None, weekday, weekday[:3]) and (instant := instant_of(coming, clock, zone)) > now_ms:
            return instant
    raise ValueError(day)


def _clock(text: str) -> time:
    """A bare number is refused, since it might be either half of the day."""
    if text == "noon":
        return time(12)
    if not (parts := CLOCK.fullmatch(text)) or not (parts[2] or parts[4]):
        raise ValueError(text)
    hour, minute, second = (int(part or 0) for part in parts.groups()[:3])
    if parts[4]:
        if not 1 <= hour <= 12:
            raise ValueError(text)
        hour = hour % 12 + 12 * (parts[4] == "pm")
    return time(hour, minute, second)
