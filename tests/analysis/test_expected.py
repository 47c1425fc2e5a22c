"""The worth of wagers really made, against settling every hand that the dealer could hold."""

from itertools import combinations

import numpy as np
import pytest

from housebook.engine.errors import Refusal
from housebook.engine.round import ranked
from housebook.games.caribbean.payouts import compare, winning_bet
from support import counting, expected
from support.rounds import shipped
from support.rule_files import PAYTABLE, in_place, rules_of


def nets_by_the_engine(rules, hand, upcard, discards, ante):
    ours, bet = ranked(hand, rules.deck.wild_ranks), ante * rules.bet_multiple

    def net(four):
        outcome = compare(rules, ours, ranked((*four, upcard), rules.deck.wild_ranks))
        if outcome == "win":
            return ante + winning_bet(rules, bet, ours.category).net
        return {"no_game": ante, "push": 0, "lose": -ante - bet}[outcome]

    return np.array(list(map(net, combinations(counting.without(rules.deck, hand, [upcard], discards), 4))))


@pytest.mark.parametrize(
    ("rules", "seats"),
    [
        (
            rules_of(in_place(PAYTABLE.replace("pair: 1 to 1", "pair: 4 to 3")) + "max_payout: 900", "oasis"),
            [("9s 8s 7s 6s 5s", "As", "Ks 2d", 10_000), ("3c 3d Ah 9c 4s", "3h", "2c 5d 7h Js Qd", 503)],
        ),
        (
            rules_of("dealer_qualifies: pair\nbet_multiple: 3", "caribbean-joker"),
            [("Ac Kd 9h 5s 2c", "Ad", "", 500), ("Kc Kd 9h 5s 2c", "JK", "", 700)],
        ),
    ],
    ids=["cap, rounding and discards", "joker"],
)
def test_a_bets_mean_and_variance_are_those_of_every_hidden_four(rules, seats):
    seats = [(tuple(hand.split()), upcard, tuple(gone.split()), ante) for hand, upcard, gone, ante in seats]
    means, variances = expected.bet_moments(rules, *zip(*seats, strict=True))
    nets = [nets_by_the_engine(rules, *seat) for seat in seats]
    assert means == pytest.approx([each.mean() for each in nets], rel=1e-12)
    assert variances == pytest.approx([each.var() for each in nets], rel=1e-12)


def test_no_seats_have_no_moments():
    assert [len(each) for each in expected.bet_moments(shipped("oasis"), [], [], [], [])] == [0, 0]


def test_a_jackpot_bet_is_worth_more_as_the_meter_grows():
    rules, hands = shipped("caribbean-stud-progressive"), [4, 36, 624, 3744, 5108, 2_589_444]
    nets = np.repeat([5_000_070, 500_007, 50_000, 10_000, 5000, 0], hands) - 100
    assert expected.side_bet_moments(rules, "jackpot", 100, 5_000_000) == pytest.approx(
        (nets.mean(), nets.var())
    )


def test_the_5plus1_bet_is_worth_its_return_at_any_stake():
    mean, _ = expected.side_bet_moments(shipped("caribbean-stud-5plus1"), "five_plus_one", 700)
    assert mean == pytest.approx(700 * (0.914386 - 1), abs=0.001)


def test_a_side_bet_that_is_not_offered_is_refused():
    with pytest.raises(Refusal, match="no side bet called 'jackpot'"):
        expected.side_bet_moments(shipped("oasis"), "jackpot", 100)
