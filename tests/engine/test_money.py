import pytest
from hypothesis import given
from hypothesis import strategies as st

from housebook.engine.errors import Refusal
from housebook.engine.money import MAX_UNITS, Currency, split, winnings

USD = Currency("USD", 2)


@pytest.mark.parametrize(
    ("decimals", "text", "units"),
    [
        (2, "19.99", 1999),
        (2, " 5.5 ", 550),
        (2, "-0.05", -5),
        (2, "0.100", 10),
        (0, "100.00", 100),
        (3, "1.250", 1250),
    ],
)
def test_an_amount_is_read_exactly(decimals, text, units):
    assert Currency("XTS", decimals).units(text) == units


@pytest.mark.parametrize("text", ["", "1,50", "1.000", "0.005", "1e3", "$5", "NaN", "５", "1000000000000.01"])
def test_an_amount_that_needs_guessing_or_rounding_is_refused(text):
    with pytest.raises(Refusal) as refused:
        USD.units(text)
    assert refused.value.code == "bad_amount"


@given(st.integers(-MAX_UNITS, MAX_UNITS), st.integers(0, 8))
def test_a_written_amount_reads_back(units, decimals):
    currency = Currency("XTS", decimals)
    assert currency.units(currency.text(units)) == units


def test_fractional_odds_round_down_and_record_what_was_dropped():
    assert [winnings(stake, (7, 4)) for stake in (4, 5, 6)] == [(7, None), (8, (3, 4)), (10, (1, 2))]


@given(st.integers(0, MAX_UNITS), st.integers(1, 7))
def test_shares_add_up_and_odd_units_go_one_each_to_the_first(pot, winners):
    shares = split(pot, winners)
    assert (len(shares), sum(shares)) == (winners, pot)
    assert shares == sorted(shares, reverse=True) and shares[0] - shares[-1] <= 1
