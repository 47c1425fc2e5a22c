"""Which hand is higher: five to seven cards, from any number of decks, with or without wild cards.

A hand's strength is one integer of six hexadecimal digits: its category, then the ranks of its best
five cards in the order in which they decide a tie. Jacks and fours with a nine is 0x2BB449.
Higher wins, and equal ties. A hand of fewer cards has zeros for the ranks that it lacks.

The three-card ranking has its own order of categories, which it numbers from 0x10. So a strength
says which ranking it belongs to, and only those of one ranking are compared.
"""

from collections.abc import Sequence
from itertools import combinations, pairwise
from math import prod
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

Ranking = Literal["five_card", "three_card"]
RANKINGS: dict[Ranking, tuple[Category, ...]] = {  # lowest first
    "five_card": CATEGORIES,
    "three_card": (
        "high_card",
        "pair",
        "flush",
        "straight",
        "three_of_a_kind",
        "straight_flush",
        "royal_flush",
    ),
}
_FIRST_NUMBER: dict[Ranking, int] = {"five_card": 0, "three_card": 0x10}
_CATEGORY_NUMBER = {
    ranking: {category: number for number, category in enumerate(categories, _FIRST_NUMBER[ranking])}
    for ranking, categories in RANKINGS.items()
}
_CATEGORY = {number: category for each in _CATEGORY_NUMBER.values() for category, number in each.items()}

BEST_OF = 5  # the cards that make a hand

_ACE = 14
_NUMBER = {card: RANKS.index(card[0]) + 2 for card in PACK}


def strength_of(category: Category, ranks: Sequence[int], ranking: Ranking = "five_card") -> int:
    """`ranks` are up to five numbers, from 2 to 14 for an ace; the ace of A-2-3-4-5 is 1."""
    a, b, c, d, e = ranks if len(ranks) == BEST_OF else (*ranks, 0, 0, 0, 0, 0)[:BEST_OF]
    return _CATEGORY_NUMBER[ranking][category] << 20 | a << 16 | b << 12 | c << 8 | d << 4 | e


def category_of(strength: int) -> Category:
    return _CATEGORY[strength >> 20]


def ranking_of(strength: int) -> Ranking:
    return "three_card" if strength >> 20 >= _FIRST_NUMBER["three_card"] else "five_card"


def ranks_of(strength: int) -> str:
    """The ranks in the order in which they decide a tie, such as `JJ449` or `5432A`."""
    # The low ace, 1, is at index -1, which is the ace again.
    return "".join(RANKS[rank - 2] for shift in (16, 12, 8, 4, 0) if (rank := strength >> shift & 15))


def three_card_strength(cards: Sequence[Card]) -> int:
    """Three cards of one deck, with none wild."""
    a, b, c = cards
    high, middle, low = sorted((_NUMBER[a], _NUMBER[b], _NUMBER[c]), reverse=True)
    if (high, middle, low) == (_ACE, 3, 2):
        high, middle, low = 3, 2, 1
    suited = a[1] == b[1] == c[1]
    category: Category
    if high == low:
        category = "three_of_a_kind"
    elif middle in (high, low):
        category = "pair"
        high, low = middle, high + low - middle  # the pair comes before the odd card
    elif high - low == 2:
        category = "straight" if not suited else "royal_flush" if high == _ACE else "straight_flush"
    else:
        category = "flush" if suited else "high_card"
    return strength_of(category, (high, middle, low), "three_card")


def strength_in(ranking: Ranking, cards: Sequence[Card], wild_ranks: tuple[str, ...] = ()) -> int:
    """A hand's strength in either ranking. Fewer than five cards make no straight or flush of five."""
    if ranking == "three_card":
        return three_card_strength(cards)
    if len(cards) < BEST_OF:
        return _best_of_any_suit(*_ranks_and_wilds(_wild_as_jokers(cards, wild_ranks)))
    return strength(cards, wild_ranks)


# The rules. `ranks` are those of the natural cards, highest first, and `wilds` counts the other cards.


def _best_of_any_suit(ranks: list[int], wilds: int) -> int:
    """The best hand that needs no flush."""
    if wilds >= 5:
        return strength_of("five_of_a_kind", [_ACE] * 5)
    # The largest group takes every wild card. Of equal groups, the highest comes first.
    # Five is enough, so six deuces do not displace five of a higher rank.
    size = top = 0
    for rank in ranks:
        if size < 5 and (count := ranks.count(rank) + wilds) > size:
            size, top = count, rank
    rest = [rank for rank in ranks if rank != top]
    pair = 0  # the highest pair outside that group
    for higher, lower in pairwise(rest):
        if higher == lower:
            pair = higher
            break

    if size >= 5:
        return strength_of("five_of_a_kind", [top] * 5)
    if size == 4:
        return strength_of("four_of_a_kind", [top] * 4 + rest[:1])
    if size == 3 and pair:
        return strength_of("full_house", [top] * 3 + [pair] * 2)
    if run := _highest_run(ranks, wilds):
        return strength_of("straight", run)
    if size == 3:
        return strength_of("three_of_a_kind", [top] * 3 + rest[:2])
    if size == 2 and pair:
        kicker = rest[2:3] if rest[0] == pair else rest[:1]
        return strength_of("two_pair", [top, top, pair, pair, *kicker])
    if size == 2:
        return strength_of("pair", [top] * 2 + rest[:3])
    return strength_of("high_card", ranks[:5])


def _best_of_one_suit(ranks: list[int], wilds: int) -> int:
    """The best hand among five or more cards that are all of one suit, or wild."""
    if run := _highest_run(ranks, wilds):
        return strength_of("royal_flush" if run[0] == _ACE else "straight_flush", run)
    # A wild card never repeats a rank to make a flush.
    missing = [rank for rank in range(_ACE, 1, -1) if rank not in ranks]
    return strength_of("flush", sorted(ranks + missing[:wilds], reverse=True)[:5])


# Five ranks in a row, highest first. An ace ends a run at the top or the bottom: none turns the corner.
_RUNS = [
    (range(top, top - 5, -1), {_ACE if rank == 1 else rank for rank in range(top, top - 5, -1)})
    for top in range(_ACE, 4, -1)
]


def _highest_run(ranks: list[int], wilds: int) -> range | None:
    """The highest five in a row, where each wild card fills one gap."""
    held = set(ranks)
    if len(held) + wilds >= 5:
        for run, needed in _RUNS:
            if needed <= held or (wilds and len(needed - held) <= wilds):
                return run
    return None


# The rules end here. A hand is worth its best of any suit or, with five cards of one suit, the best of
# those if that is higher. `strength` says just that, quickly.
#
# The rules are applied once to each pattern of ranks, when it is first met, and the answer is kept.
# So there is no table to build at start-up. A pattern is the product of one prime for each card's
# rank, which is the same in any order and differs for any other ranks.
_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41)
_PRIME = {card: _PRIMES[RANKS.index(card[0])] for card in PACK} | {JOKER: 43}
_known_of_any_suit: dict[int, int] = {}
_known_of_one_suit: dict[int, int] = {}

# Each suit is a hexadecimal digit, and a wild card is of all four. Counted up from 3, the fifth card
# of a suit sets its digit's top bit.
_SUIT = {card: 1 << 4 * SUITS.index(card[1]) for card in PACK} | {JOKER: 0x1111}
_THREES, _TOP_BITS = 0x3333, 0x8888


def strength(cards: Sequence[Card], wild_ranks: tuple[str, ...] = ()) -> int:
    """The strength of the best five of five to seven cards."""
    if wild_ranks:
        cards = _wild_as_jokers(cards, wild_ranks)
    p, s = _PRIME, _SUIT
    if len(cards) == 5:  # the usual sizes are spelled out, since a loop is slower
        a, b, c, d, e = cards
        pattern = p[a] * p[b] * p[c] * p[d] * p[e]
        flush = (suit := s[a] & s[b]) and suit & s[c] & s[d] & s[e]
    elif len(cards) == 7:
        a, b, c, d, e, f, g = cards
        pattern = p[a] * p[b] * p[c] * p[d] * p[e] * p[f] * p[g]
        flush = (_THREES + s[a] + s[b] + s[c] + s[d] + s[e] + s[f] + s[g]) & _TOP_BITS
    else:
        pattern = prod(map(p.__getitem__, cards))
        flush = sum(map(s.__getitem__, cards), _THREES) & _TOP_BITS
    try:
        best = _known_of_any_suit[pattern]
    except KeyError:
        best = _known_of_any_suit[pattern] = _best_of_any_suit(*_ranks_and_wilds(cards))
    return max(best, _best_flush(cards, flush)) if flush else best


def _wild_as_jokers(cards: Sequence[Card], wild_ranks: tuple[str, ...]) -> list[Card]:
    return [JOKER if is_wild(card, wild_ranks) else card for card in cards]


def _best_flush(cards: Sequence[Card], suits: int) -> int:
    """`suits` has a digit above zero for each suit with five cards. Wild cards can complete several."""
    best = 0
    for digit in (0x000F, 0x00F0, 0x0F00, 0xF000):
        if suits & digit:
            suited = [card for card in cards if _SUIT[card] & digit]
            pattern = prod(map(_PRIME.__getitem__, suited))
            if pattern not in _known_of_one_suit:
                _known_of_one_suit[pattern] = _best_of_one_suit(*_ranks_and_wilds(suited))
            best = max(best, _known_of_one_suit[pattern])
    return best


def _ranks_and_wilds(cards: Sequence[Card]) -> tuple[list[int], int]:
    ranks = [_NUMBER[card] for card in cards if card != JOKER]
    ranks.sort(reverse=True)
    return ranks, len(cards) - len(ranks)


def forget() -> None:
    """Empty the caches, to measure ranking from cold. No answer depends on them."""
    _known_of_any_suit.clear()
    _known_of_one_suit.clear()


def best_five(
    cards: Sequence[Card], wild_ranks: tuple[str, ...] = (), ranking: Ranking = "five_card"
) -> Cards:
    """The cards that make the hand, five at most, in deciding order, each wild card where it stands in."""
    whole = strength_in(ranking, cards, wild_ranks)
    naturals_first = sorted(cards, key=lambda card: is_wild(card, wild_ranks))
    choices = combinations(naturals_first, min(BEST_OF, len(cards)))
    five = list(next(five for five in choices if strength_in(ranking, five, wild_ranks) == whole))
    ordered = []
    for rank in ranks_of(whole):
        card = next(card for card in five if is_wild(card, wild_ranks) or card[0] == rank)
        five.remove(card)
        ordered.append(card)
    return tuple(ordered)
