"""How many hands of each category a deck holds, in the order of CATEGORIES."""

import numpy as np

from housebook.analysis import batch
from housebook.analysis.groups import FIVES, HELD, KINDS, OF_SIZE, WILD_RANK, Ints, pool, ways
from housebook.engine.ranking import CATEGORIES
from housebook.engine.rules import Deck


def _add_up(*parts: tuple[Ints, Ints]) -> Ints:
    counts = np.zeros(len(CATEGORIES), np.int64)
    for strengths, hands in parts:
        np.add.at(counts, batch.categories(strengths), hands)
    return counts


def of_five(deck: Deck) -> list[int]:
    plain, suited = batch.shape_strengths().reshape(2, -1)
    flushes = 4 * ways(pool(deck, 1), OF_SIZE[5])
    return list(map(int, _add_up((plain, ways(pool(deck), OF_SIZE[5]) - flushes), (suited, flushes))))


def of_six(deck: Deck) -> list[int]:
    """By the best five. Each six is met as five cards and one more, so six times over."""
    six = np.broadcast_arrays(*FIVES.T[:, :, None], np.arange(KINDS))
    fives = [
        [table[*six[:place], *six[place + 1 :]] for table in batch.shape_by_ranks()] for place in range(6)
    ]
    plain, suited = batch.shape_strengths()[np.array(fives)].max(0)
    five_suited = np.maximum(plain, batch.shape_strengths()[batch.FLUSH :, None])

    every = ways(pool(deck), OF_SIZE[5])[:, None] * (pool(deck) - HELD[OF_SIZE[5]])
    flushes = 4 * ways(pool(deck, 1), OF_SIZE[5])[:, None]
    six_of_a_suit = flushes * (pool(deck, 1) - HELD[OF_SIZE[5]])
    one_off_suit = 6 * flushes * pool(deck, 3) * (np.arange(KINDS) != WILD_RANK)
    counts = _add_up(
        (plain, every - six_of_a_suit - one_off_suit), (suited, six_of_a_suit), (five_suited, one_off_suit)
    )
    return list(map(int, counts // 6))
