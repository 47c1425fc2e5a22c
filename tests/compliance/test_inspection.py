"""What an inspector would find in the reports, the check has said first, and the pack can be worked again."""

import shlex
from zipfile import ZipFile

import pytest

from housebook.analysis.announcing import slow_work_announced
from housebook.floor.live_rollover import roll_over_live
from housebook.games import returns
from housebook.games.banked.maths.edge import BankedMaths
from housebook.present.compliance.checks import facts
from housebook.present.compliance.reply import compliance_json
from support.by_hand import by_hand, pay, record, seat
from support.casino import Casino, as_rules
from support.commands import one_json, run
from support.compliance import answer, answers, checked, told

DAY, NEXT_DAY = "2026-03-01", "2026-03-02"


@pytest.fixture
def casino(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules("main")
        casino.approve_rules("pit", by_hand())
        yield casino


def test_a_mispayment_is_a_warning_until_it_is_settled_and_is_counted_as_in_the_report(casino):
    for paid in ("50", "40", "55"):
        record(casino, seat(paid=paid), table="pit")
    record(casino, table="pit")
    found = answer(casino.path, "mispayments")
    assert found.status == "warn" and "2 of 3 hands" in found.evidence
    assert "pit-2, seat 1: owed 10.00 USD" in told(found) and "pit-3, seat 1: overpaid by 5.00" in told(found)
    assert "did not say what it paid for 1 hand" in found.evidence
    for round, amount in (("pit-2", "10"), ("pit-3", "-5")):
        made = casino.floor.office.adjust("auditor", round, 1, amount, "Put right")
        casino.floor.office.approve("manager1", made.proposal.change)
    found = answer(casino.path, "mispayments")
    assert found.status == "pass" and "2 of 3 hands" in found.evidence


def test_payments_that_were_never_given_do_not_pass_and_a_late_one_warns_on_its_own_day(casino):
    record(casino, table="pit")
    casino.clock.advance(86_400)
    pay(casino, "pit-1", "40")
    first, second = (answer(casino.path, "mispayments", day=day) for day in (DAY, NEXT_DAY))
    assert (first.status, first.measured) == ("warn", False)
    assert (second.status, second.measured) == ("warn", True) and "pit-1" in told(second)
    assert "mispayments" not in answers(checked(casino.path, day="2026-03-03"))


def test_a_complaint_is_a_warning_while_it_is_overdue_and_in_the_period_of_its_late_answer(casino):
    casino.play(1)
    assert "overdue_complaints" not in answers(checked(casino.path))
    casino.floor.complaints.open("auditor", "main-1", 1, "payout", "2026-03-02 12:00")
    casino.clock.advance(2 * 86_400)
    casino.floor.complaints.decide("auditor", "K1", "rejected", "Paid rightly")
    days = [answer(casino.path, "overdue_complaints", day=f"2026-03-0{day}") for day in (1, 2, 3)]
    assert [it.status for it in days] == ["pass", "warn", "warn"]
    assert "is not closed" in told(days[1]) and "was closed late" in told(days[2])


def test_a_day_that_is_in_the_earlier_log_is_incomplete_and_never_without_activity(casino):
    casino.play(2)
    casino.clock.advance(86_400)
    roll_over_live(casino.floor, "admin")
    result = checked(casino.floor.journal.path, day=DAY)
    shown = dict(facts(compliance_json(result)))
    assert "INCOMPLETE" in shown and shown["Rounds"] == "0"
    assert "`chain`" in answers(result)["integrity"].next_step


def test_a_period_that_has_not_ended_says_so(casino):
    def period(day):
        return dict(facts(compliance_json(checked(casino.path, day=day))))["Period"]

    assert "had not ended" in period("2026-03-10") and "had not ended" not in period(DAY)


@pytest.mark.slow
def test_the_command_in_a_pack_verifies_every_log_and_its_rules_can_be_loaded(casino, tmp_path, monkeypatch):
    casino.play(2)
    casino.clock.advance(86_400)
    roll_over_live(casino.floor, "admin")
    newest = casino.floor.journal.path
    said = run("comply", "--db", newest, "--chain", "--profile", "malta", "--pack", tmp_path / "p.zip").stdout
    assert "Both logs are" in said and "live log on 2026-03-01" in said
    assert "Statistics of the shuffle (not judged)" in said
    ZipFile(tmp_path / "p.zip").extractall(pack := tmp_path / "pack")
    monkeypatch.chdir(pack)
    readme = (pack / "README.txt").read_text()
    command = shlex.split(readme.splitlines()[-1].replace("LOG", str(newest)))
    assert "2 of 2 logs verified" in run(*command[1:]).stdout
    hashes = [one_json("rules", "show", it)["hash"][:12] for it in sorted(pack.glob("rule-files/*.yaml"))]
    assert hashes and hashes == [it.stem[-12:] for it in sorted(pack.glob("rules/*.json"))]
    assert [it.name for it in pack.rglob("*.html") if "`" in it.read_text()] == []


def test_a_slow_analysis_is_announced_once_and_a_cached_one_is_not(monkeypatch):
    def edge(self, rules, ante, strategy, seed, quick, progress):
        for step in steps:
            progress(step, 2)

    monkeypatch.setattr(BankedMaths, "edge", edge)
    rules, heard = as_rules("casino-holdem"), []
    with slow_work_announced(heard.append):
        steps = []
        returns.house_edge(rules, rules.ante.min)
        assert heard == []
        steps = [0, 1]
        for ante in (rules.ante.min, rules.ante.max):
            returns.house_edge(rules, ante)
    assert heard == ["casino-holdem"]
