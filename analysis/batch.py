"""Hands of five in arrays. Every strength is the engine's own answer, looked up.

A card's code is its place in a fresh pack (4 x rank + suit), and every wild card is `WILD`.
A hand's *shape* is its group of ranks, and whether it is a flush.
"""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from housebook.analysis import cache as disk
from housebook.analysis.groups import FIVES, KINDS, OF_SIZE, PLUS, WILD_RANK, Ints, pool
from housebook.engine.cards import JOKER, PACK, Card, is_wild
from housebook.engine.ranking import strength
from housebook.engine.rules import Deck

WILD = 52
CODES = 53
NO_CARD = 56  # fills the places of a row that has fewer cards
RANK_OF: Ints = np.arange(CODES) >> 2
SUITS_OF: Ints = np.array([1 << code % 4 for code in range(WILD)] + [15], np.uint8)  # a bit for each suit

FLUSH = len(FIVES)  # added to the shape of a flush
SHAPES = 2 * FLUSH
_CHUNK = 1 << 15  # hands whose columns fit the processor's cache


@cache
def card_codes(wild_ranks: tuple[str, ...] = ()) -> dict[Card, int]:
    return {card: WILD if is_wild(card, wild_ranks) else code for code, card in enumerate((*PACK, JOKER))}


def encode(hands: Iterable[Sequence[Card]], wild_ranks: tuple[str, ...] = ()) -> Ints:
    """A row of five codes for each hand, a shorter hand being filled with `NO_CARD`."""
    code = card_codes(wild_ranks).__getitem__
    rows = b"".join([bytes(map(code, hand)).ljust(5, bytes([NO_CARD])) for hand in hands])
    return np.frombuffer(rows, np.uint8).reshape(-1, 5)


def copies(deck: Deck) -> Ints:
    """How many cards of the deck have each code."""
    return pool(deck, 1)[RANK_OF]


@cache
def shape_strengths() -> Ints:
    def ask_engine() -> bytes:
        names = (*PACK, *[JOKER] * 4)
        mixed = [[names[code] for code in hand] for hand in (4 * FIVES + [0, 1, 2, 3, 0]).tolist()]
        suited = [[names[code] for code in hand] for hand in (4 * FIVES).tolist()]
        return np.array([strength(hand) for hand in mixed + suited], "<i4").tobytes()

    return np.frombuffer(disk.kept("strengths", ask_engine), "<i4")


@cache
def shape_by_ranks() -> Ints:
    """Indexed by whether the cards share a suit, then by their five ranks in any order."""
    group = PLUS[PLUS[PLUS[PLUS[PLUS[0]]]]] - OF_SIZE[5].start
    strengths = shape_strengths()
    # One suit makes no difference to five of a kind, for one, and such a hand keeps its plain shape.
    suited = np.arange(FLUSH) + FLUSH * (strengths[FLUSH:] > strengths[:FLUSH])
    return np.stack([group, suited[group]]).astype(np.int16)


@cache
def _strength_by_ranks() -> Ints:
    return shape_strengths()[shape_by_ranks()]


def shapes(hands: Ints) -> Ints:
    return _look_up(shape_by_ranks(), hands)


def strengths(hands: Ints) -> Ints:
    """`engine.ranking.strength` of each row of five codes."""
    return _look_up(_strength_by_ranks(), hands)


def _look_up(table: Ints, hands: Ints) -> Ints:
    found = np.empty(len(hands), table.dtype)
    for start in range(0, len(hands), _CHUNK):
        cards = np.ascontiguousarray(hands[start : start + _CHUNK].T, np.uint8)
        ranks = cards >> 2
        suits = (np.uint8(1) << (cards & 3)) | (ranks == WILD_RANK) * np.uint8(15)
        index = (np.bitwise_and.reduce(suits) != 0).astype(np.int32)
        for rank in ranks:
            index *= KINDS
            index += rank
        table.take(index, out=found[start : start + _CHUNK])
    return found


def categories(strengths: Ints) -> Ints:
    """The place of each in CATEGORIES."""
    return strengths >> 20
