"""The band, against distributions that are known exactly or drawn many times over."""

import numpy as np
import pytest
from scipy import stats

from housebook.compliance.monitor.luck import Jumps, Luck

# One seat's jackpot bet of 1.00 with 10,000.00 on the meter, from a royal flush down.
JACKPOT = np.array([1e6, 1e5, 5e4, 1e4, 5e3, 0]) - 100, np.array([4, 36, 624, 3744, 5108, 2589444]) / 2598960


def luck_of(*parts):
    """Each part is a wager's nets, their chances, and how often it was made."""
    jumps = Jumps()
    for nets, chances, times in parts:
        nets, chances = np.array(nets, float), np.array(chances)
        jumps.add(nets - nets @ chances, chances * times)
    return Luck(jumps)


def drawn(*parts, trials=400_000):
    chance = np.random.default_rng(1)
    return sum(
        chance.multinomial(times, chances, trials) @ nets - times * np.dot(nets, chances)
        for nets, chances, times in parts
    )


@pytest.mark.parametrize("rounds", [10_000, 10**8])
@pytest.mark.parametrize("stake", [1, 500, 10**12])
def test_many_even_bets_get_the_normal_band_at_any_scale(stake, rounds):
    luck, spread = luck_of(([stake, -stake], [0.5, 0.5], rounds)), stake * rounds**0.5
    assert luck.standard_deviation == pytest.approx(spread, rel=1e-4)
    assert luck.band(0.01) == pytest.approx((-2.5758 * spread, 2.5758 * spread), rel=0.002)
    for sigmas in (1, -3, 5):
        assert luck.p_value(sigmas * spread) == pytest.approx(2 * stats.norm.sf(abs(sigmas)), rel=0.05)
    assert 2 * stats.norm.sf(8) < luck.p_value(8 * spread) < 1e-12


@pytest.mark.parametrize("bets", [5_000, 100_000, 5_000_000])
def test_a_jackpot_leaves_its_band_as_often_as_stated_on_each_side(bets):
    low, high = luck_of((*JACKPOT, bets)).band(0.01)
    totals = drawn((*JACKPOT, bets))
    assert 0.003 < (totals < low).mean() < 0.006
    assert 0.004 < (totals > high).mean() < 0.006


def test_a_royal_jackpot_is_as_rare_as_it_really_is_and_not_as_a_bell_curve_would_have_it():
    luck = luck_of((*JACKPOT, 1000))
    royal = 1e6 - 1000 * (100 + np.dot(*JACKPOT))
    assert stats.norm.sf(royal / luck.standard_deviation) < 1e-60
    assert luck.p_value(royal) == pytest.approx(2 * 1000 * 4 / 2598960, rel=0.1)


@pytest.mark.parametrize("chance", [0.05, 0.01, 0.001])
def test_a_few_hands_at_high_stakes_leave_the_band_no_more_often_than_stated(chance):
    nets, chances = np.array([1, 5, -3, 15]), [0.44, 0.2, 0.35, 0.01]
    parts = (500 * nets, chances, 1000), (50_000 * nets, chances, 6)
    low, high = luck_of(*parts).band(chance)
    totals = drawn(*parts)
    assert chance / 10 < ((totals < low) | (totals > high)).mean() < 1.1 * chance


def test_with_nothing_left_to_chance_any_real_difference_is_past_every_level():
    luck = Luck(Jumps())
    assert luck.p_value(0) > 0.5
    assert luck.p_value(100) < 1e-12 > luck.p_value(-100)
