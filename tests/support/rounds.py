"""Rounds played straight through the engine, with no log."""

import random
from functools import cache

from hypothesis import strategies as st

from housebook import games
from housebook.engine.round import Move, Stake
from housebook.games.rounds import min_seats
from housebook.rules import loader

SHOWDOWNS = ["showdown-five", "showdown-seven", "showdown-two-decks", "showdown-jokers"]
CARIBBEAN = ["caribbean-exchange", "caribbean-stud", "caribbean-stud-progressive", "caribbean-stud-5plus1"]
VARIANTS = [*CARIBBEAN, "oasis", "caribbean-joker", *SHOWDOWNS]


@cache
def shipped(name):
    return loader.load(name).rules


def started(rules, seats, ante=1000):
    """Every seat takes every side bet on offer."""
    side_bets = {name: offer.limits.min for name, offer in games.side_bets(rules).items()}
    return games.start(rules, tuple(Stake(f"player-{seat}", ante, side_bets) for seat in range(1, seats + 1)))


def played(rules, hands, actions, ante=1000, **settling):
    """The result when `hands` are dealt in order, the dealer's last, and each seat takes its action."""
    play = started(rules, len(hands) - hasattr(rules, "paytable"), ante)
    for seat, action in enumerate(actions.split(), 1):
        play = games.decide(rules, play, Move(seat, action))
    return games.settle(rules, play, tuple(" ".join(hands).split()), **settling)


def rounds(names=VARIANTS):
    """Any legal round, finished or void, as (rules, play, deck, result)."""
    # Only the seed is drawn: left to choose each move, Hypothesis seldom reaches an exchange.
    return st.integers().map(lambda seed: _any_round(random.Random(seed), names))


def _any_round(chance, names):
    rules = shipped(chance.choice(names))
    play = started(rules, chance.randint(min_seats(rules), rules.seats), chance.randint(500, 9999))
    while play.turn and chance.random() < 0.95:
        action = chance.choice(games.options(rules, play))
        size = chance.choice(rules.exchange.sizes) if action == "exchange" else 0
        places = tuple(sorted(chance.sample(range(1, 6), size)))
        show = action == "call" and chance.random() < 0.5
        play = games.decide(rules, play, Move(play.turn, action, places, show))
    deck = games.cards_out(rules, play, chance.randbytes(32), "")
    return rules, play, deck, games.settle(rules, play, deck, void=play.turn is not None)
