"""Round ids that start again each day, and dates in a column of their own."""

from datetime import datetime, time

import pytest

from support.sheets import FLUSH, HEADER, NOTHING, THREES, TWO_PAIR, as_xlsx, checked, codes

WON = ["1", "10", TWO_PAIR, THREES, "bet", "50"]
NO_GAME = ["1", "10", FLUSH, NOTHING, "bet", "10"]
SECOND_SEAT = ["1", "10", FLUSH, "", "bet", "110"]  # can be settled only with the dealer's hand of WON


def timed(*rows):
    return checked([[*HEADER, "time"], *rows])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2026-03-01 21:05", "2026-03-02 20:00"),
        ("2026-03-01", "2026-03-02"),
        ("2026-03-02T03:00:00Z", "2026-03-02T22:00:00Z"),
        ("28.02.2026 21:05", "01.03.2026 21:05"),
        ("13/03/2026 9:05 PM", "14/03/2026 9:05 PM"),
        ("1-Mar-26 21:05", "2-Mar-26 21:05"),
        ("46082.88", "46083.88"),
    ],
)
def test_an_id_used_again_on_another_day_is_another_round_and_a_note_says_so(first, second):
    report = timed([*WON, first], [*NO_GAME, second], [*SECOND_SEAT, first])
    assert (report.ok, report.rounds, report.checked) == (True, 2, 3)
    assert "first in row 3" in report.notes[0]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2026-03-01 21:05", "2026-03-01 23:40"),
        ("2026-03-01 23:59:58", "2026-03-02 00:00:03"),
        ("2026-03-01 12:59 PM", "2026-03-01 1:00 PM"),
        ("12/03/2026 23:59", "13/03/2026 00:01"),
        ("2026-03-01", "01.03.2026"),
        ("2026-03-01 21:05", ""),
        ("23:59", "00:01"),
    ],
)
def test_rows_that_are_not_hours_apart_are_one_round(first, second):
    assert codes(timed([*WON, first], [*NO_GAME, second])) == [("A3", "duplicate_round")]
    report = timed([*WON, first], [*SECOND_SEAT, second])
    assert (report.ok, report.rounds, report.notes) == (True, 1, [])


def test_a_row_copied_to_another_day_is_still_a_duplicate():
    assert codes(timed([*WON, "2026-03-01"], [*WON, "2026-03-09"])) == [("A3", "duplicate_round")]


def test_a_date_and_a_time_in_two_columns_are_read_together():
    header = ["Runde", "Ante", "Spielerkarten", "Geberkarten", "Entscheidung", "Netto", "Datum", "Uhrzeit"]
    mispaid = [*NO_GAME[:5], "11"]
    typed = [header, [*WON, "01.03.2026", "21:05:00"], [*mispaid, "02.03.2026", "21:05:00"]]
    days = [datetime.fromisoformat(f"2026-03-0{day}") for day in (1, 2)]
    saved = as_xlsx(Tisch=[header, [*WON, days[0], time(21, 5)], [*mispaid, days[1], time(21, 5)]])
    for report in checked(typed), checked(saved):
        assert [(found.code, found.time) for found in report.findings] == [
            ("overpaid", "2026-03-02 21:05:00")
        ]


@pytest.mark.parametrize(
    ("date", "clock", "found"),
    [
        ("01/02/2026", "21:05", [("G2", "ambiguous_date")]),
        ("30.02.2026", "", [("G2", "bad_time")]),
        ("01.02.2026", "25:61", [("H2", "bad_time")]),
        ("01.02.2026", "2026-02-02 01:30", []),
    ],
)
def test_a_doubtful_date_or_time_is_named_by_its_own_cell(date, clock, found):
    assert codes(checked([[*HEADER, "date", "time"], [*WON, date, clock]])) == found


def test_a_total_is_not_called_wrong_when_a_net_above_it_could_not_be_read():
    report = checked([HEADER, [*WON[:5], "50 €"], ["Total", "", "", "", "", "50"]])
    assert report.notes == ["Passed over as totals: row 3."]
