"""What is stored, hashed and reported depends on no library's version and on no machine's zone files."""

import os
import subprocess
import sys
from hashlib import sha256
from importlib.resources import files

import pytest
import tzdata
from msgspec.structs import replace

from housebook.audit.log.entries import TESTER
from housebook.audit.verification.verify import verify_logs
from housebook.engine.currencies import DECIMALS
from housebook.engine.money import Currency
from housebook.floor import create
from housebook.floor.floor import Floor
from housebook.floor.meter_decimals import MeterDecimals
from housebook.floor.rollover import rollover
from housebook.settings.spellings import currency
from support.casino import Casino, Clock, played
from support.commands import run
from support.compliance import answers, checked
from support.refusals import refused
from support.reports import report
from support.rule_files import rules_of

FORINTS = replace(rules_of("", "caribbean-stud-progressive"), currency=currency("HUF"))
IN_FILLERS = replace(FORINTS, currency=Currency("HUF", 2))  # as release 1.0 read it under Babel 2.18
ONE = {"jackpot": 100}


def in_another_process(code, **env):
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_a_currencys_decimals_are_the_same_whatever_babel_says():
    code = (
        "import babel.numbers as n; n.get_currency_precision = lambda _: 2; n.is_currency = lambda _: False\n"
        "from housebook.settings.spellings import currency\n"
        "print([currency(code).decimals for code in ('huf', 'JPY', 'USD', 'KWD', 'CLF')])"
    )
    assert in_another_process(code) == "[0, 0, 2, 3, 4]"


def test_no_currency_has_moved():
    """A new code is added to this digest. A moved one would change the hash of its rule files."""
    assert sha256(repr(sorted(DECIMALS.items())).encode()).hexdigest()[:16] == "16de0f7f588d8181"


def test_rules_in_other_decimals_cannot_be_proposed_for_a_running_meter(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules("main", IN_FILLERS)
        casino.play(2, side_bets=ONE)
        with refused("meter_decimals", "counts HUF with 2 decimals, and these rules with 0"):
            casino.approve_rules("second", FORINTS)
        elsewhere = rules_of("side_bets: {jackpot: {meter: new}}", "caribbean-stud-progressive")
        casino.approve_rules("second", replace(elsewhere, currency=FORINTS.currency))
        casino.play(1, "second", side_bets=ONE)


def test_of_two_tables_approved_earlier_only_the_one_in_the_meters_decimals_takes_jackpot_bets(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules("second", FORINTS)
        casino.approve_rules("main", IN_FILLERS)
        casino.play(1, "second")
        round_id = casino.start(side_bets=ONE)
        with refused("meter_decimals"):
            casino.start("second", side_bets=ONE)
        casino.finish(round_id)
        casino.reopen()
        with refused("meter_decimals"):
            casino.start("second", side_bets=ONE)
        casino.play(1, side_bets=ONE)


def test_a_meter_keeps_its_decimals_through_a_rollover(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules("main", IN_FILLERS)
        casino.play(1, side_bets=ONE)
    rollover(casino.path, tmp_path / "new.db", sign_in=lambda *_: "admin", recover=None, clock=casino.clock)
    with Floor(tmp_path / "new.db", clock=casino.clock) as floor, refused("meter_decimals"):
        floor.office.propose("manager1", FORINTS, (), ["second"], "Busy")


def test_a_meter_that_was_already_read_in_two_units_verifies_and_fails_compliance(tmp_path, monkeypatch):
    monkeypatch.setattr(MeterDecimals, "require", lambda *_: None)
    played(tmp_path / "t.db", IN_FILLERS, 2, side_bets=ONE)
    found = answers(checked(played(tmp_path / "t.db", FORINTS, 2, table="b", seed="b", side_bets=ONE)))
    assert (found["integrity"].status, found["jackpot"].status) == ("pass", "fail")
    assert "main, in HUF, was counted with 0 and with 2 decimals" in found["jackpot"].details[0]


@pytest.mark.parametrize("name", ["europe/malta", "posix/Europe/Malta", "right/Europe/Malta", "localtime"])
def test_a_new_log_takes_only_the_packages_names(tmp_path, name):
    with refused("bad_timezone", "Europe/Malta" if "/" in name else "not a time zone"):
        create.create_log(tmp_path / "t.db", timezone=name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "used"),
    [("europe/malta", "Europe/Malta"), ("posix/Europe/Malta", "Europe/Malta"), ("localtime", "UTC")],
)
def test_a_log_already_made_with_such_a_name_plays_verifies_and_rolls_over(tmp_path, monkeypatch, name, used):
    with monkeypatch.context() as patch:
        patch.setattr(create, "require_zone_name", str)
        create.create_log(tmp_path / "t.db", timezone=name, clock=Clock())
    path = played(tmp_path / "t.db", rounds=2)
    label = f"{used} (IANA {tzdata.IANA_VERSION}), in place of the log's {name}"
    assert label in run("report", "voids", "--db", path).output
    rollover(path, tmp_path / "new.db", sign_in=lambda *_: TESTER, recover=None, clock=Clock())
    assert [verdict.ok for verdict in verify_logs([path, tmp_path / "new.db"])] == [True, True]


def test_the_machines_zone_files_do_not_move_a_gaming_day(tmp_path):
    (tmp_path / "America").mkdir()
    (tmp_path / "America/Vancouver").write_bytes(files("tzdata").joinpath("zoneinfo/Etc/GMT+8").read_bytes())
    code = (
        "from housebook.audit.log.times import Calendar\n"
        "print(Calendar('America/Vancouver', '06:00').gaming_day('2026-12-20T13:30:00.000Z'))"
    )
    assert in_another_process(code, PYTHONTZPATH=str(tmp_path)) == "2026-12-20"


def test_a_report_names_the_version_of_its_zones(tmp_path):
    assert report("voids", played(tmp_path / "t.db", rounds=1))["period"]["tzdata"] == tzdata.IANA_VERSION
