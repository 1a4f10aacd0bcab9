"""What a caller says about when and how a schedule runs, checked."""

from dataclasses import dataclass, replace
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from agent_core.automation.schedules.phrases import hours_in, moment_in, span_in, the_present
from agent_core.automation.schedules.schedule import Missed, Overlap
from agent_core.automation.schedules.timing import Timing, checked_cron, written_span
from agent_core.errors import InvalidInput

GAPS_CHECKED = 64


@dataclass(frozen=True, kw_only=True)
class Wish:
    """What is left out gets its default, or in an update stays. An empty `to` or `active_hours` is unset."""

    name: str | None = None
    cron: str | None = None
    every: str | None = None
    at: str | None = None
    timezone: str | None = None
    active_hours: str | None = None
    to: str | None = None
    missed: Missed | None = None
    overlap: Overlap | None = None
    paused: bool | None = None


def timing_of(wish: Wish, zone: ZoneInfo, now_ms: int, min_secs: int, before: Timing | None = None) -> Timing:
    ways = sum(map(bool, (wish.cron, wish.every, wish.at)))
    if ways > 1 or not (ways or before):
        raise InvalidInput("Say when in just one way: cron, every or at.")
    if wish.cron:
        timing = Timing(zone.key, cron=checked_cron(wish.cron))
    elif wish.every:
        timing = _interval(span_in(wish.every), zone, now_ms, before)
    elif wish.at:
        timing = Timing(zone.key, at_ms=moment_in(wish.at, zone, now_ms))
        if timing.at_ms <= now_ms:
            past = f"{timing.local(timing.at_ms)} has passed. {the_present(zone, now_ms)}"
            raise InvalidInput(past, code="time_has_passed")
    else:
        assert before
        timing = replace(before, zone=zone.key)

    if wish.active_hours and not timing.every_secs:
        raise InvalidInput("Active hours are for an interval. A cron expression has hours of its own.")
    if wish.active_hours is not None:
        timing = replace(timing, active_hours=hours_in(wish.active_hours) if wish.active_hours else None)
    if ways and (timing.every_secs or _shortest_gap(timing, now_ms) or min_secs) < min_secs:
        raise InvalidInput(f"Runs must be at least {written_span(min_secs)} apart.", code="too_frequent")
    return timing


def _interval(secs: int, zone: ZoneInfo, now_ms: int, before: Timing | None) -> Timing:
    if before and before.every_secs == secs:
        return replace(before, zone=zone.key)
    # On a whole second, so that the times that are shown are the times.
    first_ms = round(now_ms, -3) + secs * 1000
    return Timing(
        zone.key, every_secs=secs, at_ms=first_ms, active_hours=before.active_hours if before else None
    )


def _shortest_gap(timing: Timing, now_ms: int) -> float | None:
    instants = islice(timing.after(now_ms), GAPS_CHECKED)
    return min(((later - earlier) / 1000 for earlier, later in pairwise(instants)), default=None)
