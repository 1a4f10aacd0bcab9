"""Quiet hours on days that no test can wait for, and in the words that people use."""

from datetime import datetime, time

import pytest

from agent_core.automation.clocks import next_showing, on_the_wall
from agent_core.automation.notifications.phrases import end_in, secs_in, tidied, windows_in
from agent_core.automation.notifications.quiet import QuietHours
from agent_core.automation.zones import zone_meant, zone_named
from agent_core.errors import InvalidInput


def ms(moment):
    return round(datetime.fromisoformat(moment).timestamp() * 1000)


@pytest.mark.parametrize(
    ("zone", "windows", "now", "end"),
    [
        ("Berlin", "22-7", "2024-01-10T21:59+01:00", None),
        ("Berlin", "22-7", "2024-01-10T22:00+01:00", "2024-01-11T07:00+01:00"),
        ("Berlin", "22-7", "2024-01-11T06:59+01:00", "2024-01-11T07:00+01:00"),
        ("Berlin", "22-7", "2024-01-11T07:00+01:00", None),
        ("Berlin", "22-7, 6-9, 9-10", "2024-01-10T23:00+01:00", "2024-01-11T10:00+01:00"),
        ("Kathmandu", "22-7", "2024-01-10T17:00Z", "2024-01-11T07:00+05:45"),
        # The clocks go forward at 02:00, and back at 03:00.
        ("Berlin", "22-7", "2024-03-30T23:00+01:00", "2024-03-31T07:00+02:00"),
        ("Berlin", "22-7", "2024-10-26T23:00+02:00", "2024-10-27T07:00+01:00"),
        ("Berlin", "22-2:30", "2024-03-30T23:00+01:00", "2024-03-31T03:00+02:00"),
        ("Berlin", "2:30-7", "2024-03-31T03:00+02:00", "2024-03-31T07:00+02:00"),
        ("Berlin", "2:10-2:50", "2024-03-31T03:00+02:00", None),
        ("Berlin", "22-2:30", "2024-10-27T02:45+02:00", "2024-10-27T02:30+01:00"),
        ("Berlin", "2:30-7", "2024-10-27T02:10+01:00", "2024-10-27T07:00+01:00"),
        ("Berlin", "3-2", "2024-03-30T12:00+01:00", "2024-04-01T02:00+02:00"),
        # Here midnight itself is skipped.
        ("Havana", "20-24", "2024-03-09T23:00-05:00", "2024-03-10T01:00-04:00"),
    ],
)
def test_a_window_follows_the_wall_clock_across_midnight_and_clock_changes(zone, windows, now, end):
    assert QuietHours(zone_meant(zone), windows_in(windows)).end(ms(now)) == (end and ms(end))


def test_a_spell_that_ends_in_a_window_lasts_as_long_as_the_window():
    quiet = QuietHours(zone_named("UTC"), windows_in("22-7"), spell_until=ms("2024-01-10T23:00Z"))
    assert quiet.end(ms("2024-01-08T12:00Z")) == ms("2024-01-11T07:00Z")


def test_until_a_time_is_the_next_that_the_clock_shows():
    zone, minute = zone_named("America/New_York"), end_in("until 7am")
    clock = time(*divmod(minute, 60))
    assert next_showing(clock, ms("2024-03-09T07:00-05:00"), zone) == ms("2024-03-10T07:00-04:00")
    assert on_the_wall(next_showing(clock, ms("2024-03-09T06:59-05:00"), zone), zone).day == 9


def test_windows_are_read_as_people_type_them():
    nights = ["22:00-07:00", "22-7", "22:00 07:00", "10pm-7am", "10 PM to 7 A.M.", "2200-0700", "22h-7h"]
    nights += ["22.00 \u2013 7.00", "from 10pm until 7", "between 22 and 7", "10-7am", "10pm-7am every night"]
    meanings = dict.fromkeys(nights, "22:00-07:00") | {
        "9-5pm": "09:00-17:00",
        "9-11pm": "21:00-23:00",
        "1pm-3": "13:00-15:00",
        "12am-12pm": "00:00-12:00",
        "11-midnight": "23:00-00:00",
        "22h30-630": "22:30-06:30",
        "9-8": "09:00-08:00",
        "22-7 and noon-1:30": "12:00-13:30 22:00-07:00",
        "22:00-24:00, 13-14": "13:00-14:00 22:00-00:00",
    }
    assert {typed: " ".join(map(str, windows_in(tidied(typed)))) for typed in meanings} == meanings


def test_lengths_of_time_are_read_as_people_type_them():
    minutes = {"2h": 120, "for 2 hours": 120, "90m": 90, "1h30": 90, "1 hour and 30 mins": 90, "1,5h": 90}
    minutes |= {"an hour": 60, "half an hour": 30, "for the next two days": 2880, "1w": 10_080}
    assert {typed: secs_in(tidied(typed)) / 60 for typed in minutes} == minutes


@pytest.mark.parametrize(
    "typed", ["2", "22:00", "2 months", "-2h", "22-7 on weekdays", "soon", "22-", "1e9h"]
)
def test_nothing_is_guessed_from_other_words(typed):
    assert (secs_in(typed), end_in(typed), windows_in(typed)) == (None, None, None)


@pytest.mark.parametrize(
    "typed", ["25-7", "22:60-7", "13pm-7", "7-7", "0-24", "22-7, 7-22", "0h", "999 days"]
)
def test_what_cannot_be_kept_is_refused(typed):
    with pytest.raises(InvalidInput):
        secs_in(typed) or windows_in(typed)
