"""Slow, literal counts over real cards, against which the analysis is checked."""

from collections import Counter
from functools import cache
from itertools import chain, combinations

import numpy as np

from housebook.analysis import batch


def without(deck, *seen):
    left = Counter(deck.cards)
    left.subtract(chain(*seen))
    assert min(left.values()) >= 0
    return list(left.elements())


def codes(deck, cards):
    return np.array([batch.card_codes(deck.wild_ranks)[card] for card in cards], np.uint8)


@cache
def choices(cards, taken):
    return np.fromiter(chain.from_iterable(combinations(range(cards), taken)), np.uint8).reshape(-1, taken)


def completions(deck, held, left):
    """Every five that holds `held`, with the rest from `left`."""
    drawn = codes(deck, left)[choices(len(left), 5 - len(held))]
    return np.hstack([np.tile(codes(deck, held), (len(drawn), 1)), drawn])


def dealer_outcomes(deck, qualifier, hand, upcard, discards=()):
    """No game, win, push and lose, over every hidden four."""
    theirs = batch.strengths(completions(deck, [upcard], without(deck, hand, [upcard], discards)))
    ours, plays = batch.strengths(codes(deck, hand)[None])[0], theirs[theirs >= qualifier]
    return [len(theirs) - len(plays), (plays < ours).sum(), (plays == ours).sum(), (plays > ours).sum()]
