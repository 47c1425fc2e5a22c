"""Every round in files/ is paid right, so none may come out as a mispayment or a duplicate."""

from pathlib import Path

import pytest

from housebook.engine.errors import Refusal
from support.commands import one_json, run
from support.sheets import FLUSH, HEADER, NOTHING, ROWS, THREES, TWO_PAIR, as_csv, checked, codes

FILES = Path(__file__).parent / "files"
WON = ["1", "10", TWO_PAIR, THREES, "bet", "50"]
NO_GAME = ["1", "10", FLUSH, NOTHING, "bet", "10"]


def file(name, rules="caribbean-stud", **reading):
    return checked((FILES / name).read_bytes(), rules, **reading)


@pytest.mark.parametrize(
    ("name", "rounds"),
    {
        "merged-date.xlsx": 4,
        "merged-header.xlsx": 1,
        "empty-fill.xlsx": 2,
        "empty-style.xlsx": 2,
        "sheet.ods": 1,
        "compact-date.csv": 2,
        "footer.csv": 1,
        "nul-in-note.csv": 1,
        "crdr.csv": 2,
        "won-lost.csv": 2,
    }.items(),
)
def test_an_export_is_read(name, rounds):
    report = file(name)
    assert (report.ok, report.rounds, report.checked) == (True, rounds, rounds)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("uncalculated.xlsx", "never been calculated"), ("scientific-ids.csv", "has shortened the id")],
)
def test_what_cannot_be_read_is_named_with_its_cause(name, cause):
    result = one_json("reconcile", "--rules", "caribbean-stud", FILES / name, status=2)
    assert [cause in finding["message"] for finding in result["findings"]] == [True, True]
    assert result["overpaid"] == result["underpaid"] == "0.00"


def test_a_web_page_under_a_workbooks_name_is_called_one():
    with pytest.raises(Refusal, match="web page"):
        file("html-table.xls")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("20260314", "20260315"),
        ("20260314 21:05", "202603152105"),
        ("20260314T210500Z", "20260315210500"),
        ("14 March 2026", "2026-03-15"),
        ("Sa., 14. März 2026", "15. Mrz 26"),
        ("14 de marzo de 2026", "15 березня 2026"),
        ("Mar 14", "Mar 15"),
        ("14 avril 2026", "15 avril 2026"),
        ("Day 1", "Day 2"),
    ],
)
@pytest.mark.parametrize("column", ["date", "time"])
def test_a_date_tells_rounds_apart_however_it_is_written(column, first, second):
    report = checked([[*HEADER, column], [*WON, first], [*NO_GAME, second]])
    assert (report.ok, report.rounds) == (True, 2)
    assert codes(checked([[*HEADER, column], [*WON, first], [*NO_GAME, first]])) == [
        ("A3", "duplicate_round")
    ]


UNREAD_DAYS = [
    ("14032026", "15032026"),
    ("260314", "260315"),
    ("3/14", "3/15"),
    ("14.03.", "15.03."),
    ("1773446400", "1773532800"),
    ("14032026 22:05", "15032026 22:05"),
]


@pytest.mark.parametrize(("first", "second"), UNREAD_DAYS)
@pytest.mark.parametrize("column", ["date", "time"])
def test_a_date_that_cannot_be_read_is_a_finding_only_where_it_would_tell_rounds_apart(column, first, second):
    header = [*HEADER, column]
    report = checked([header, [*WON, first], ["2", *NO_GAME[1:], second]])
    assert report.ok and "cannot be read is shown as written: first in row 2" in report.notes[0]
    assert codes(checked([header, [*WON, first], [*NO_GAME, second]])) == [("G3", "bad_time")]
    assert codes(checked([header, [*WON, first], [*NO_GAME, first]])) == [("A3", "duplicate_round")]


@pytest.mark.parametrize(
    ("id", "days", "found"),
    [
        ("1", ("260314", "260315"), ("G3", "bad_time")),
        ("2603040000000000", ("", ""), ("A3", "bad_id")),
    ],
)
def test_a_round_in_doubt_does_not_take_the_dealer_of_another(id, days, found):
    second_seat = [id, "10", "Ah Ad 6h 6c Tc", "", "bet", "10", days[1]]
    rows = [[id, *WON[1:], days[0]], [id, *NO_GAME[1:], days[1]], second_seat]
    assert codes(checked([[*HEADER, "date"], *rows])) == [found]


def test_an_id_that_was_shortened_is_known_without_its_plus_sign():
    rows = [["2.60304E15", *row[1:]] for row in (WON, NO_GAME)]
    assert codes(checked([HEADER, *rows])) == [("A2", "bad_id"), ("A3", "bad_id")]


def test_a_cell_of_any_length_is_read():
    assert checked([[*HEADER, "note"], [*WON, "x" * 200_000]]).ok


@pytest.mark.parametrize("day", ["2026-02-31", "#REF!"])
def test_what_is_no_date_is_said_to_be_so_and_makes_no_duplicate(day):
    report = checked([[*HEADER, "date"], [*WON, day], [*NO_GAME, day]])
    assert (codes(report), report.checked) == ([("G2", "bad_time"), ("G3", "bad_time")], 2)


@pytest.mark.parametrize(
    "time", ["22:05", "22.05", "22h05", "2205", "10 pm", "22:05:09.120+01:00", "0.92", "22:05 Uhr"]
)
def test_a_time_of_day_needs_no_date(time):
    assert checked([[*HEADER, "time"], [*WON, time]]).ok


@pytest.mark.parametrize("days", [("46095", "46096"), ("20260314", "20260315"), ("14 Mar 26", "15 Mar 26")])
@pytest.mark.parametrize("time", ["21:05:00", "21.05", "2105", "Shift 1"])
def test_any_date_goes_with_a_time_in_another_column(days, time):
    report = checked([[*HEADER, "date", "time"], [*WON, days[0], time], [*NO_GAME, days[1], time]])
    assert (report.ok, report.rounds) == (True, 2)


@pytest.mark.parametrize("time", ["2026-03-xx", "14032026 22:05", "1773446400"])
def test_a_date_in_the_time_column_is_not_taken_for_a_time_of_day(time):
    assert "cannot be read" in checked([[*HEADER, "time"], [*WON, time]]).notes[0]


def test_a_date_that_is_written_once_holds_for_the_rows_below():
    first, second = ([["2", *row[1:], ""] for row in (WON, NO_GAME)][at] for at in (0, 1))
    report = checked([[*HEADER, "date"], [*WON, "2026-03-14"], first, [*NO_GAME, "2026-03-15"], second])
    assert (report.ok, report.rounds) == (True, 4)


@pytest.mark.parametrize("id", ["2,60304E+15", "1E+16", "#REF!", "#####", "R\0"])
@pytest.mark.parametrize("column", ["round", "table", "seat"])
def test_an_id_that_was_lost_makes_no_duplicate(column, id):
    header = [*HEADER, "table", "seat"]
    rows = [
        [id if name == column else cell for name, cell in zip(header, [*row, 1, 1], strict=True)]
        for row in (WON, NO_GAME)
    ]
    assert [code for _, code in codes(checked([header, *rows]))] == ["bad_id", "bad_id"]


def test_a_long_id_that_ends_in_zeros_is_doubted_only_where_it_clashes():
    won, no_game = (["2603040000000010", *row[1:]] for row in (WON, NO_GAME))
    assert checked([HEADER, won]).ok
    assert codes(checked([HEADER, won, no_game])) == [("A3", "bad_id")]


@pytest.mark.parametrize(
    "footer",
    [
        ["Records: 1"],
        ["Records", "1"],
        ["Checked by", "J. Smith"],
        ["Checked by:", "", "Maria Gonzalez-Smith", "", "", "14.03.2026"],
        ["", "", "Geprüft von", "Anna Müller-Lüdenscheidt"],
        ["(1 row affected)"],
        ["EOF"],
        ["Exported 2026-03-14 22:05"],
    ],
    ids=str,
)
def test_a_footer_is_passed_over_and_noted(footer):
    report = checked([HEADER, WON, footer])
    assert report.ok and report.notes[0].startswith("Passed over as a remark: row 3")


@pytest.mark.parametrize("rest", [["2"], ["2", "10", "", "", "", "50"], ["2", "", "Js Jx 4d 4c"]])
def test_what_is_left_of_a_round_is_no_footer_though_it_starts_with_words(rest):
    report = checked([["table", *HEADER], ["High limit", *WON], ["High limit", *rest]])
    assert {finding.row for finding in report.findings} == {3}


def test_a_nul_in_a_cell_that_is_read_makes_that_cell_unreadable():
    assert codes(checked([HEADER, [*WON[:5], "5\0"]])) == [("F2", "bad_amount")]


def test_a_stray_quote_hides_no_row_even_an_unreadable_one():
    rows = [[*HEADER, "note"], [*ROWS[0], '"late'], [*ROWS[1][:4], "?", "-12.50", ""]]
    assert codes(checked("\n".join(map(",".join, rows)).encode())) == [("E3", "bad_decision")]


@pytest.mark.parametrize(
    ("won", "lost", "found"),
    [
        ("60", "10", []),
        ("60", "-10", []),
        ("40", "-", [("F2", "underpaid")]),
        ("", "10", [("G2", "underpaid")]),
        ("", "", [("F2", "missing_value")]),
        ("50", "x", [("G2", "bad_amount")]),
    ],
)
def test_won_and_lost_make_the_net(won, lost, found):
    assert codes(checked([[*HEADER[:5], "Won", "Lost"], [*WON[:5], won, lost]])) == found


def test_a_push_may_leave_won_and_lost_empty_and_a_net_column_comes_first():
    assert checked([[*HEADER[:5], "won", "lost"], ["1", "10", TWO_PAIR, "Jc Jd 4h 4s 9c", "bet", "", ""]]).ok
    report = checked([[*HEADER, "won", "lost"], [*WON, "1", "2"]])
    assert report.ok and report.notes == ["Columns not read: 'won', 'lost'."]


def test_the_houses_signs_can_be_reversed():
    rows = as_csv([HEADER, [*WON[:5], "50.00 DR"], [*ROWS[1][:5], "12.50"], ["Total", *[""] * 4, "-37.50"]])
    command = "reconcile", "--rules", "caribbean-stud", "-"
    run(*command, input=rows, status=1)
    result = one_json(*command, "--reverse-signs", input=rows)
    assert (result["recorded"], result["notes"]) == ("37.50", ["Passed over as totals: row 4."])


@pytest.mark.parametrize("hand", ["B♠ B♥ D♦ D♣ 10♠", "♠B ♥B ♦D ♣D ♠10", "B♠B♥D♦D♣10♠"])
def test_german_cards_are_read_as_a_statement_draws_them(hand):
    rows = [HEADER, ["1", "10", hand, THREES, "setzen", "50"]]
    assert checked(rows, language="de").ok
    assert codes(checked(rows)) == [("C2", "bad_card")]
