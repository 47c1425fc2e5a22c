"""Exact sums over every draw that can follow an exchange.

The hands that hold the kept cards and none of the discards are counted by inclusion and exclusion, from
sums over all the hands that hold each *part* (subset) of the first five. A part's sum depends only on
its ranks, and on the suit that it could still make a flush in.
"""

from math import comb

import numpy as np

from housebook.analysis.batch import CODES, FLUSH, RANK_OF, SUITS_OF, WILD
from housebook.analysis.groups import HELD, KINDS, OF_SIZE, PLUS, Floats, Ints, pool
from housebook.engine.rules import Deck

# A part is named by five bits, one for each card of the hand that is in it.
PARTS = 32
WHOLE = 31
_SUIT_SETS = (0, 1, 2, 4, 8, 15)  # the suits that a part can be a flush in: none, one, or any
_SUIT_SET_NUMBER = np.zeros(16, np.int32)
_SUIT_SET_NUMBER[list(_SUIT_SETS)] = range(len(_SUIT_SETS))
PART_KINDS = len(_SUIT_SETS) * len(HELD)
_UPCARD_IN_SUIT = [(SUITS_OF >> suit & 1).astype(bool) for suit in range(4)]


def exchanged(kept: int) -> int:
    return 5 - kept.bit_count()


def draws(deck: Deck, kept: int) -> int:
    return comb(len(deck.cards) - 6, exchanged(kept))


def part_groups(ranks: Ints) -> Ints:
    """The group of each part of each row of five ranks, with a row for each part."""
    groups = np.zeros((PARTS, len(ranks)), np.int32)
    for place in range(5):
        groups[1 << place : 2 << place] = PLUS[groups[: 1 << place], ranks[:, place]]
    return groups


def part_kinds(hands: Ints) -> Ints:
    """The row of `sums_by_part` for each part of each hand."""
    suits = np.full((PARTS, len(hands)), 15, np.uint8)
    for place in range(5):
        suits[1 << place : 2 << place] = suits[: 1 << place] & SUITS_OF[hands[:, place]]
    return _SUIT_SET_NUMBER[suits] * len(HELD) + part_groups(RANK_OF[hands])


def _next_cards(cards: Ints, size: int, less_upcard: bool) -> Floats:
    """By group, next rank and upcard rank: the ways to add that card, each finished hand counting once."""
    left = cards[:, None] - HELD[OF_SIZE[size], :, None] - less_upcard * np.eye(KINDS)
    share: Floats = np.maximum(left, 0) / (5 - size)
    return share


def sums_by_group(cards: Ints, values: Floats, less_upcard: bool = True) -> Floats:
    """For each group and upcard rank, the sum of `values` over the hands from a pool that hold the group."""
    sums = np.zeros((len(HELD), *values.shape[1:]))
    sums[OF_SIZE[5]] = values
    for size in reversed(range(5)):
        larger = sums[PLUS[OF_SIZE[size]]]
        sums[OF_SIZE[size]] = np.einsum("gru,gru...->gu...", _next_cards(cards, size, less_upcard), larger)
    return sums


def sums_by_part(deck: Deck, values: Floats) -> Floats:
    """From values by shape and upcard rank, to their sums by kind of part and upcard."""
    plain, gain = values[:FLUSH], values[FLUSH:] - values[:FLUSH]
    other_suit, same_suit = (sums_by_group(pool(deck, 1), gain, less)[:, RANK_OF] for less in (False, True))
    flushes = [np.where(in_suit, same_suit, other_suit) for in_suit in _UPCARD_IN_SUIT]
    base = sums_by_group(pool(deck), plain)[:, RANK_OF]
    sums = np.concatenate([base + extra for extra in (0, *flushes, sum(flushes))], dtype=np.float32)
    return np.ascontiguousarray(sums)  # or every `take` of a few rows would first copy the whole table


def without_discards(sums: Floats) -> None:
    """In place, along the first axis: from hands that hold a part, to those that hold no more of the five."""
    for place in range(5):
        halves = sums.reshape(-1, 2, 1 << place, *sums.shape[1:])
        halves[:, 0] -= halves[:, 1]


def add_draws(
    deck: Deck, mass: Floats, kept: int, parts: Ints, hands: Ints, upcards: Ints, weights: Ints
) -> None:
    """Add positions that keep the part `kept` to `mass`, which has the form of `sums_by_part`.

    `hands` are columns of `parts`, which comes from `part_kinds`.
    """
    each = weights / draws(deck, kept)
    for part in range(PARTS):
        if part & kept == kept:
            sign = (-1) ** (part ^ kept).bit_count()
            np.add.at(mass.reshape(-1), parts[part][hands] * CODES + upcards, sign * each)


def final_hands(deck: Deck, mass: Floats) -> Floats:
    """How many of the positions in `mass` end with each shape, by upcard rank."""
    by_suits = mass.reshape(len(_SUIT_SETS), len(HELD), CODES)
    one_suit = [by_suits[1 + suit] + by_suits[-1] for suit in range(4)]
    same_suit = np.sum([some * in_suit for some, in_suit in zip(one_suit, _UPCARD_IN_SUIT, strict=True)], 0)
    flushes = _complete(pool(deck, 1), same_suit, True)
    flushes += _complete(pool(deck, 1), np.sum(one_suit, 0) - same_suit, False)
    return np.concatenate([_complete(pool(deck), by_suits.sum(0), True) - flushes, flushes])


def _complete(cards: Ints, by_upcard: Floats, less_upcard: bool) -> Floats:
    mass = np.add.reduceat(by_upcard, range(0, WILD + 1, 4), 1)
    for size in range(5):
        grown = mass[OF_SIZE[size], None] * _next_cards(cards, size, less_upcard)
        for rank in range(KINDS):
            mass[PLUS[OF_SIZE[size], rank]] += grown[:, rank]
    return mass[OF_SIZE[5]]
