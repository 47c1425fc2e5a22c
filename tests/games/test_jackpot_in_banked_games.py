"""A jackpot is the same bet in a banked game as in Caribbean poker."""

import pytest

from housebook import games
from housebook.engine.round import Meter, Move, Stake
from housebook.games.description import describe, explain
from housebook.language.words import Words
from support.rule_files import problems_of, rules_of, variant

TERMS = "stake: 1, contribution: 60%, reserve: 10%, reset: 10000, envy: {royal_flush: 1000}"
PRIZES = "prizes: {royal_flush: 100%, straight_flush: 300 for 1}"
METER = Meter(2_000_000, 0, reserve=50_000)


def with_jackpot(cards=""):
    return f"side_bets: {{jackpot: {{{cards}{TERMS}, {PRIZES}}}}}"


def dealt(game, cards, seats):
    rules = rules_of(with_jackpot(f"cards: {cards}, "), game)
    return rules, games.start(rules, (Stake("p", 1000, {"jackpot": 100}),) * seats)


def nets(result):
    return [seat.wagers[-1].net for seat in result.seats]


@pytest.mark.parametrize(
    ("game", "cards", "deck"),
    [
        ("three-card-poker", "{seat: 3}", "As Ks Qs  2c 5d 9h  2d 5h 9c  3c 7d Jh"),
        ("casino-holdem", "{seat: 2, board: 3}", "As Ks  2c 5d  2d 5h  3c 7d  Qs Js Ts 8h 4c"),
        ("mississippi-stud", "{seat: 2, board: 3}", "As Ks  2c 5d  2d 5h  Qs Js Ts"),
    ],
)
def test_a_royal_flush_wins_the_meter_and_envy_is_paid_though_every_seat_folded(game, cards, deck):
    rules, play = dealt(game, cards, 3)
    while play.turn:
        play = games.decide(rules, play, Move(play.turn, "fold"))
    result = games.settle(rules, play, tuple(deck.split()), METER)
    assert nets(result) == [2_000_180 - 100, 100_000 - 100, 100_000 - 100]
    assert result.meter.after == Meter(1_050_030, 0)
    assert "Envy-Bonus" in explain(Words("de"), rules, result, 2)[-2]
    assert {"Reserve", "Envy"} <= {term.label for term in describe(Words(), rules).terms}


def test_a_void_pays_the_jackpot_only_once_its_cards_are_face_up():
    rules, play = dealt("ultimate-texas-holdem", "{seat: 2, board: 3}", 2)
    cards = "As Ks  2c 5d  3c 7d  Qs Js Ts 8h 4c"
    deck = tuple(cards.split())
    early = games.settle(rules, play, deck, METER, void=True)
    assert (nets(early), early.meter.after) == ([0, 0], METER)
    for seat in (1, 2):
        play = games.decide(rules, play, Move(seat, "check"))
    assert nets(games.settle(rules, play, deck, METER, void=True)) == [2_000_000, 100_000]


@pytest.mark.parametrize(
    ("game", "lines", "cause"),
    [
        ("casino-holdem", with_jackpot(), "cards count, such as {seat: 2, board: 5}"),
        ("casino-holdem", with_jackpot("cards: {seat: 4, board: 1}, "), "seat is 4, but this game deals 2"),
        ("let-it-ride", with_jackpot("cards: {seat: 3, dealer: 2}, "), "this game deals none"),
        ("casino-holdem", "side_bets: {aa_bonus: {cards: {upcard: 1}}}", "this game deals none"),
        (
            "casino-holdem",
            "side_bets: {five_plus_one: {stake: {min: 1, max: 2}, pays: {royal_flush: 9}}}",
            "give the bet another name",
        ),
    ],
)
def test_a_bet_on_cards_that_the_game_does_not_deal_is_refused(game, lines, cause):
    ((line, message),) = problems_of(variant(lines, game))
    assert line == 3
    assert cause in message
