"""A slow ranking that follows the rules word for word, and shares no code with the engine."""

from collections import Counter
from itertools import combinations, combinations_with_replacement

RANKS = "23456789TJQKA"
LOWEST_FIRST = [
    *("high_card", "pair", "two_pair", "three_of_a_kind", "straight", "flush"),
    *("full_house", "four_of_a_kind", "straight_flush", "royal_flush", "five_of_a_kind"),
]


def _five(ranks, one_suit):
    """The highest category that five ranks fit, and the ranks in deciding order."""
    counts = Counter(ranks)
    shape = sorted(counts.values(), reverse=True)
    from_top = sorted(ranks, reverse=True)
    grouped = sorted(from_top, key=counts.get, reverse=True)
    run = [3, 2, 1, 0, -1] if from_top == [12, 3, 2, 1, 0] else from_top
    straight = run == list(range(run[0], run[0] - 5, -1))
    for category, fits, deciding in (
        ("five_of_a_kind", shape == [5], grouped),
        ("royal_flush", straight and one_suit and run[0] == 12, run),
        ("straight_flush", straight and one_suit, run),
        ("four_of_a_kind", shape == [4, 1], grouped),
        ("full_house", shape == [3, 2], grouped),
        ("flush", one_suit, from_top),
        ("straight", straight, run),
        ("three_of_a_kind", shape == [3, 1, 1], grouped),
        ("two_pair", shape == [2, 2, 1], grouped),
        ("pair", shape == [2, 1, 1, 1], grouped),
    ):
        if fits:
            return LOWEST_FIRST.index(category), deciding
    return 0, from_top


def _readings(cards, wild_ranks):
    for five in combinations(cards, 5):
        natural = [card for card in five if card != "JK" and card[0] not in wild_ranks]
        ranks = [RANKS.index(card[0]) for card in natural]
        for stand_ins in combinations_with_replacement(range(13), 5 - len(natural)):
            repeats = len(set(stand_ins) - set(ranks)) < len(stand_ins)
            yield _five([*ranks, *stand_ins], len({card[1] for card in natural}) <= 1 and not repeats)


def order(cards, wild_ranks=()):
    """Try every five cards, and every rank for each wild one. A higher hand sorts later."""
    return max(_readings(cards, wild_ranks))


def rank(cards, wild_ranks=()):
    """Such as ("two_pair", "JJ449")."""
    category, ranks = order(cards, wild_ranks)
    return LOWEST_FIRST[category], "".join(RANKS[index] for index in ranks)
