"""Boards and holdings in classes, and sums over the next board card.

Suits matter only to a flush. A suit is *live* on a board while a holding and the board cards to come can
still make a flush in it. Live suits are numbered from 0, in an order that does not depend on their names,
and all others count as the one suit `DEAD`. A card's *kind* is 13 x that number + its rank.

A *level* is the game with so many board cards face up. It has a *cell* for each class of board and each
holding, by kinds. So the 2,598,960 boards of five come to 42,783 classes, with 338 holdings at most.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from housebook.analysis.groups import Ints
from housebook.games.banked.maths.parameters import FLUSH, Shape

DEAD = 4
KINDS = 13 * (DEAD + 1)
_RUN_CELLS = 1 << 16


def _keys(kinds: Ints) -> Ints:
    """One number for each row of kinds, whatever their order."""
    keys: Ints = np.sort(kinds).astype(np.int64) @ KINDS ** np.arange(kinds.shape[-1])[::-1]
    return keys


def _renamed(kinds: Ints, suits: Ints) -> Ints:
    """`suits` has a row for each row of kinds, with the new number of each suit."""
    renamed: Ints = 13 * np.take_along_axis(suits, kinds // 13, -1) + kinds % 13
    return renamed


def _copies(live: int) -> Ints:
    """How many cards of each kind a full deck has."""
    return np.repeat([*(int(suit < live) for suit in range(4)), 4 - live], 13)


@cache
def holdings(live: int, cards: int) -> Ints:
    """A row of kinds, lowest first, for each holding of so many cards."""
    copies = _copies(live)
    rows = np.array(list(combinations_with_replacement(np.flatnonzero(copies).tolist(), cards)), np.intp)
    possible: Ints = rows[ways(copies[None], rows)[0] > 0]
    return possible


@cache
def _holding_keys(live: int, cards: int) -> Ints:
    return _keys(holdings(live, cards))


def holding_numbers(live: int, kinds: Ints) -> Ints:
    return np.searchsorted(_holding_keys(live, kinds.shape[-1]), _keys(kinds))


def ways(left: Ints, held: Ints) -> Ints:
    """In how many ways each holding can be dealt, for each row of the cards that are left of each kind."""
    count = np.ones((len(left), len(held)), np.int16)
    orders = np.ones(len(held), np.int16)
    for place in range(held.shape[1]):
        repeats = (held[:, :place] == held[:, place, None]).sum(1, np.int16)
        count *= (left[:, held[:, place]] - repeats).clip(0)
        orders *= repeats + 1
    return count // orders


class Block(NamedTuple):
    """The boards of a level that have the same number of live suits. Their cells make a table."""

    live: int
    boards: slice
    holdings: Ints
    cells: slice

    def of(self, values: Ints) -> Ints:
        return values[self.cells].reshape(-1, len(self.holdings))

    def runs(self) -> Iterator[slice]:
        return runs(self.boards.stop - self.boards.start, len(self.holdings), self.boards.start)


class Level:
    def __init__(self, shape: Shape, boards: Ints, live: Ints) -> None:
        """`boards` has a row of kinds for each class, and those with fewer live suits come first."""
        self.shape, self.boards, self.live = shape, boards, live
        in_deck = np.tile(np.isin(np.arange(13), shape.ranks), DEAD + 1)
        self.left = (np.array([_copies(suits) for suits in range(5)]) * in_deck).astype(np.int8)[live]
        for kinds in boards.T:
            self.left[np.arange(len(boards)), kinds] -= 1
        widths = np.array([len(holdings(suits, shape.seat)) for suits in range(5)])[live]
        self.first_cells = widths.cumsum() - widths
        self.size = int(widths.sum())
        self.blocks: dict[int, Block] = {}
        for suits in np.unique(live).tolist():
            start, stop = np.searchsorted(live, [suits, suits + 1]).tolist()
            held, first = holdings(suits, shape.seat), int(self.first_cells[start])
            cells = slice(first, first + (stop - start) * len(held))
            self.blocks[suits] = Block(suits, slice(start, stop), held, cells)


@dataclass
class _Link:
    """The next cards that renumber the suits in one way."""

    before: Block
    after: Block
    rows: Ints  # the boards before that have such a card
    cards: csr_array  # how many lead from each of those to each board after
    columns: Ints  # what each holding before is called after

    @cached_property
    def keeps_cells(self) -> bool:
        """Whether every board has such a card, and every holding keeps its number."""
        every_board = len(self.rows) == self.before.boards.stop - self.before.boards.start
        return every_board and np.array_equal(self.columns, np.arange(len(self.after.holdings)))

    @cached_property
    def backwards(self) -> list[tuple[slice, csr_array]]:
        return [(run, self.cards[run]) for run in runs(len(self.rows), len(self.columns))]

    @cached_property
    def forwards(self) -> list[tuple[slice, csr_array]]:
        cards = self.cards.T.tocsr()
        return [(run, cards[run]) for run in runs(cards.shape[0], len(self.after.holdings))]


class Step:
    """From one level to the next, by turning up a card."""

    def __init__(self, before: Level) -> None:
        shape, self.before = before.shape, before
        board, kind = np.nonzero(before.left)
        cards: Ints = np.column_stack([before.boards[board], kind]).astype(np.int8)
        ranks, counts = np.zeros((2, len(cards), DEAD + 1), np.int32)
        for column in cards.T:
            ranks[np.arange(len(cards)), column // 13] += np.int32(1) << column % 13
            counts[np.arange(len(cards)), column // 13] += 1
        to_come = shape.board - cards.shape[1] + shape.seat
        live = (np.arange(DEAD + 1) < before.live[board, None]) & (counts + to_come >= FLUSH[shape.ranking])
        order = np.where(live, -ranks, 1).argsort(1, kind="stable")
        suits = np.where(live, order.argsort(1), DEAD).astype(np.int8)
        cards, lives = _renamed(cards, suits), live.sum(1)
        keys = lives * KINDS**5 + _keys(cards)
        _, first, reached = np.unique(keys, return_index=True, return_inverse=True)
        self.after = Level(shape, cards[first].astype(np.intp), lives[first])

        renamings = before.live[board] * 5**5 + suits @ 5 ** np.arange(5)
        _, first, link = np.unique(renamings, return_index=True, return_inverse=True)
        self.suits = suits[first]  # for each link
        self.next_board, self.link = np.zeros((2, *before.left.shape), np.int32)  # by board and kind
        self.next_board[board, kind], self.link[board, kind] = reached, link
        self._links = []
        for number, one in enumerate(first):
            old, new = before.blocks[before.live[board[one]]], self.after.blocks[lives[one]]
            these = link == number
            rows, row = np.unique(board[these] - old.boards.start, return_inverse=True)
            copies = before.left[board[these], kind[these]].astype(np.int64)
            size = len(rows), new.boards.stop - new.boards.start
            matrix = csr_array((copies, (row, reached[these] - new.boards.start)), size)
            columns = holding_numbers(new.live, _renamed(old.holdings, suits[one][None]))
            self._links.append(_Link(old, new, rows, matrix, columns))

    @cached_property
    def _own_cards(self) -> Ints:
        """For each of a holding's cards, and each cell before: the cell after, if that card came next.

        It cannot come, since the seat holds it. The links count it, so it is taken off again.
        """
        cells = np.empty((self.before.shape.seat, self.before.size), np.int32)
        for block in self.before.blocks.values():
            columns = np.zeros((len(self._links), len(block.holdings)), np.int32)
            for number, link in enumerate(self._links):
                if link.before is block:
                    columns[number] = link.columns
            firsts = self.after.first_cells.astype(np.int32)[self.next_board[block.boards]]
            links = self.link[block.boards]
            for run in runs(len(links), len(block.holdings)):
                for place, kinds in enumerate(block.holdings.T):
                    column = columns[links[run].take(kinds, 1), np.arange(len(kinds))]
                    block.of(cells[place])[run] = firsts[run].take(kinds, 1) + column
        return cells

    def add_up(self, after: Ints) -> Ints:
        """For each cell before, the sum over every next card. A cell that cannot be dealt counts nowhere."""
        before = np.zeros(self.before.size, np.int64)
        for link in self._links:
            sums, values = link.before.of(before), link.after.of(after)
            for run, cards in link.backwards:
                if link.keeps_cells:
                    sums[run] += cards @ values
                else:
                    sums[link.rows[run]] += (cards @ values).take(link.columns, 1)
        for run in runs(self.before.size):
            for cells in self._own_cards:
                before[run] -= after.take(cells[run])
        return before

    def deal(self, before: Ints, after: Ints) -> Ints:
        """Fill `after` with how many deals reach each of its cells. It is the transpose of `add_up`."""
        after.fill(0)
        for link in self._links:
            deals, reached = link.before.of(before), link.after.of(after)
            if not link.keeps_cells:
                merged = np.zeros((len(link.rows), reached.shape[1]), np.int64)
                for run in runs(len(link.rows), len(link.columns)):
                    cells = np.arange(run.start, run.stop)[:, None] * reached.shape[1] + link.columns
                    np.add.at(merged.ravel(), cells.ravel(), deals[link.rows[run]].ravel())
                deals = merged
            for run, cards in link.forwards:
                reached[run] += cards @ deals
        for run in runs(self.before.size):
            for cells in self._own_cards:
                np.subtract.at(after, cells[run], before[run])
        return after


class Boards:
    """Every level of one shape of game."""

    def __init__(self, shape: Shape) -> None:
        self.levels = [Level(shape, np.zeros((1, 0), np.intp), np.array([4]))]
        self.steps: list[Step] = []
        for _ in range(shape.board):
            self.steps.append(Step(self.levels[-1]))
            self.levels.append(self.steps[-1].after)

    def cell(self, holding: list[int], board: list[int]) -> int:
        """Of some real cards, each given as 13 x suit + rank, at the level of that many board cards."""
        suits, number = [0, 1, 2, 3], 0
        for step, card in zip(self.steps, board, strict=False):
            kind = 13 * suits[card // 13] + card % 13
            renamed = step.suits[step.link[number, kind]].tolist()
            suits, number = [renamed[suit] for suit in suits], step.next_board[number, kind]
        level, kinds = self.levels[len(board)], [13 * suits[card // 13] + card % 13 for card in holding]
        return int(level.first_cells[number] + holding_numbers(int(level.live[number]), np.array(kinds)))


@lru_cache(maxsize=4)
def boards_of(shape: Shape) -> Boards:
    return Boards(shape)


def runs(rows: int, width: int = 1, first: int = 0) -> Iterator[slice]:
    """Rows in runs that fit the processor's cache. Fresh memory for a level costs more than its sums."""
    run = max(1, _RUN_CELLS // width)
    return (slice(first + start, first + min(start + run, rows)) for start in range(0, rows, run))
