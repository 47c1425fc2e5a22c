"""Automatic players. A strategy sees what its seat sees: its own cards and the dealer's upcard."""

from bisect import bisect
from collections.abc import Callable

from housebook.engine import caribbean, shuffle
from housebook.engine.cards import Card, Cards
from housebook.engine.errors import Refusal
from housebook.engine.ranking import strength, strength_of
from housebook.engine.round import Move, Play
from housebook.engine.rules import CaribbeanRules, Rules, ShowdownRules

Strategy = Callable[[Play, Cards, Card | None], Move]

NAMES = ("best", "basic", "always-bet")

BASIC_BETS_FROM = strength_of("high_card", [14, 13, 11, 8, 3])
BASIC_EXCHANGES_AGAINST = "2345"  # unless the upcard is wild
_LOWEST_PAIR = caribbean.LOWEST_QUALIFYING["pair"]
_ALL_FIVE = (1, 2, 3, 4, 5)
_SHOWDOWN_SAMPLE = 4000  # hands by which `best` judges how many it beats


def check_name(name: str) -> None:
    if name not in NAMES:
        raise Refusal("unknown_strategy", f"There is no strategy {name[:40]!r}. Choose {', '.join(NAMES)}.")


def strategy(name: str, rules: Rules, ante: int) -> Strategy:
    """The player called `name`. It is given the round, the cards that its seat now holds, and the upcard."""
    check_name(name)
    if isinstance(rules, ShowdownRules):
        return _showdown(name, rules)
    if name == "best":
        from housebook.analysis.best_player import BestPlayer  # only this one needs numpy

        return BestPlayer(rules, ante)
    return _basic(rules) if name == "basic" else lambda play, cards, upcard: Move(play.turn or 0, "bet")


def _basic(rules: CaribbeanRules) -> Strategy:
    wild_ranks = rules.deck.wild_ranks
    five_offered = rules.exchange is not None and 5 in rules.exchange.sizes
    low_ranks = set(BASIC_EXCHANGES_AGAINST).difference(wild_ranks) if five_offered else set()

    def decide(play: Play, cards: Cards, upcard: Card | None) -> Move:
        seat, options = play.turn or 0, caribbean.options(rules, play)
        if "fold" not in options or strength(cards, wild_ranks) >= BASIC_BETS_FROM:
            return Move(seat, "bet")
        if "exchange" in options and upcard and upcard[0] in low_ranks:
            return Move(seat, "exchange", _ALL_FIVE)
        return Move(seat, "fold")

    return decide


def _showdown(name: str, rules: ShowdownRules) -> Strategy:
    """A showdown has no one best play, so `best` is the reply to seats that call with anything."""
    wild_ranks, deck, call = rules.deck.wild_ranks, rules.deck.cards, rules.call_multiple
    seeds = range(_SHOWDOWN_SAMPLE if name == "best" else 0)
    sample = sorted(strength(shuffle.deal(deck, b"%d" % seed, "", rules.cards), wild_ranks) for seed in seeds)

    def calls(play: Play, cards: Cards) -> bool:
        if name != "best":
            return name == "always-bet" or strength(cards, wild_ranks) >= _LOWEST_PAIR
        left = len(play.stakes) - sum(move.action == "fold" for move in play.moves)
        beaten = bisect(sample, strength(cards, wild_ranks)) / len(sample)
        return beaten ** (left - 1) * (len(play.stakes) + call * left) > call

    return lambda play, cards, upcard: Move(play.turn or 0, "call" if calls(play, cards) else "fold")
