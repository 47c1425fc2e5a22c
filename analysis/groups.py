"""Groups of up to five ranks, suits left aside, each with a number. A wild card is a fourteenth rank.

Only a flush depends on suits. So every count here is made over these few thousand groups as if there
were no flushes, and then corrected by the same count over the cards of one suit.
"""

from functools import cache
from itertools import accumulate, combinations_with_replacement
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from housebook.engine.cards import MAX_DECKS, MAX_JOKERS, RANKS, fresh_deck
from housebook.engine.rules import Deck

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

WILD_RANK = 13
KINDS = 14

_BY_SIZE = [list(combinations_with_replacement(range(KINDS), size)) for size in range(6)]
_STARTS = [0, *accumulate(map(len, _BY_SIZE))]

OF_SIZE = [slice(_STARTS[size], _STARTS[size + 1]) for size in range(6)]  # smaller groups come first
FIVES: Ints = np.array(_BY_SIZE[5])  # the ranks of each group of five, lowest first
HELD: Ints = np.concatenate(  # how many cards of each rank a group holds
    [(np.array(groups, int)[:, :, None] == np.arange(KINDS)).sum(1) for groups in _BY_SIZE]
)
CHOOSE: Ints = np.array(
    [
        [comb(cards, taken) for taken in range(6)]
        for cards in range(len(fresh_deck(MAX_DECKS, MAX_JOKERS)) + 1)
    ]
)

_DIGITS = 6 ** np.arange(KINDS)
_KEYS = HELD @ _DIGITS
_KEY_ORDER = np.argsort(_KEYS)


def number_of(held: Ints) -> Ints:
    numbers: Ints = _KEY_ORDER[np.searchsorted(_KEYS[_KEY_ORDER], held @ _DIGITS)]
    return numbers


PLUS: Ints = number_of(HELD[: _STARTS[5], None] + np.eye(KINDS, dtype=int))  # a group with one more card


@cache
def pool(deck: Deck, suits: int = 4) -> Ints:
    """How many cards of each rank the deck has in so many suits. Wild cards belong to every suit."""
    naturals = [0 if rank in deck.wild_ranks else suits * deck.decks for rank in RANKS]
    return np.array([*naturals, deck.jokers + 4 * deck.decks * len(deck.wild_ranks)])


def ways(cards: Ints, groups: slice | Ints) -> Ints:
    """In how many ways each group can be taken from a pool."""
    product: Ints = CHOOSE[cards, HELD[groups]].prod(-1)
    return product
