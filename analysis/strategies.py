"""Automatic players. A strategy sees what its seat sees: its own cards and the dealer's upcard."""

from collections.abc import Callable

from housebook.engine import caribbean
from housebook.engine.cards import Card, Cards
from housebook.engine.errors import Refusal
from housebook.engine.ranking import strength, strength_of
from housebook.engine.round import Move, Play
from housebook.engine.rules import CaribbeanRules, Rules, ShowdownRules

Strategy = Callable[[Play, Cards, Card | None], Move]

NAMES = ("best", "basic", "always-bet")

BASIC_BETS_FROM = strength_of("high_card", [14, 13, 11, 8, 3])
BASIC_EXCHANGES_AGAINST = "2345"
_LOWEST_PAIR = strength_of("pair", [2, 2, 0, 0, 0])
_ALL_FIVE = (1, 2, 3, 4, 5)


def check_name(name: str) -> None:
    if name not in NAMES:
        raise Refusal("unknown_strategy", f"There is no strategy {name[:40]!r}. Choose {', '.join(NAMES)}.")


def strategy(name: str, rules: Rules, ante: int) -> Strategy:
    """The player called `name`. It is given the round, the cards that its seat now holds, and the upcard."""
    check_name(name)
    if isinstance(rules, ShowdownRules):
        return _calls_from(rules, {"basic": _LOWEST_PAIR, "always-bet": 0}.get(name))
    if name == "best":
        from housebook.analysis.best_player import BestPlayer  # only this one needs numpy

        return BestPlayer(rules, ante)
    return _basic(rules) if name == "basic" else lambda play, cards, upcard: Move(play.turn or 0, "bet")


def basic_exchanges(rules: CaribbeanRules) -> bool:
    return rules.exchange is not None and 5 in rules.exchange.sizes


def _basic(rules: CaribbeanRules) -> Strategy:
    wild_ranks, exchanges = rules.deck.wild_ranks, basic_exchanges(rules)

    def decide(play: Play, cards: Cards, upcard: Card | None) -> Move:
        seat, options = play.turn or 0, caribbean.options(rules, play)
        if "fold" not in options or strength(cards, wild_ranks) >= BASIC_BETS_FROM:
            return Move(seat, "bet")
        if exchanges and "exchange" in options and upcard and upcard[0] in BASIC_EXCHANGES_AGAINST:
            return Move(seat, "exchange", _ALL_FIVE)
        return Move(seat, "fold")

    return decide


def _calls_from(rules: ShowdownRules, lowest: int | None) -> Strategy:
    wild_ranks = rules.deck.wild_ranks

    def decide(play: Play, cards: Cards, upcard: Card | None) -> Move:
        return Move(
            play.turn or 0,
            "call" if strength(cards, wild_ranks) >= (_LOWEST_PAIR if lowest is None else lowest) else "fold",
        )

    return decide
