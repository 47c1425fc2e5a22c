"""Exactly how many of the dealer's hidden fours fail to qualify, lose and tie, given the cards seen."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from housebook.analysis import batch
from housebook.analysis.batch import CODES, FLUSH, NO_CARD, RANK_OF, WILD
from housebook.analysis.groups import CHOOSE, HELD, KINDS, OF_SIZE, PLUS, Ints, number_of, pool, ways
from housebook.engine.rules import Deck

_POOLS_AT_ONCE = 128
_SEATS_AT_ONCE = 1 << 16
_CHOOSE = CHOOSE[:, :5].T.astype(np.int32)  # four cards of the largest deck still fit


@cache
def _recipes() -> tuple[Ints, Ints]:
    """Each group as a smaller one, plus all its cards of its highest rank (a row of `_factors`)."""
    held = HELD[: OF_SIZE[4].stop]
    top = KINDS - 1 - (held[:, ::-1] > 0).argmax(1)
    return number_of(held * (np.arange(KINDS) != top[:, None])), held[np.arange(len(held)), top] * KINDS + top


class Holes(NamedTuple):
    """The groups of four that can lie under one upcard, weakest hand first."""

    groups: Ints
    strengths: Ints

    def below(self, pools: Ints, pool_of: Ints, limits: Ints) -> Ints:
        """How many fours make a hand weaker than each limit.

        `limits` has a column for each question, which is asked of the pool `pools[pool_of]`. `pool_of`
        must ascend. It is fastest if neighbouring questions have close limits.
        """
        smaller, factor = _recipes()
        places = np.searchsorted(self.strengths, limits)
        counts = np.zeros(limits.shape, np.int64)
        for start in range(0, len(pools), _POOLS_AT_ONCE):
            first, last = np.searchsorted(pool_of, [start, start + _POOLS_AT_ONCE])
            asked, columns = places[:, first:last], pool_of[first:last] - start
            factors = _CHOOSE[:, pools[start : start + _POOLS_AT_ONCE].T].reshape(5 * KINDS, -1)
            product = np.ones((OF_SIZE[3].stop, factors.shape[1]), np.int32)
            for size in OF_SIZE[1:4]:
                product[size] = product.take(smaller[size], 0) * factors.take(factor[size], 0)
            groups = self.groups[: asked.max()]
            fours = product.take(smaller[groups], 0)
            fours *= factors.take(factor[groups], 0)
            for row, ends in enumerate(asked):
                low, high = ends.min(), ends.max()
                running = np.concatenate([fours[:low].sum(0, np.int32, keepdims=True), fours[low:high]])
                counts[row, first:last] = running.cumsum(0, np.int32)[ends - low, columns]
        return counts


@lru_cache(maxsize=256)
def holes(deck: Deck, upcard_rank: int, suits: int = 4, flush: bool = False) -> Holes:
    """With one suit, only the fours that a flush improves: ranked as flushes, or as if they were none."""
    strengths = batch.shape_strengths()
    groups = np.arange(OF_SIZE[4].start, OF_SIZE[4].stop)
    shapes = PLUS[groups, upcard_rank] - OF_SIZE[5].start
    possible = ways(pool(deck, suits), shapes + OF_SIZE[5].start) > 0
    if suits == 1:
        possible &= strengths[shapes + FLUSH] > strengths[shapes]
    ranked = strengths[shapes[possible] + FLUSH * flush]
    order = np.argsort(ranked, kind="stable")
    return Holes(groups[possible][order], ranked[order])


def limits_of(strengths: Ints, qualifier: int) -> Ints:
    """A dealer's hand below the first has no game, below the second loses, and below the third ties."""
    return np.maximum(np.stack([np.zeros_like(strengths), strengths, strengths + 1]), qualifier)


def flush_correction(deck: Deck, upcard_rank: int, pools: Ints, pool_of: Ints, limits: Ints) -> Ints:
    """What the flushes of one suit, whose unseen cards are `pools`, change in a count made without suits."""
    as_flushes = holes(deck, upcard_rank, 1, True).below(pools, pool_of, limits)
    return as_flushes - holes(deck, upcard_rank, 1).below(pools, pool_of, limits)


def outcomes(below: Ints, fours: Ints | int) -> Ints:
    """From counts below the three limits to rows for no game, win, push and lose."""
    return np.stack([below[0], below[1] - below[0], below[2] - below[1], fours - below[2]])


def unseen(deck: Deck, seen: Ints) -> Ints:
    """For each row of cards seen, how many cards of each code are left."""
    left = np.tile(np.pad(batch.copies(deck), (0, NO_CARD + 1 - CODES)).astype(np.int16), (len(seen), 1))
    for cards in seen.T:
        left[np.arange(len(seen)), cards] -= 1
    return left[:, :CODES]


def face(deck: Deck, qualifier: int, hands: Ints, upcards: Ints, discards: Ints) -> Ints:
    """`outcomes` for seats that bet: a column for each."""
    counts = np.zeros((4, len(hands)), np.int64)
    strengths = batch.strengths(hands)
    order = np.lexsort((strengths, RANK_OF[upcards]))
    for start in range(0, len(order), _SEATS_AT_ONCE):
        some = order[start : start + _SEATS_AT_ONCE]
        ranks = RANK_OF[upcards[some]]
        for rank in np.flatnonzero(np.bincount(ranks)).tolist():
            seats = some[ranks == rank]
            left = unseen(deck, np.column_stack([hands[seats], upcards[seats], discards[seats]]))
            if left.min() < 0:
                raise ValueError("a seat saw more copies of a card than the deck holds")
            counts[:, seats] = _face_one_rank(
                deck, rank, left, upcards[seats], limits_of(strengths[seats], qualifier)
            )
    return counts


def _face_one_rank(deck: Deck, rank: int, left: Ints, upcards: Ints, limits: Ints) -> Ints:
    each = np.arange(len(left))
    naturals, wilds = left[:, :WILD].reshape(-1, KINDS - 1, 4), left[:, WILD]
    below = holes(deck, rank).below(np.column_stack([naturals.sum(2), wilds]), each, limits)
    for suit in range(4) if upcards[0] == WILD else [upcards & 3]:
        below += flush_correction(deck, rank, np.column_stack([naturals[each, :, suit], wilds]), each, limits)
    return outcomes(below, CHOOSE[left.sum(1), 4])
