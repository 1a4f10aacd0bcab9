"""The calendar, at dates that a running replica cannot be taken to."""

import json
from datetime import datetime

import pytest

from agent_core.automation.schedules.wishes import Wish, timing_of
from agent_core.automation.zones import zone_named
from agent_core.errors import InvalidInput
from tests.support.deployment import Deployment

# In 2031 Berlin's clocks go from 02:00 to 03:00 on 30 March, and from 03:00 to 02:00 on 26 October.
SPRING, AUTUMN = "2031-03-30T01:10:00+01:00", "2031-10-26T01:10:00+02:00"
SECOND_PASS = "2031-10-26T02:10:00+01:00"


def runs(when, now, count=3, zone="Europe/Berlin", **wish):
    """As a timer finds them: each from the one before."""
    ms = round(datetime.fromisoformat(now).timestamp() * 1000)
    timing, found = timing_of(Wish(when=when, **wish), zone_named(zone), ms, 60), []
    assert (preview := timing.preview(ms, count))
    while len(found) < count and (ms := timing.next_after(ms)):
        # The timer looks again as it wakes.
        assert timing.next_after(ms - 1) == ms
        found.append(timing.local(ms))
    assert found == preview
    return [time[5:16] + time[19:] for time in found]


@pytest.mark.parametrize(
    ("when", "now", "expected"),
    [
        ("30 2 * * *", SPRING, ["03-30T03:00+02:00", "03-31T02:30+02:00"]),
        ("0,30 2,3 * * *", SPRING, ["03-30T03:00+02:00", "03-30T03:30+02:00", "03-31T02:00+02:00"]),
        (" 30          2\t* * * ", AUTUMN, ["10-26T02:30+02:00", "10-27T02:30+01:00"]),
        ("30 2 * * *", SECOND_PASS, ["10-27T02:30+01:00"]),
        ("02:30", SPRING, ["03-30T03:00+02:00"]),
        ("2031-10-26 02:30", SPRING, ["10-26T02:30+02:00"]),
        ("02:30", SECOND_PASS, ["10-27T02:30+01:00"]),
    ],
)
def test_a_time_that_the_clocks_skip_or_repeat_runs_once(when, now, expected):
    assert runs(when, now, len(expected)) == expected


@pytest.mark.parametrize(
    ("when", "now", "expected"),
    [
        ("in two hours", SPRING, ["03-30T04:10+02:00"]),
        ("in 2 hours", AUTUMN, ["10-26T02:10+01:00"]),
        ("every 1h", SPRING, ["03-30T03:10+02:00", "03-30T04:10+02:00"]),
        ("every hour", AUTUMN, ["10-26T02:10+02:00", "10-26T02:10+01:00", "10-26T03:10+01:00"]),
        ("30 * * * *", SPRING, ["03-30T01:30+01:00", "03-30T03:30+02:00"]),
        ("@hourly", AUTUMN, ["10-26T02:00+02:00", "10-26T02:00+01:00", "10-26T03:00+01:00"]),
    ],
)
def test_an_hour_is_an_hour_across_a_clock_change(when, now, expected):
    assert runs(when, now, len(expected)) == expected


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("+90m", "05-07T13:30+02:00"),
        ("in 1 hour and 5 minutes", "05-07T13:05+02:00"),
        ("In an hour", "05-07T13:00+02:00"),
        ("in 1.5h", "05-07T13:30+02:00"),
        ("17:30", "05-07T17:30+02:00"),
        ("tomorrow noon", "05-08T12:00+02:00"),
        ("at 9am", "05-08T09:00+02:00"),
        ("tomorrow at 12:15 AM", "05-08T00:15+02:00"),
        ("Wednesday 09:00", "05-14T09:00+02:00"),
        ("on fri 5pm", "05-09T17:00+02:00"),
        ("2031-12-24 6pm", "12-24T18:00+01:00"),
        ("2031-12-24 6 pm", "12-24T18:00+01:00"),
        ("2031-12-24 9:05", "12-24T09:05+01:00"),
        ("2031-12-24T18:00:00Z", "12-24T19:00+01:00"),
    ],
)
def test_one_time_is_read_as_people_write_it(when, expected):
    assert runs(when, "2031-05-07T12:00:00+02:00") == [expected]


@pytest.mark.parametrize(
    ("when", "cause"),
    [
        ("today 09:00", r"has passed\. It is now Wednesday 2031-05-07T12:00:00\+02:00 in Europe/Berlin"),
        ("9", "is no time"),
        ("30m", "is no time"),
        ("2031-12-24", "is no time"),
        ("9999-12-31T23:59:59-23:00", "is no time"),
        ("someday 09:00", "is no time"),
        ("in 2 months", "is no time"),
        ("in 99999999999 days", "is no time"),
        ("every day at 9", "For a time of day write cron"),
        ("every 0s", "is no interval"),
        ("every 59s", "at least 1m apart"),
        ("* * * * * *", "five fields"),
        ("61 * * * *", "Bad minute"),
        ("0 0 31 2 *", "Bad day-of-month"),
        ("* 2 25-31 3 */7", "never show"),
        ("*/0 * * * *", "Bad minute"),
    ],
)
def test_what_names_no_time_is_refused_with_the_cause(when, cause):
    with pytest.raises(InvalidInput, match=cause):
        runs(when, "2031-05-07T12:00:00+02:00")


@pytest.mark.parametrize(
    ("hours", "expected"),
    [
        ("08:00-18:00", ["05-07T17:00+02:00", "05-08T08:00+02:00", "05-08T13:00+02:00"]),
        ("10pm-6am", ["05-07T22:00+02:00", "05-08T03:00+02:00", "05-08T22:00+02:00"]),
    ],
)
def test_an_interval_rests_outside_its_active_hours(hours, expected):
    assert runs("every 5h", "2031-05-07T12:00:00+02:00", active_hours=hours) == expected


def test_a_daily_interval_that_was_set_at_night_runs_each_morning():
    found = runs("every 1d", "2031-05-07T23:00:00+02:00", 2, active_hours="08:00-22:00")
    assert found == ["05-09T08:00+02:00", "05-10T08:00+02:00"]


def test_active_hours_that_begin_in_a_repeated_hour_lose_no_day():
    found = runs("every 1h", AUTUMN, active_hours="02:30-10:00")
    assert found == ["10-26T02:30+02:00", "10-26T02:30+01:00", "10-26T03:10+01:00"]


def test_preview_lists_times_with_offsets_and_needs_no_redis(tmp_path):
    site = Deployment(tmp_path)
    before = set(tmp_path.iterdir())
    asked = ("cron", "preview", "30 2 * * *", "--tz", "America/New_York", "--after", "2031-03-08T07:30:00Z")
    assert site.cli(*asked, "--count", "2") == ["2031-03-09T03:00:00-04:00", "2031-03-10T02:30:00-04:00"]
    assert site.cli("cron", "preview", "every 2h", *asked[3:], "--count", "1") == [
        "2031-03-08T04:30:00-05:00"
    ]
    assert set(tmp_path.iterdir()) == before

    refused = site.run("cron", "preview", "0 9 * * *", "--tz", "Berlin", "--json")
    assert refused.returncode == 1
    assert "Europe/Berlin" in json.loads(refused.stdout)["error"]
