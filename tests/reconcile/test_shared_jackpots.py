"""What a jackpot owes one seat can depend on the others."""

from pathlib import Path

import pytest

from support.sheets import HEADER, checked, codes

RULES = "caribbean-stud-progressive"
SPADES, HEARTS, DEALER = "As Ks Qs Js Ts", "Ah Kh Qh Jh Th", "2c 4d 7c 8d 9c"


def round_of(*seats):
    """Each seat is its hand, its meter and its prize. The dealer has no game."""
    rows = [["1", "10", hand, DEALER, "bet", prize + 9, "1", meter] for hand, meter, prize in seats]
    return checked([[*HEADER, "jackpot", "meter"], *rows], RULES)


def test_two_royals_share_the_meter():
    report = checked((Path(__file__).parent / "files" / "two-royals.csv").read_bytes(), RULES)
    assert (report.ok, report.expected, report.notes) == (True, 3_001_800, [])


def test_two_royals_that_each_got_the_whole_meter_pass_with_a_note():
    report = round_of((SPADES, 30000, 30000), (HEARTS, 30000, 30000))
    assert report.ok and "may have been paid twice" in report.notes[0]


@pytest.mark.parametrize(("paid", "owed"), [(14000, 100_000), (30000, -1_500_000)])
def test_a_wrong_share_is_a_mispayment(paid, owed):
    (finding,) = round_of((SPADES, 30000, 15000), (HEARTS, 30000, paid)).findings
    assert (finding.row, finding.expected - finding.recorded) == (3, owed)
    assert "share a meter of 30000.00 USD: 15000.00 USD to this one" in finding.explanation


def test_one_royal_that_got_half_is_underpaid():
    assert codes(round_of((SPADES, 30000, 15000))) == [("F2", "underpaid")]


@pytest.mark.parametrize("meter", [30000, 27000])
def test_a_royal_gets_what_a_straight_flush_leaves_whichever_meter_is_given(meter):
    report = round_of((SPADES, meter, 27000), ("9h 8h 7h 6h 5h", 30000, 3000))
    assert (report.ok, report.notes) == (True, [])


def test_a_share_is_not_called_wrong_while_another_seat_is_unreadable():
    report = round_of((SPADES, 30000, 15000), ("Ah Kh Qh Jh Tx", 30000, 15000))
    assert (codes(report), report.checked) == ([("F2", "missing_value"), ("C3", "bad_card")], 0)
