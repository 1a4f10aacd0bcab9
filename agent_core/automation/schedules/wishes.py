"""What a caller says about when and how a schedule runs, checked."""

import re
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from agent_core.automation.schedules.phrases import WAYS, hours_in, moment_in, span_in, the_present
from agent_core.automation.schedules.schedule import Missed, Overlap
from agent_core.automation.schedules.timing import Timing, checked_cron, written_span
from agent_core.errors import InvalidInput

GAPS_CHECKED = 64
LIKE_CRON = re.compile(r"[@*]|(?!\d{4}-)[\d*,/-]{1,200} [\d*,/-]{1,200}( |$)")


@dataclass(frozen=True, kw_only=True)
class Wish:
    """What is left out gets its default, or in an update stays. An empty `to` or `active_hours` is unset.

    `when` is a cron expression, an interval that begins with "every", or one moment.
    """

    name: str | None = None
    when: str | None = None
    timezone: str | None = None
    active_hours: str | None = None
    to: str | None = None
    missed: Missed | None = None
    overlap: Overlap | None = None
    paused: bool | None = None


def timing_of(wish: Wish, zone: ZoneInfo, now_ms: int, min_secs: int, before: Timing | None = None) -> Timing:
    if when := " ".join((wish.when or "").split()):
        timing = _timing_in(when, zone, now_ms, before)
    elif before:
        timing = replace(before, zone=zone.key)
    else:
        raise InvalidInput(f"Say when it is to run. {WAYS}")

    if wish.active_hours and not timing.every_secs:
        raise InvalidInput("Active hours are for an interval. A cron expression has hours of its own.")
    if wish.active_hours is not None:
        timing = replace(timing, active_hours=hours_in(wish.active_hours) if wish.active_hours else None)
    if when and _is_too_frequent(timing, now_ms, min_secs):
        raise InvalidInput(f"Runs must be at least {written_span(min_secs)} apart.", code="too_frequent")
    return timing


def _timing_in(when: str, zone: ZoneInfo, now_ms: int, before: Timing | None) -> Timing:
    if LIKE_CRON.match(when):
        timing = Timing(zone.key, cron=checked_cron(when))
        if timing.next_after(now_ms) is None:
            raise InvalidInput(f"The clocks in {zone.key} never show that time.", code="invalid_cron")
        return timing
    if when.lower().startswith("every"):
        return _interval(span_in(when), zone, now_ms, before)
    timing = Timing(zone.key, at_ms=moment_in(when, zone, now_ms))
    if timing.at_ms <= now_ms:
        past = f"{timing.local(timing.at_ms)} has passed. {the_present(zone, now_ms)}"
        raise InvalidInput(past, code="time_has_passed")
    return timing


def _interval(secs: int, zone: ZoneInfo, now_ms: int, before: Timing | None) -> Timing:
    if before and before.every_secs == secs:
        return replace(before, zone=zone.key)
    # On a whole second, so that the times that are shown are the times.
    first_ms = round(now_ms, -3) + secs * 1000
    return Timing(
        zone.key, every_secs=secs, at_ms=first_ms, active_hours=before.active_hours if before else None
    )


def _is_too_frequent(timing: Timing, now_ms: int, min_secs: int) -> bool:
    if timing.every_secs:
        return timing.every_secs < min_secs
    # Cron has no step below a minute.
    instants = islice(timing.after(now_ms), GAPS_CHECKED if min_secs > 60 else 0)
    return any(later - earlier < min_secs * 1000 for earlier, later in pairwise(instants))
