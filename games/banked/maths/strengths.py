"""The strength of the seat's hand in each cell. Every strength is the engine's own answer, looked up."""

from functools import cache
from itertools import combinations, combinations_with_replacement

import numpy as np

from housebook.analysis import cache as disk
from housebook.analysis.groups import Ints
from housebook.engine.cards import PACK
from housebook.engine.ranking import Ranking, strength_in
from housebook.games.banked.maths.boards import Block, Level
from housebook.games.banked.maths.parameters import FLUSH

_DIGITS = 8 ** np.arange(13)  # a group of ranks is a number in base 8


@cache
def _every_group(ranking: Ranking, cards: int) -> tuple[Ints, Ints]:
    """Each group of ranks that one deck can deal, in order, and its strength without a flush."""
    ranks = np.array(list(combinations_with_replacement(range(13), cards)))
    ranks = ranks[(ranks[:, 4:] != ranks[:, :-4]).all(1)] if cards > 4 else ranks

    def ask_engine() -> bytes:
        hands = np.array(PACK, object)[4 * ranks + np.arange(cards) % 4].tolist()
        return np.array([strength_in(ranking, hand) for hand in hands], "<i4").tobytes()

    groups = _DIGITS[ranks].sum(1)
    order = groups.argsort()
    return groups[order], np.frombuffer(disk.kept(f"groups {ranking} {cards}", ask_engine), "<i4")[order]


def _plain(ranking: Ranking, cards: int, groups: Ints) -> Ints:
    """The strength of each group of ranks without a flush. One that cannot be dealt gets another's."""
    every, strengths = _every_group(ranking, cards)
    return strengths.take(np.searchsorted(every, groups), mode="clip")


@cache
def _suited(ranking: Ranking, cards: int) -> Ints:
    """The strength of each set of ranks in one suit, by its bits, or 0 if they are too few for a flush."""
    found = np.zeros(1 << 13, np.int32)
    for size in range(FLUSH[ranking], cards + 1):
        for ranks in combinations(range(13), size):
            found[sum(1 << rank for rank in ranks)] = strength_in(ranking, [PACK[4 * rank] for rank in ranks])
    return found


def _bits(kinds: Ints, suit: int) -> Ints:
    bits: Ints = ((kinds // 13 == suit) << kinds % 13).sum(1)
    return bits


class Strengths:
    """Of a holding and the board cards that are face up at one level."""

    def __init__(self, level: Level) -> None:
        shape, self._level = level.shape, level
        boards, self._group = np.unique(_DIGITS[level.boards % 13].sum(1), return_inverse=True)
        every = np.concatenate([block.holdings for block in level.blocks.values()])
        self._held = np.unique(_DIGITS[every % 13].sum(1))
        cards = shape.seat + level.boards.shape[1]
        self._plain = _plain(shape.ranking, cards, boards[:, None] + self._held)
        self._suited = _suited(shape.ranking, cards)

    def of(self, block: Block, boards: slice) -> Ints:
        """A row for each of these boards, and a column for each of the block's holdings."""
        columns = np.searchsorted(self._held, _DIGITS[block.holdings % 13].sum(1))
        best: Ints = self._plain[self._group[boards]].take(columns, 1)
        for suit in range(block.live):
            ranks = _bits(self._level.boards[boards], suit)[:, None] | _bits(block.holdings, suit)
            np.maximum(best, self._suited.take(ranks), out=best)
        return best


def with_each(ranking: Ranking, cards: Ints, draws: Ints) -> Ints:
    """The strength of some real cards together with each row of others."""
    size = len(cards) + draws.shape[1]
    best = _plain(ranking, size, _DIGITS[cards % 13].sum() + _DIGITS[draws % 13].sum(1))
    for suit in np.flatnonzero(
        np.bincount(cards // 13, minlength=4) + draws.shape[1] >= FLUSH[ranking]
    ).tolist():
        ranks = _bits(cards[None], suit) | _bits(draws, suit)
        best = np.maximum(best, _suited(ranking, size).take(ranks))
    return best


def lines_reached(least: tuple[int, ...], strengths: Ints) -> Ints:
    """The place in `least`, lowest first, of the highest least hand that each strength reaches."""
    # A table by a strength's first digits is quicker than a search. No least hand has more than two ranks.
    lines: Ints = _lines(least).take(strengths >> 12)
    return lines


@cache
def _lines(least: tuple[int, ...]) -> Ints:
    firsts = np.arange((least[-1] >> 12) + 256) << 12
    return (np.searchsorted(least, firsts, "right") - 1).clip(0).astype(np.int8)
