"""The automatic players of a showdown."""

from bisect import bisect

from housebook.analysis.strategies import Strategy
from housebook.engine import shuffle
from housebook.engine.cards import Cards
from housebook.engine.ranking import strength, strength_of
from housebook.engine.round import Move, RoundState
from housebook.games.showdown.play import ShowdownRules

_LOWEST_PAIR = strength_of("pair", [2, 2, 0, 0, 0])
_SAMPLE = 4000  # hands by which `best` judges how many it beats


def showdown_strategy(name: str, rules: ShowdownRules, ante: int) -> Strategy:
    """A showdown has no one best play, so `best` is the reply to seats that call with anything."""
    wild_ranks, deck, call = rules.deck.wild_ranks, rules.deck.cards, rules.call_multiple
    seeds = range(_SAMPLE if name == "best" else 0)
    sample = sorted(strength(shuffle.deal(deck, b"%d" % seed, "", rules.cards), wild_ranks) for seed in seeds)

    def calls(play: RoundState, cards: Cards) -> bool:
        if name != "best":
            return name == "always-bet" or strength(cards, wild_ranks) >= _LOWEST_PAIR
        left = len(play.stakes) - sum(move.action == "fold" for move in play.moves)
        beaten = bisect(sample, strength(cards, wild_ranks)) / len(sample)
        return beaten ** (left - 1) * (len(play.stakes) + call * left) > call

    return lambda play, cards, face_up: Move(play.turn or 0, "call" if calls(play, cards) else "fold")
