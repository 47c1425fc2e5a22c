from datetime import UTC, date, datetime, timedelta

import pytest

from housebook.audit.log.times import Calendar, Period, stamp, stamp_ms
from support.refusals import refused

MALTA = Calendar("Europe/Malta", "06:00")


@pytest.mark.parametrize(
    "typed",
    [
        "2026-03-01 23:05",
        "2026-03-01T23:05:00",
        "2026/3/1 23:05",
        " 2026-03-01t22:05z ",
        "2026-03-01 22:05 UTC",
        "2026-03-01T17:05-05:00",
        "2026-03-01 23:05:00 CET",
    ],
)
def test_spellings_of_a_time_agree(typed):
    assert MALTA.moment(typed) == "2026-03-01T22:05:00.000Z"


def test_a_time_that_comes_twice_is_refused_with_both_readings():
    with refused("ambiguous_time", r"\+02:00 or .*\+01:00"):
        MALTA.moment("2026-10-25 02:30")


def test_the_clocks_own_name_settles_a_time_that_comes_twice():
    assert MALTA.moment("2026-10-25 02:30 CEST") == "2026-10-25T00:30:00.000Z"
    assert MALTA.moment("2026-10-25 02:30 CET") == "2026-10-25T01:30:00.000Z"


@pytest.mark.parametrize(
    "typed", ["2026-03-29 02:30", "01/03/2026", "2026-02-30", "2026-03-01 25:00", "", "2026-03-01 23:05 EST"]
)
def test_a_time_that_does_not_exist_or_could_be_misread_is_refused(typed):
    with refused("bad_time"):
        MALTA.moment(typed)


def test_a_gaming_day_follows_the_clock_change():
    assert MALTA.period(day="2026-03-28") == Period("2026-03-28T05:00:00.000Z", "2026-03-29T04:00:00.000Z")
    assert MALTA.period(day="2026-10-24") == Period("2026-10-24T04:00:00.000Z", "2026-10-25T05:00:00.000Z")
    assert MALTA.gaming_day("2026-03-02T04:59:59.999Z") == date(2026, 3, 1)
    assert MALTA.gaming_day("2026-03-02T05:00:00.000Z") == date(2026, 3, 2)


def test_a_month_is_its_gaming_days():
    assert MALTA.period("2026-02", "2026-02") == MALTA.period("2026-02-01", "2026-02-28")
    assert MALTA.period("2026-12", "2027-01") == MALTA.period("2026-12-01", "2027-01-31")
    with refused("bad_time"):
        MALTA.period("2026-13")


def test_a_reversed_period_is_refused():
    with refused("bad_period"):
        MALTA.period("2026-03-02", "2026-03-01")


def test_the_widest_period_can_be_read_back():
    period = Calendar("Europe/Malta").period("1970-01-01", "8999-12-31 23:59-05:00")
    assert period == ("1970-01-01T00:00:00.000Z", "8999-12-31T23:59:59.999Z") == MALTA.period(*period)
    assert MALTA.period(end="8999-12").end == period.end


def test_a_wrong_zone_gets_a_hint():
    with refused("bad_timezone", "Europe/Malta"):
        Calendar("malta")


@pytest.mark.parametrize("ms", [-1, 0, 7, 59_999, 60_000, 1_772_406_309_120, 1_798_761_599_999])
def test_milliseconds_are_stamped_as_their_moment_is(ms):
    assert stamp_ms(ms) == stamp(datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=ms))
