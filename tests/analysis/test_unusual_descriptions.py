"""Figures keep their meaning for legal descriptions that are unlike any shipped game."""

from fractions import Fraction
from itertools import combinations
from random import Random

import pytest

from housebook.analysis.wagers import side_bet_wagers
from housebook.compliance.checks.rules import _theories
from housebook.engine.cards import PACK
from housebook.engine.ranking import strength_in
from housebook.engine.round import Stake
from housebook.games import returns
from housebook.games.banked.maths.boards import boards_of
from housebook.games.banked.maths.parameters import qualifier_of, shape_of
from housebook.games.banked.maths.policy import KIND
from housebook.games.banked.maths.prices import NO_GAME
from housebook.games.banked.maths.showdowns import showdowns
from housebook.games.table import game_of, maths_of
from housebook.present.maths.analysis_side_bets import side_bet_section
from housebook.rules.loader import load_text
from support.commands import run

THREE_CARDS = "ranking: three_card\ncards: {seat: 3, dealer: 3}\n"
EVENS = "wagers: {ante: {stake: 1, win: 1}}\n"
ALONE = "ranking: three_card\ncards: {seat: 3}\nwagers: {ante: {stake: 1, pays: {flush: 4, pair: 1}}}\n"
DEALERS_JACKPOT = """
side_bets:
  jackpot: {stake: 1, contribution: 10%, reset: 4420, cards: {dealer: 3}, prizes: {royal_flush: 100%}}
"""


def described(text):
    return load_text(f"name: x\ngame: banked\nseats: 4\nante: {{min: 5, max: 10}}\n{text}", "x.yaml").rules


def test_the_largest_payout_counts_a_hand_that_best_play_folds():
    study = returns.study(
        described(
            THREE_CARDS + "wagers: {ante: {stake: 1, win: 1}, play: {win: {six_high: 1, five_high: 1}, tie: "
            "{six_high: push, five_high: 50}}}\nstreets: [{wager: play, raise: [1], otherwise: fold}]"
        )
    )
    assert not any(line.net == 50 for line in study.lines)
    assert study.largest_payout == (500, 25000, "high_card")


def test_the_largest_payout_leaves_out_a_hand_that_cannot_be_dealt():
    wagers = "wagers: {ante: {stake: 1, win: 1, lose: {seven_high: lost, high_card: 50}}}"
    assert returns.study(described(f"cards: {{seat: 2, dealer: 2, board: 3}}\n{wagers}")).largest_payout == (
        500,
        500,
        "royal_flush",
    )


@pytest.mark.parametrize("basis", ["wagered", "ante"])
def test_compliance_judges_a_game_whose_best_play_withdraws_every_stake(basis):
    rules = described(THREE_CARDS + "wagers: {ante: {stake: 1, win: push}}\nstreets: [{withdraw: ante}]")
    assert returns.house_edge(rules, 500).wagered == 0
    (theory,) = _theories(rules, basis, Fraction(3, 4))
    assert theory.low == theory.high == 1


def test_seats_that_share_a_jackpot_hand_share_one_reset():
    """The dealer's royal comes 4 times in 22,100, so a reset of 4,420 is 0.80 a round, however many bet."""
    rules = described(THREE_CARDS + EVENS + DEALERS_JACKPOT)
    alone, full = (returns.study(rules, seats=seats).side_bets[0] for seats in (1, 4))
    assert (alone.meter.long_run_return, full.meter.long_run_return) == (Fraction(9, 10), Fraction(3, 10))
    assert list(_theories(rules, "wagered", Fraction(3, 4)))[-1].low == Fraction(3, 10)
    assert "share the meter" in side_bet_section(rules.currency, full).note

    generous = described(THREE_CARDS + EVENS + DEALERS_JACKPOT.replace("10%", "30%"))
    assert "pay out at least 110.00%" in returns.edge_warnings(generous)[-1]


def test_the_monitor_expects_seats_with_one_jackpot_hand_to_divide_the_meter_and_envy_each_other():
    rules = described(THREE_CARDS + EVENS + DEALERS_JACKPOT.replace("100%}", "100%}, envy: {royal_flush: 7}"))
    game, stakes = game_of(rules), tuple(Stake(player, 500, {"jackpot": 100}) for player in "abcd")
    result = game.settle(rules, game.start(rules, stakes), PACK, None, False)
    wagers = side_bet_wagers(rules.deck, "jackpot", game.side_bets(rules)["jackpot"], [(stakes, result)])
    assert wagers.nets[:, 0].tolist() == [(442000 + 40) / 4 + 3 * 700 - 100] * 4


def test_the_monitor_leaves_the_whole_hand_to_chance_where_there_is_no_dealer_and_no_decision():
    rules = described(ALONE)
    game, stakes = game_of(rules), (Stake("a", 500),)
    result = game.settle(rules, game.start(rules, stakes), PACK, None, False)
    wagers = maths_of(rules).wagers(rules, [(stakes, result)])
    assert (wagers.nets * wagers.chances).sum() == pytest.approx(-500 * returns.house_edge(rules, 500).value)


def test_the_monitor_does_not_pass_a_game_that_leaves_nothing_to_chance(tmp_path):
    file, db = tmp_path / "x.yaml", tmp_path / "t.db"
    file.write_text(f"name: x\ngame: banked\n{ALONE}streets: [{{withdraw: ante}}]")
    run("play", "--db", db, "--rules", file, "--rounds", "1000", "--seed", "s")
    told = " ".join(run("comply", "--db", db, "--profile", "gli-19", status=1).stdout.split())
    assert "WARN Actual against expected return (not judged) A game left nothing to chance" in told


@pytest.mark.parametrize("cards", ["{seat: 2, dealer: 2, board: 3}", "{seat: 3, dealer: 3, board: 2}"])
def test_with_a_full_deck_the_dealers_holdings_are_those_dealt_one_by_one(cards):
    rules, random = described(f"cards: {cards}\ndealer_qualifies: pair_of_nines\n{EVENS}"), Random(1)
    shape, qualifier = shape_of(rules), qualifier_of(rules)
    counted = showdowns(shape, qualifier, lambda share: None)
    for suits in ("h", "hs", "hs", "hsd", "hsdc"):
        dealt = random.sample([card for card in PACK if card[1] in suits], 5)
        holding, board = dealt[: shape.seat], dealt[shape.seat :]
        own, wanted = strength_in("five_card", dealt), [0] * 6
        for dealer in combinations(sorted(set(PACK) - set(dealt)), shape.dealer):
            theirs = strength_in("five_card", [*dealer, *board])
            wanted[(theirs >= own) + (theirs > own) + NO_GAME * (theirs < qualifier)] += 1
        cell = boards_of(shape).cell([KIND[card] for card in holding], [KIND[card] for card in board])
        assert counted.counts[:, counted.of_cell[cell]].tolist() == wanted
