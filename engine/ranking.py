"""Which hand is higher: five to seven cards, from any number of decks, with or without wild cards.

A hand's strength is one integer of six hexadecimal digits: its category, then the ranks of its best
five cards in the order in which they decide a tie. Jacks and fours with a nine is 0x2BB449.
Higher wins, and equal ties.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import Literal, get_args

from housebook.engine.cards import JOKER, PACK, RANKS, SUITS, Card, Cards, is_wild

Category = Literal[
    "high_card",
    "pair",
    "two_pair",
    "three_of_a_kind",
    "straight",
    "flush",
    "full_house",
    "four_of_a_kind",
    "straight_flush",
    "royal_flush",
    "five_of_a_kind",
]
CATEGORIES: tuple[Category, ...] = get_args(Category)  # lowest first

_ACE = 14
_HIGH_TO_LOW = range(_ACE, 1, -1)


def strength_of(category: Category, ranks: Sequence[int]) -> int:
    """`ranks` are five numbers, from 2 to 14 for an ace; the ace of A-2-3-4-5 is 1."""
    result = CATEGORIES.index(category)
    for rank in ranks:
        result = result << 4 | rank
    return result


def category_of(strength: int) -> Category:
    return CATEGORIES[strength >> 20]


def ranks_of(strength: int) -> str:
    """The five ranks in the order in which they decide a tie, such as `JJ449` or `5432A`."""
    return "".join(RANKS[(strength >> shift & 15) - 2] for shift in (16, 12, 8, 4, 0))


# A hand is first added up into one integer, its tally: a hexadecimal digit for each suit and one for
# the wild cards, and above them an octal digit for each rank. Hands that differ only in their suits
# share one remembered answer, so there is no table to build at start-up.
_WILD = 1 << 16
_RANKS_AT = 20
_TALLY = {
    card: (1 << 4 * SUITS.index(card[1])) + (1 << _RANKS_AT + 3 * RANKS.index(card[0])) for card in PACK
}
_TALLY[JOKER] = _WILD
# Each suit's digit starts at 3, so that a fifth card of the suit sets the digit's top bit.
_SUITS_START = 0x3333
_FIVE_OF_A_SUIT = 0x8888
_FLUSH_OR_WILD = _FIVE_OF_A_SUIT | 15 * _WILD


def strength(cards: Sequence[Card], wild_ranks: tuple[str, ...] = ()) -> int:
    """The strength of the best five of five to seven cards."""
    if wild_ranks:
        cards = [JOKER if is_wild(card, wild_ranks) else card for card in cards]
    if len(cards) == 5:  # the usual case, spelled out for speed
        a, b, c, d, e = cards
        tally = _SUITS_START + _TALLY[a] + _TALLY[b] + _TALLY[c] + _TALLY[d] + _TALLY[e]
    else:
        tally = _SUITS_START
        for card in cards:
            tally += _TALLY[card]
    if tally & _FLUSH_OR_WILD:
        return _best_with_suits(cards, tally)
    return _best_natural(tally >> _RANKS_AT)


def forget() -> None:
    """Empty the caches, to measure ranking from cold. No answer depends on them."""
    for remembered in (_best_natural, _best_of_any_suit, _best_of_one_suit):
        remembered.cache_clear()


def best_five(cards: Sequence[Card], wild_ranks: tuple[str, ...] = ()) -> Cards:
    """The five cards that make the hand, in deciding order, each wild card where it stands in."""
    whole = strength(cards, wild_ranks)
    naturals_first = sorted(cards, key=lambda card: is_wild(card, wild_ranks))
    five = list(next(five for five in combinations(naturals_first, 5) if strength(five, wild_ranks) == whole))
    ordered = []
    for rank in ranks_of(whole):
        card = next(card for card in five if is_wild(card, wild_ranks) or card[0] == rank)
        five.remove(card)
        ordered.append(card)
    return tuple(ordered)


def _best_with_suits(cards: Sequence[Card], tally: int) -> int:
    wilds = tally // _WILD & 15
    best = _best_of_any_suit(tally >> _RANKS_AT, wilds)
    for digit, suit in enumerate(SUITS):
        if (tally >> 4 * digit & 15) - 3 + wilds >= 5:
            suited = sum([_TALLY[card] for card in cards if card[1] == suit])
            best = max(best, _best_of_one_suit(suited >> _RANKS_AT, wilds))
    return best


@cache
def _best_natural(counts: int) -> int:
    """A cache of its own, since a key of one integer is the quickest to look up."""
    return _best_of_any_suit.__wrapped__(counts, 0)


def _held(counts: int) -> dict[int, int]:
    """How many natural cards there are of each rank held, from the top."""
    return {rank: count for rank in _HIGH_TO_LOW if (count := counts >> 3 * (rank - 2) & 7)}


@cache
def _best_of_any_suit(counts: int, wilds: int) -> int:
    """The best hand that needs no flush."""
    held = _held(counts)

    def highest_group(size: int, wilds: int, other_than: int = 0) -> int:
        for rank, count in held.items():
            if count + wilds >= size and rank != other_than:
                return rank
        return 0

    # Two kickers never share a rank, or the hand would be in a higher category.
    def with_kickers(category: Category, *groups: int) -> int:
        return strength_of(category, [*groups, *[rank for rank in held if rank not in groups]][:5])

    if wilds >= 5:
        return strength_of("five_of_a_kind", [_ACE] * 5)
    if five := highest_group(5, wilds):
        return strength_of("five_of_a_kind", [five] * 5)
    # From here down, the largest group takes every wild card: a spare one would have made it larger.
    if four := highest_group(4, wilds):
        return with_kickers("four_of_a_kind", *[four] * 4)
    three = highest_group(3, wilds)
    if three and (pair := highest_group(2, 0, other_than=three)):
        return strength_of("full_house", [three] * 3 + [pair] * 2)
    if run := _highest_run(held, wilds):
        return strength_of("straight", run)
    if three:
        return with_kickers("three_of_a_kind", *[three] * 3)
    pair = highest_group(2, wilds)
    if pair and (second := highest_group(2, 0, other_than=pair)):
        return with_kickers("two_pair", pair, pair, second, second)
    if pair:
        return with_kickers("pair", pair, pair)
    return with_kickers("high_card")


@cache
def _best_of_one_suit(counts: int, wilds: int) -> int:
    """The best hand among five or more cards that are all of one suit, or wild."""
    held = _held(counts)
    if run := _highest_run(held, wilds):
        return strength_of("royal_flush" if run[0] == _ACE else "straight_flush", run)
    # A wild card never repeats a rank to make a flush.
    missing = [rank for rank in _HIGH_TO_LOW if rank not in held]
    ranks = [rank for rank, count in held.items() for _ in range(count)]
    return strength_of("flush", sorted(ranks + missing[:wilds], reverse=True)[:5])


def _highest_run(held: dict[int, int], wilds: int) -> range | None:
    """Five ranks in a row. An ace ends a run at the top or the bottom, and no run turns the corner."""
    if len(held) + wilds < 5:
        return None
    bits = sum([1 << rank for rank in held]) + (1 << 1 if _ACE in held else 0)
    for top in range(_ACE, 4, -1):
        if (bits >> top - 4 & 0b11111).bit_count() + wilds >= 5:
            return range(top, top - 5, -1)
    return None
