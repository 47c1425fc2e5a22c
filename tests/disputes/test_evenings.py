"""A search by weekday, and by an evening that runs past midnight.

In the harbour log main-1 starts at 14:00 on Sunday 1 March 2026, and one more each hour up to main-40.
"""

import csv

import pytest

from housebook.audit.log import times
from support.casino import Casino, Clock, played
from support.commands import run, run_json
from support.service import Served, ok


@pytest.fixture(autouse=True)
def on_wednesday(monkeypatch):
    monkeypatch.setattr(times, "now", lambda: "2026-03-04T12:00:00.000Z")


def numbers(db, *facts):
    found = run_json("rounds", "find", "--db", db, "--table", "main", "--player", "p1", *facts)
    return [int(seat["round"].partition("-")[2]) for seat in found]


@pytest.mark.parametrize(
    "facts",
    [
        "--day|2026-03-01|--from|18:00|--to|02:00",
        "--day|sunday|--from|18:00|--to|2:00",
        "--weekday|Sundays|--from|18:00|--to|02:00",
        "--from|2026-03-01 18:00|--to|2026-03-01 02:00",
        "--from|2026-03-01T18:00|--to|02:00",
        "--from|18:00|--to|2026-03-02 02:00",
        "--from|Sunday 18:00|--to|02:00",
        "--from|sun 18:00|--to|sunday 02:00",
        "--from|last sunday, 18:00|--to|monday 02:00",
    ],
)
def test_an_evening_runs_past_midnight_however_it_is_written(harbour, facts):
    assert numbers(harbour, *facts.split("|")) == [*range(5, 13)]


def test_hours_with_no_date_are_looked_for_on_every_day(harbour):
    assert numbers(harbour, "--from", "23:00", "--to", "01:00") == [10, 11, 34, 35]
    assert numbers(harbour, "--from", "03:00", "--weekday", "sun") == [14, 15, 16]
    assert numbers(harbour, "--day", "monday", "--from", "03:00", "--to", "05:00") == [38, 39]
    assert numbers(harbour, "--day", "monday", "--to", "08:00") == [17, 18]


def test_a_weekday_is_the_gaming_days_and_is_shown(harbour, tmp_path):
    assert numbers(harbour, "--weekday", "sunday") == [*range(1, 17)]
    assert numbers(harbour, "--weekday", "sunday", "--from", "2026-03-02 04:00") == [15, 16]
    late = ("rounds", "find", "--db", harbour, "--day", "sunday", "--from", "05:00", "--player", "p1")
    said = run(*late).stdout
    assert "from 2026-03-02 05:00:00 CET until 2026-03-02 06:00:00 CET" in said
    assert "2026-03-02 05:00:00 CET   Sunday" in said
    run(*late, "--csv", tmp_path / "found.csv")
    (row,) = csv.DictReader((tmp_path / "found.csv").read_text("utf-8-sig").splitlines())
    assert row["weekday"] == "sunday"


def test_where_the_day_starts_at_midnight_a_night_belongs_to_the_day_it_began(tmp_path):
    for seed, time in enumerate(("03T01", "03T19", "04T01", "04T19")):
        db = played(tmp_path / "a.db", rounds=1, seed=str(seed), clock=Clock(f"2026-03-{time}:00:00.000Z"))
    for day in ("--weekday", "--day"):
        assert numbers(db, day, "tuesday", "--from", "18:00", "--to", "02:00") == [2, 3]


@pytest.mark.parametrize(
    ("facts", "named"),
    [
        (["--from", "2026-03-01 18:00", "--to", "2026-03-01 09:00"], "reversed"),
        (["--from", "18:00", "--to", "18:00"], "empty"),
        (["--weekday", "someday"], "day of the week"),
        (["--day", "sunday", "--from", "2026-03-01 18:00"], "not both"),
        (["--from", "25:00"], "25:00"),
    ],
)
def test_times_that_cannot_be_meant_are_refused(harbour, facts, named):
    assert named in run("rounds", "find", "--db", harbour, *facts, status=2).stderr


def test_the_api_and_the_console_read_an_evening_as_the_command_does(tmp_path):
    with Casino(tmp_path) as casino, Served(casino.floor) as served:
        casino.approve_rules()
        casino.play(20, every=3600)
        evening = {"weekday": "sunday", "from": "18:00", "to": "02:00"}
        items = ok(served.api("auditor").get("/rounds", params=evening))["items"]
        assert [(it["round"], it["weekday"]) for it in items] == [
            (f"main-{n}", "sunday") for n in range(5, 13)
        ]
        hours, browser = {"from_time": "18:00", "to_time": "02:00"}, served.browser("auditor")
        for days in (
            {"weekday": "sunday"},
            {"from": "2026-03-01"},
            {"from": "2026-03-01", "to": "2026-03-01"},
        ):
            page = browser.get("/rounds", params=hours | days).text
            assert page.count('<a href="/rounds/main-') == 8 and page.count("s gaming day</small>") == 2
