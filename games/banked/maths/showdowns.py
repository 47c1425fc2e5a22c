"""What the seat faces once the whole board is out: its own hand, and how the dealer's holdings compare.

No paytable enters these counts, so they are cached. Millions of cells share a far smaller number of
distinct *showdowns*, and each is priced once.
"""

from collections.abc import Callable
from functools import lru_cache
from io import BytesIO
from itertools import combinations
from typing import NamedTuple

import numpy as np

from housebook.analysis import cache
from housebook.analysis.groups import Ints
from housebook.games.banked.maths.boards import boards_of, holding_numbers, holdings, runs, ways
from housebook.games.banked.maths.parameters import Shape
from housebook.games.banked.maths.prices import OUTCOMES, least_hands
from housebook.games.banked.maths.strengths import Strengths, lines_reached

_BITS = 15  # for a count of the dealer's holdings, which is at most 18,424


class Showdowns(NamedTuple):
    of_cell: Ints  # the showdown of each cell of the last level
    lines: Ints  # of each showdown: the seat's hand, as a place in `least_hands`
    counts: Ints  # a row for each of OUTCOMES: how many of the dealer's holdings give it in each showdown

    def possible(self) -> list[tuple[int, int]]:
        """Each hand and outcome that some deal gives."""
        # Cells that cannot be dealt share one showdown: the lowest hand, which loses to every holding.
        dealt = (self.lines > 0) | (self.counts[OUTCOMES.index("lose")] < self.counts.sum(0))
        return [
            (line, outcome)
            for outcome, counts in enumerate(self.counts)
            for line in np.unique(self.lines[dealt & (counts > 0)]).tolist()
        ]


def showdowns(shape: Shape, qualifier: int, advance: Callable[[float], None]) -> Showdowns:
    """`advance` is told the share of the work that is done."""
    key = f"showdowns {shape!r} {qualifier}"
    try:
        return _cached(key, shape.dealer_holdings)
    except KeyError:
        of_cell, packed = _count(shape, qualifier, advance)
    file = BytesIO()
    np.save(file, of_cell)
    np.save(file, packed)
    cache.write(key, file.getvalue())
    return _unpacked(of_cell, packed, shape.dealer_holdings)


@lru_cache(maxsize=2)
def _cached(key: str, every: int) -> Showdowns:
    if (content := cache.read(key)) is None:
        raise KeyError(key)
    file = BytesIO(content)
    return _unpacked(np.load(file), np.load(file), every)


def _unpacked(of_cell: Ints, packed: Ints, every: int) -> Showdowns:
    lower, not_higher, unqualified, lines = (packed >> _BITS * place & (1 << _BITS) - 1 for place in range(4))
    compared = np.stack([0 * lower, lower, not_higher, np.full_like(lower, every)])
    no_game = np.diff(np.minimum(compared, unqualified), axis=0)  # those that fail are the lowest of all
    return Showdowns(of_cell, lines, np.concatenate([np.diff(compared, axis=0) - no_game, no_game]))


def _count(shape: Shape, qualifier: int, advance: Callable[[float], None]) -> tuple[Ints, Ints]:
    """The showdown of each cell, and each showdown's hand and counts, packed into one number."""
    level, least = boards_of(shape).levels[-1], least_hands(shape.ranking)
    strengths, of_cell = Strengths(level), np.empty(level.size, np.int32)
    found, cells, numbered = [], 0, 0
    for block in level.blocks.values():
        parts = _parts(block.live, shape.dealer)
        for boards in block.runs():
            hands, left = strengths.of(block, boards), level.left[boards]
            weights = ways(left, block.holdings)
            packed = lines_reached(least, hands).astype(np.int64) << 3 * _BITS
            if shape.dealer:
                for place, count in enumerate(_against_dealer(hands, weights, left, parts, qualifier)):
                    packed += count << _BITS * place
            else:
                packed += 1 + (1 << _BITS)  # as if against one holding that always loses
            distinct, number = np.unique((packed * (weights > 0)).ravel(), return_inverse=True)
            of_cell[cells : cells + hands.size] = numbered + number
            found.append(distinct)
            cells, numbered = cells + hands.size, numbered + len(distinct)
            advance(cells / level.size)
    distinct, number = np.unique(np.concatenate(found), return_inverse=True)
    for run in runs(level.size):
        of_cell[run] = number.take(of_cell[run])
    return of_cell, distinct


_Parts = list[tuple[Ints, list[Ints]]]


def _parts(live: int, cards: int) -> _Parts:
    """For each size short of a holding: every part of that size, and which of them each holding has."""
    whole = holdings(live, cards)
    return [
        (
            holdings(live, size),
            [holding_numbers(live, whole[:, list(places)]) for places in combinations(range(cards), size)],
        )
        for size in range(cards)
    ]


def _against_dealer(hands: Ints, weights: Ints, left: Ints, parts: _Parts, qualifier: int) -> Ints:
    """How many of the dealer's holdings are lower than each of the seat's, are not higher, and fail.

    The dealer cannot hold the seat's cards. So by inclusion and exclusion: all holdings, less those with one
    of the seat's cards, plus those with two, and so on.
    """
    rows = np.arange(len(hands))[:, None]
    order = hands.argsort(1)
    ordered = np.take_along_axis(hands, order, 1)
    steps = np.diff(ordered, prepend=-1) > 0
    place = np.empty(hands.shape, np.intp)  # how many distinct strengths on the board are lower
    np.put_along_axis(place, order, steps.cumsum(1) - 1, 1)
    failing = (steps & (ordered < qualifier)).sum(1, keepdims=True)
    width = int(place.max()) + 2

    counts = np.zeros((3, *hands.shape))  # whole numbers, far too small for a float to round
    for size, (every_part, held) in enumerate(parts):
        starts = [(rows * len(every_part) + part) * width for part in held]
        cells = [start + place for start in starts]
        with_part = np.bincount(
            np.ravel(cells) + 1, np.tile(weights.ravel(), len(held)), len(hands) * len(every_part) * width
        )
        below = with_part.reshape(-1, width).cumsum(1)
        # The count is for all the sets of real cards that a part stands for, and the seat holds one.
        alike = ways(left, every_part).clip(1) * (-1.0) ** size
        for part, start, cell in zip(held, starts, cells, strict=True):
            sets = alike.take(part, 1)
            for count, index in zip(counts, (cell, cell + 1, start + failing), strict=True):
                count += below.take(index) / sets
    itself = (-1) ** len(parts)
    counts[1] += itself
    counts[2] += itself * (hands < qualifier)
    return counts.astype(np.int64)
