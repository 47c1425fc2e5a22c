"""A damaged log gets a report that says so, and never one that is quietly wrong or short."""

import random

import pytest

from housebook.audit.controls import snapshots
from housebook.present.reports import MEDIA_TYPES, render
from housebook.reports import build_all
from support.commands import run
from support.forgery import first, forging, tamper
from support.reports import busy_casino, report, rows

DAY = "2026-03-28"
THAT_DAY = "time >= '2026-03-28T05' AND time < '2026-03-29T04'"
ITS_VOID = f"kind = 'round.voided' AND {THAT_DAY}"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(snapshots, "EVERY", 50)
        return busy_casino(tmp_path_factory.mktemp("busy"), rounds=8)


@pytest.fixture
def log(whole, tmp_path):
    for ending in (".db", ".key"):
        copy = tmp_path / f"casino{ending}"
        copy.touch(0o600)
        copy.write_bytes(whole.with_suffix(ending).read_bytes())
    return tmp_path / "casino.db"


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        (f"DELETE FROM entries WHERE {ITS_VOID}", "entry_missing"),
        (f"DELETE FROM entries WHERE {THAT_DAY}", "entry_missing"),
        (f"UPDATE entries SET entry = replace(entry, 'fell', 'flew') WHERE {ITS_VOID}", "not_signed"),
        (f"UPDATE entries SET entry = x'ff00' WHERE {ITS_VOID}", "not_signed"),
        ("DELETE FROM entries WHERE seq > (SELECT max(seq) - 3 FROM entries)", "root_mismatch"),
        ("INSERT INTO entries (seq, entry) SELECT max(seq) + 1, entry FROM entries", "root_mismatch"),
        ("UPDATE entries SET entry = replace(entry, '06:00', '18:00') WHERE seq = 0", "bad_first_entry"),
        ("DELETE FROM entries WHERE seq = 0", "bad_first_entry"),
        ("UPDATE head SET note = replace(note, 'housebook', 'housebooc')", "bad_signature"),
        ("DELETE FROM head", "head_missing"),
        ("DELETE FROM tree", "not_signed"),
        ("DROP TABLE tree", "file_damaged"),
        ("DROP INDEX entries_by_time", "schema_changed"),
    ],
)
def test_damage_is_named_on_the_report_with_exit_status_1(log, statement, code):
    tamper(log, statement)
    result = report("voids", log, "--day", DAY, status=1)
    assert code in {finding["code"] for finding in result["findings"]}
    assert (result["ok"], result["no_activity"]) == (False, False)
    assert result["warnings"][0].startswith("DAMAGED LOG")
    assert "flew" not in str(result)


@pytest.mark.parametrize(
    "statement",
    [
        f"UPDATE entries SET kind = 'round.decided' WHERE {ITS_VOID}",
        f"UPDATE entries SET subject = 'main-999' WHERE {ITS_VOID}",
        f"UPDATE entries SET time = NULL WHERE {THAT_DAY}",
        f"UPDATE entries SET time = '2020-01-01T00:00:00.000Z' WHERE {THAT_DAY}",
        f"UPDATE entries SET time = '2030-01-01T00:00:00.000Z' WHERE {THAT_DAY}",
        f"UPDATE entries SET time = NULL WHERE seq = (SELECT max(seq) FROM entries WHERE {THAT_DAY})",
        f"UPDATE entries SET time = NULL WHERE seq = (SELECT min(seq) FROM entries WHERE {THAT_DAY})",
        "UPDATE entries SET time = NULL, kind = NULL, subject = NULL",
    ],
)
def test_altered_look_up_columns_hide_nothing_and_are_reported(whole, log, statement):
    tamper(log, statement)
    for honest, made in zip(build_all(whole, day=DAY), build_all(log, day=DAY), strict=True):
        assert made.figures == honest.figures
        assert {finding.code for finding in made.findings} - {"more_damage"} == {"index_mismatch"}


def test_whatever_row_is_touched_the_figures_are_right_or_the_report_says_damaged(whole, log):
    honest, chance = build_all(whole, day=DAY), random.Random(7)
    acts = [
        "DELETE FROM entries",
        *(f"UPDATE entries SET {c} = 'x'" for c in ("entry", "leaf", "kind", "time")),
    ]
    verdicts = set()
    for _ in range(30):
        log.write_bytes(whole.read_bytes())
        tamper(log, f"{chance.choice(acts)} WHERE seq = {chance.randrange(honest[0].source.head.size)}")
        made = build_all(log, day=DAY)
        verdicts.add(made[0].ok)
        assert not made[0].ok or [one.figures for one in made] == [one.figures for one in honest]
        assert all(render(one, "txt") for one in made)
    assert verdicts == {True, False}


def test_a_report_says_which_entries_it_did_not_read(log):
    assert "The rest were not read" in report("voids", log, "--day", DAY)["checked"]
    assert "The rest" not in report("voids", log)["checked"]


def test_what_can_still_be_proved_is_reported(log):
    tamper(log, f"UPDATE entries SET entry = '{{}}' WHERE {ITS_VOID}")
    assert len(rows(report("voids", log, status=1), "voids")) == 2


def test_rounds_whose_rules_are_lost_are_said_once_to_be_left_out(log):
    tamper(log, "UPDATE entries SET entry = '{}' WHERE kind = 'rules.stored' AND entry LIKE '%showdown%'")
    result = report("performance", log, status=1)
    assert [finding["code"] for finding in result["findings"]] == ["not_signed", "unknown_rules"]
    assert {row["table"] for row in rows(result, "tables")} == {"main", "side", "yen"}


def test_a_forged_snapshot_is_passed_over(whole, log):
    tamper(log, "UPDATE snapshots SET state = (SELECT state FROM snapshots ORDER BY size DESC)")
    assert [one.figures for one in build_all(log, day=DAY)] == [
        one.figures for one in build_all(whole, day=DAY)
    ]


def test_a_meter_that_does_not_balance_is_damage_even_when_signed(log):
    with forging(log) as entries:
        first(entries, "round.settled", round="main-3")["result"]["meter"]["after"]["amount"] -= 1
    findings = report("jackpots", log, status=1)["findings"]
    assert [(one["code"], one["round"]) for one in findings] == [
        ("meter_unbalanced", "main-3"),
        ("meter_unbalanced", "main-4"),
    ]


def test_every_report_of_a_file_cut_in_half_is_marked_in_every_format(log, tmp_path):
    log.write_bytes(log.read_bytes()[: log.stat().st_size // 2])
    for made in build_all(log):
        for format in set(MEDIA_TYPES) - {"xlsx"}:
            text = render(made, format).decode()
            assert "DAMAGED LOG" in text
            assert "No Activity" not in text
    assert "damaged" in run("report", "events", "--db", log, "-o", tmp_path / "r.xlsx", status=1).stderr
    assert (tmp_path / "r.xlsx").exists()


def test_a_missing_file_or_one_that_is_no_log_gets_no_report(tmp_path):
    assert "no log" in run("report", "voids", "--db", tmp_path / "x.db", status=2).stderr
    (tmp_path / "x.db").write_text("Not a database at all. " * 20)
    assert "not a Housebook log" in run("report", "voids", "--db", tmp_path / "x.db", status=2).stderr
