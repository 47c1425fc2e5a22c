"""How many hands of each strength a deck holds. Every strength is the engine's own answer."""

from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement
from math import comb, prod

import numpy as np

from housebook.analysis.groups import WILD_RANK, Ints, pool
from housebook.engine.cards import JOKER, PACK, is_wild
from housebook.engine.ranking import BEST_OF, Ranking, strength, strength_in
from housebook.engine.rules import Deck

_DIGITS = 8 ** np.arange(WILD_RANK)  # a group of ranks is a number in base 8
_MANY_WILDS = 3  # with so many, a hand may make a flush in two suits


def count_hands(deck: Deck, cards: int, ranking: Ranking) -> Counter[int]:
    """By the best five of five to seven cards, or by the three-card ranking."""
    if ranking == "three_card":
        return Counter(strength_in(ranking, hand) for hand in combinations(deck.cards, cards))
    counts, wild_cards = Counter[int](), int(pool(deck)[WILD_RANK])
    for wilds in range(min(cards, wild_cards) + 1):
        count = _by_ranks if wilds < _MANY_WILDS else _card_by_card
        for value, hands in count(deck, cards - wilds, wilds).items():
            counts[value] += hands * comb(wild_cards, wilds)
    return +counts


def _card_by_card(deck: Deck, naturals: int, wilds: int) -> Counter[int]:
    counts = Counter[int]()
    cards = [card for card in PACK if not is_wild(card, deck.wild_ranks)]
    for hand in combinations_with_replacement(cards, naturals):
        if hands := prod(comb(deck.decks, hand.count(card)) for card in set(hand)):
            counts[strength(hand + (JOKER,) * wilds)] += hands
    return counts


def _by_ranks(deck: Deck, naturals: int, wilds: int) -> Counter[int]:
    """As if there were no flushes. Then the hands that have one move to it, where it is the higher."""
    ranks, keys, hands = _groups(deck, naturals, 4)
    plain = _strengths(4 * ranks + np.arange(naturals) % 4, wilds)
    order, parts = keys.argsort(), [(plain, hands)]
    for size in range(BEST_OF - wilds, naturals + 1):
        ranks, suited_keys, suited = _groups(deck, size, 1)
        _, other_keys, others = _groups(deck, naturals - size, 3)
        without = plain[order[np.searchsorted(keys[order], suited_keys[:, None] + other_keys)]]
        flushes = 4 * suited[:, None] * others
        parts += [(without, -flushes), (np.maximum(without, _strengths(4 * ranks, wilds)[:, None]), flushes)]
    distinct, place = np.unique(np.concatenate([part.ravel() for part, _ in parts]), return_inverse=True)
    totals = np.zeros(len(distinct), np.int64)
    np.add.at(totals, place, np.concatenate([count.ravel() for _, count in parts]))
    return Counter(dict(zip(distinct.tolist(), totals.tolist(), strict=True)))


def _groups(deck: Deck, size: int, suits: int) -> tuple[Ints, Ints, Ints]:
    """Each group of ranks that so many suits can deal: its ranks, its number, and in how many ways."""
    ranks = _every_group(size)
    held = (ranks[:, :, None] == np.arange(WILD_RANK)).sum(1)
    choose = np.array([[comb(cards, taken) for taken in range(size + 1)] for cards in pool(deck, suits)])
    hands = choose[np.arange(WILD_RANK), held].prod(1)
    return ranks[hands > 0], held[hands > 0] @ _DIGITS, hands[hands > 0]


@cache
def _every_group(size: int) -> Ints:
    return np.array(list(combinations_with_replacement(range(WILD_RANK), size)), np.int8)


def _strengths(codes: Ints, wilds: int) -> Ints:
    hands = np.array(PACK, object)[codes].tolist()
    return np.array([strength(hand + [JOKER] * wilds) for hand in hands], np.int64)
