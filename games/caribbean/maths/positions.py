"""Every first decision of a Caribbean game, and how the dealer's hidden fours fall in each.

A *position* is a hand and an upcard. Positions that differ only in the names of suits, or in suits that
cannot make the dealer a flush, share one *case*. None of this depends on the paytable.
"""

import io
from functools import lru_cache
from itertools import product
from math import comb
from typing import NamedTuple

import numpy as np

from housebook.analysis import batch, cache
from housebook.analysis.batch import CODES, FLUSH, RANK_OF, SHAPES, WILD
from housebook.analysis.groups import HELD, KINDS, OF_SIZE, PLUS, WILD_RANK, Ints, pool, ways
from housebook.engine.rules import Deck
from housebook.games.caribbean.maths import dealer
from housebook.games.caribbean.maths.parameters import hidden_fours


class Positions(NamedTuple):
    hands: Ints  # one for each set of hands that differ only in the names of suits; codes ascend
    hand_weights: Ints  # how many real hands each stands for
    views: Ints  # for each hand and suit: the number of its shape together with its cards of that suit
    # The rest have an entry for each case: every view with every natural rank of upcard in its suit,
    # and then, if the deck has wild cards, every hand with a wild upcard.
    shapes: Ints
    upcard_ranks: Ints
    weights: Ints  # how many real positions the case stands for
    outcomes: Ints  # rows for no game, win, push and lose, if the seat bets

    def cases(self, hands: Ints) -> Ints:
        """The case of each of these hands with each code of upcard."""
        cases = np.zeros((len(hands), CODES), np.int32)
        cases[:, :WILD] = np.tile(self.views[hands] * WILD_RANK, WILD_RANK) + RANK_OF[:WILD]
        if self.upcard_ranks[-1] == WILD_RANK:
            cases[:, WILD] = len(self.weights) - len(self.hands) + hands
        return cases


@lru_cache(maxsize=2)
def positions(deck: Deck, qualifier: int) -> Positions:
    def packed() -> bytes:
        file = io.BytesIO()
        for array in count(deck, qualifier):
            np.save(file, array, allow_pickle=False)
        return file.getvalue()

    file = io.BytesIO(cache.kept(f"positions {deck!r} {qualifier}", packed))
    return Positions(*(np.load(file, allow_pickle=False) for _ in Positions._fields))


def count(deck: Deck, qualifier: int) -> Positions:
    hands, hand_weights, in_suit = _distinct_hands(deck)
    hand_shapes = batch.shapes(hands)
    keys, views = np.unique(in_suit * SHAPES + hand_shapes[:, None], return_inverse=True)
    views = views.reshape(-1, 4)
    view_groups, view_shapes = np.divmod(keys, SHAPES)
    view_weights = np.bincount(views.ravel(), np.repeat(hand_weights, 4)).astype(np.int64)

    plain = _without_suits(deck, qualifier, view_shapes)
    flushes = _flushes(deck, qualifier, view_groups, view_shapes)
    upcards_left = pool(deck, 1) - HELD[view_groups]
    below = (plain[:, view_shapes] + flushes)[:, :, :WILD_RANK].reshape(3, -1)
    weights = (view_weights[:, None] * upcards_left[:, :WILD_RANK]).ravel()
    shapes = np.repeat(view_shapes.astype(np.int16), WILD_RANK)
    ranks = np.tile(np.arange(WILD_RANK, dtype=np.uint8), len(keys))
    if pool(deck)[WILD_RANK]:  # under a wild upcard, a flush of any suit can lie
        wild = plain[:, hand_shapes, WILD_RANK] + flushes[:, views, WILD_RANK].sum(2, np.int32)
        below = np.concatenate([below, wild], 1)
        weights = np.concatenate([weights, hand_weights * upcards_left[views[:, 0], WILD_RANK]])
        shapes = np.concatenate([shapes, hand_shapes])
        ranks = np.concatenate([ranks, np.full(len(hands), WILD_RANK, np.uint8)])
    outcomes = dealer.outcomes(below, hidden_fours(deck))
    return Positions(hands, hand_weights, views.astype(np.int32), shapes, ranks, weights, outcomes)


def _without_suits(deck: Deck, qualifier: int, shapes: Ints) -> Ints:
    """Counts below the three limits, by shape and upcard rank, as if the dealer could have no flush."""
    strengths = batch.shape_strengths()
    shapes = np.flatnonzero(np.bincount(shapes))
    shapes = shapes[np.argsort(strengths[shapes], kind="stable")]
    left = pool(deck) - HELD[OF_SIZE[5]][shapes % FLUSH]
    limits = dealer.limits_of(strengths[shapes], qualifier)
    below = np.zeros((3, SHAPES, KINDS), np.int32)
    for rank in np.flatnonzero(pool(deck)).tolist():
        below[:, shapes, rank] = dealer.holes(deck, rank).below(
            _less(left, rank), np.arange(len(left)), limits
        )
    return below


def _flushes(deck: Deck, qualifier: int, groups: Ints, shapes: Ints) -> Ints:
    """What flushes in each view's suit change in those counts, by view and upcard rank."""
    groups, pool_of = np.unique(groups, return_inverse=True)
    left, limits = pool(deck, 1) - HELD[groups], dealer.limits_of(batch.shape_strengths()[shapes], qualifier)
    change = np.zeros((3, len(shapes), KINDS), np.int32)
    for rank in np.flatnonzero(pool(deck)).tolist():
        change[:, :, rank] = dealer.flush_correction(deck, rank, _less(left, rank), pool_of, limits)
    return change


def _less(pools: Ints, rank: int) -> Ints:
    """Without the upcard. Where none was left the case has no weight, and any count will do."""
    left: Ints = np.maximum(pools - (np.arange(KINDS) == rank), 0)
    return left


def _distinct_hands(deck: Deck) -> tuple[Ints, Ints, Ints]:
    """Hands whose suits run from the longest to the shortest, their weights, and their group in each suit.

    A suit's group includes the hand's wild cards.
    """
    suit_ways = ways(pool(deck, 1), slice(None)) * (HELD[:, WILD_RANK] == 0)
    of_length = [np.flatnonzero(suit_ways[size]) + size.start for size in OF_SIZE]
    wild_cards = int(pool(deck)[WILD_RANK])
    hands, weights, groups = [], [], []
    for lengths in product(range(6), repeat=4):
        wilds = 5 - sum(lengths)
        if not 0 <= wilds <= wild_cards or list(lengths) != sorted(lengths, reverse=True):
            continue
        grid = np.meshgrid(*(of_length[length] for length in lengths), indexing="ij")
        suits = np.stack(grid, -1).reshape(-1, 4)
        suits = suits[(suits[:, :-1] >= suits[:, 1:]).all(1)]
        # 24 ways to name the suits, less those that only swap suits holding the same ranks
        alike = np.prod([(suits[:, : suit + 1] == suits[:, [suit]]).sum(1) for suit in range(4)], 0)
        weights.append(24 // alike * suit_ways[suits].prod(1) * comb(wild_cards, wilds))
        cards = [4 * _ranks(suits[:, suit], length) + suit for suit, length in enumerate(lengths)]
        hands.append(
            np.sort(np.column_stack([*cards, np.full((len(suits), wilds), WILD)]), 1).astype(np.uint8)
        )
        for _ in range(wilds):
            suits = PLUS[suits, WILD_RANK]
        groups.append(suits)
    return np.concatenate(hands), np.concatenate(weights), np.concatenate(groups)


def _ranks(groups: Ints, size: int) -> Ints:
    held = HELD[OF_SIZE[size]]
    ranks = np.repeat(np.tile(np.arange(KINDS), len(held)), held.ravel()).reshape(len(held), size)
    return ranks[groups - OF_SIZE[size].start]
