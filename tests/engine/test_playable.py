"""Rules that pass validation never fail in the middle of a round."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from housebook import games
from housebook.engine.round import Move
from housebook.engine.rules import Deck
from housebook.games.caribbean.rules import Exchange
from housebook.games.rounds import faults
from support.rounds import VARIANTS, played, shipped, started


@pytest.mark.parametrize("name", VARIANTS)
def test_each_shipped_variant_is_playable(name):
    assert faults(shipped(name)) == []


@given(st.integers(1, 7), st.integers(1, 5), st.integers(0, 16))
def test_seats_are_refused_exactly_when_the_deck_can_run_out(seats, size, jokers):
    exchange = Exchange({str(size): 1}, ())
    rules = replace(shipped("caribbean-joker"), seats=seats, exchange=exchange, deck=Deck(1, jokers, ()))
    play = started(rules, seats)
    for seat in range(1, seats + 1):
        play = games.decide(rules, play, Move(seat, "exchange", tuple(range(1, size + 1))))
        play = games.decide(rules, play, Move(seat, "bet"))
    assert [fault.path for fault in faults(rules)] == [("seats",)] * (play.dealt > 52 + jokers)


@pytest.mark.parametrize("deck", [Deck(2, 0, ()), Deck(1, 1, ()), Deck(1, 0, ("2",))])
@pytest.mark.parametrize(
    ("name", "lacking"),
    [("caribbean-stud", 1), ("caribbean-stud-5plus1", 2), ("caribbean-stud-progressive", 2)],
)
def test_a_deck_that_makes_five_of_a_kind_needs_a_pay_for_it_in_every_bet(name, lacking, deck):
    found = faults(replace(shipped(name), deck=deck))
    assert ["no pay for five_of_a_kind" in fault.message for fault in found] == [True] * lacking


def test_a_pay_for_ace_king_is_needed_only_where_it_can_win():
    stud = shipped("caribbean-stud")
    pays = {category: odds for category, odds in stud.paytable.pays.items() if category != "high_card"}
    rules = replace(stud, paytable=replace(stud.paytable, pays=pays))
    assert "no pay for high_card" in faults(rules)[0].message
    rules = replace(rules, dealer_qualifies="pair")
    assert faults(rules) == []
    assert played(rules, ["As Ks Qs Js 9h", "Ah Kc 4d 3s 2c"], "bet").seats[0].outcome == "no_game"
