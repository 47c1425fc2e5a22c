"""Rounds played straight through the engine, with no log."""

from functools import cache

from hypothesis import strategies as st

from housebook.engine import game
from housebook.engine.round import Move, Stake
from housebook.engine.rules import fewest_seats
from housebook.rules import loader

SHOWDOWNS = ["showdown-five", "showdown-seven", "showdown-two-decks", "showdown-jokers"]
CARIBBEAN = ["caribbean-exchange", "caribbean-stud", "caribbean-stud-progressive", "caribbean-stud-5plus1"]
VARIANTS = [*CARIBBEAN, "oasis", "caribbean-joker", *SHOWDOWNS]


@cache
def shipped(name):
    return loader.load(name).rules


def started(rules, seats, ante=1000):
    """Every seat takes every side bet on offer."""
    side_bets = {name: limits.min for name, limits in game.side_bet_limits(rules).items()}
    return game.start(rules, tuple(Stake(f"player-{seat}", ante, side_bets) for seat in range(1, seats + 1)))


def played(rules, hands, actions, ante=1000, **settling):
    """The result when `hands` are dealt in order, the dealer's last, and each seat takes its action."""
    play = started(rules, len(hands) - hasattr(rules, "paytable"), ante)
    for seat, action in enumerate(actions.split(), 1):
        play = game.decide(rules, play, Move(seat, action))
    return game.settle(rules, play, tuple(" ".join(hands).split()), **settling)


@st.composite
def rounds(draw, names=VARIANTS):
    """Any legal round, finished or void, as (rules, play, deck, result)."""
    rules = shipped(draw(st.sampled_from(names)))
    play = started(rules, draw(st.integers(fewest_seats(rules), rules.seats)), draw(st.integers(500, 9999)))
    while play.turn and draw(st.integers(0, 19)) < 19:
        action = draw(st.sampled_from(game.options(rules, play)))
        places = ()
        if action == "exchange":
            places = sorted(draw(st.permutations(range(1, 6)))[: draw(st.sampled_from(rules.exchange.sizes))])
        show = action == "call" and draw(st.booleans())
        play = game.decide(rules, play, Move(play.turn, action, tuple(places), show))
    deck = game.cards_out(rules, play, draw(st.binary(min_size=32, max_size=32)), "")
    return rules, play, deck, game.settle(rules, play, deck, void=play.turn is not None)
