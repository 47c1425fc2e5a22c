"""The `basic` strategy, which both the automatic player and the mathematics follow."""

from housebook import games
from housebook.analysis.strategies import Strategy
from housebook.engine.cards import Cards
from housebook.engine.ranking import strength, strength_of
from housebook.engine.round import Move, RoundState
from housebook.games.caribbean.rules import CaribbeanRules

BASIC_BETS_FROM = strength_of("high_card", [14, 13, 11, 8, 3])
BASIC_EXCHANGES_AGAINST = "2345"  # unless the upcard is wild
_ALL_FIVE = (1, 2, 3, 4, 5)


def basic_player(rules: CaribbeanRules) -> Strategy:
    wild_ranks = rules.deck.wild_ranks
    five_offered = rules.exchange is not None and 5 in rules.exchange.sizes
    low_ranks = set(BASIC_EXCHANGES_AGAINST).difference(wild_ranks) if five_offered else set()

    def decide(play: RoundState, cards: Cards, face_up: Cards) -> Move:
        seat, options = play.turn or 0, games.options(rules, play)
        if "fold" not in options or strength(cards, wild_ranks) >= BASIC_BETS_FROM:
            return Move(seat, "bet")
        if "exchange" in options and face_up[0][0] in low_ranks:
            return Move(seat, "exchange", _ALL_FIVE)
        return Move(seat, "fold")

    return decide
