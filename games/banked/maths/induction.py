"""Best play by backward induction, and then the deals that go each way under it, in whole numbers.

A position's *value* in a cell is the seat's net, added up over every way to deal the cards to come. Once the
whole board is out, the cells are the distinct showdowns.

A sum of large nets may not fit 64 bits, so a value is a list of *limbs*, lowest first: the digits of the
nets in a base small enough that no sum overflows. Ordinary paytables need one.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from housebook.analysis.groups import Flags, Ints
from housebook.games.banked.maths.boards import boards_of, runs, ways
from housebook.games.banked.maths.parameters import Decision, Fold, Parameters, Showdown, Tally
from housebook.games.banked.maths.policy import Policy
from housebook.games.banked.maths.prices import OUTCOMES, least_hands
from housebook.games.banked.maths.showdowns import Showdowns
from housebook.games.banked.maths.strengths import Strengths, lines_reached

Limbs = list[Ints]


class Solver:
    def __init__(self, params: Parameters, showdowns: Showdowns, advance: Callable[[float], None]) -> None:
        """`advance` is told the share of the work that is done, going backwards and then forwards."""
        self._params, self._showdowns, self._advance = params, showdowns, advance
        self._shape, self._boards, self._visited = params.shape, boards_of(params.shape), 0
        self._lines: dict[int, Ints] = {params.shape.board: showdowns.lines}
        self._bits, self._limb_count = params.limb_bits, params.limbs
        self._choices: dict[int, Ints] = {}  # by position: the place of the best choice in each cell
        self._spare = np.empty(len(showdowns.of_cell), np.int64)  # the last level is too large to make anew
        self.policy = Policy(params.shape, showdowns, self._choices)
        opening = self._value(0, 0)
        if not self._shape.board:
            opening = [limb.take(showdowns.of_cell) for limb in opening]
        total = sum(
            int(np.sum(self._holdings.astype(object) * limb)) << self._bits * place
            for place, limb in enumerate(opening)
        )
        self.net: int = total // params.orders  # over all deals, in the unit of the parameters

    @cached_property
    def _holdings(self) -> Ints:
        level = self._boards.levels[0]
        return ways(level.left, level.blocks[4].holdings).ravel().astype(np.int64)

    def _limbs(self, nets: object) -> Limbs:
        """The highest limb has the sign."""
        limbs, rest = [], np.array(nets, object)
        for _ in range(self._limb_count - 1):
            limbs.append(rest & (1 << self._bits) - 1)
            rest = rest >> self._bits
        return [limb.astype(np.int64) for limb in (*limbs, rest)]

    def _higher(self, one: Limbs, other: Limbs) -> Flags:
        difference: Ints = other[0] - one[0]
        for ours, theirs in zip(one[1:], other[1:], strict=True):
            difference = (difference >> self._bits) + theirs - ours
        return difference < 0

    def _by_cell(self, of_showdowns: Ints) -> Ints:
        """Good until the next use of the spare array."""
        for run in runs(len(self._spare)):
            self._spare[run] = of_showdowns.take(self._showdowns.of_cell[run])
        return self._spare

    def _visit(self) -> None:
        self._visited += 1
        self._advance(self._visited / (2 * len(self._params.positions)))

    def _size(self, face_up: int) -> int:
        last = face_up == self._shape.board
        return len(self._showdowns.lines) if last else self._boards.levels[face_up].size

    def _value(self, number: int, face_up: int) -> Limbs:
        """Of a position, in each cell of the level with so many cards face up."""
        position, shape = self._params.positions[number], self._shape
        if isinstance(position, Fold):
            level, lost = face_up, self._limbs([position.net])
            value = [np.broadcast_to(limb * shape.deals_after(level), self._size(level)) for limb in lost]
        elif isinstance(position, Showdown):
            level, (_, lines, counts) = shape.board, self._showdowns
            value = [(limb.T.take(lines, 1) * counts).sum(0) for limb in self._limbs(position.nets)]
        else:
            level, value = position.board, self._decide(number, position)
        for step in reversed(self._boards.steps[face_up:level]):
            last = step is self._boards.steps[-1]
            value = [step.add_up(self._by_cell(limb) if last else limb) for limb in value]
        self._visit()
        return value

    def _decide(self, number: int, decision: Decision) -> Limbs:
        best = self._value(decision.then[0], decision.board)
        self._choices[number] = chosen = np.zeros(self._size(decision.board), np.int8)
        for place, following in enumerate(decision.then[1:], 1):
            value = self._value(following, decision.board)
            for run in runs(len(chosen)):
                better = self._higher([limb[run] for limb in value], [limb[run] for limb in best])
                chosen[run] = np.where(better, place, chosen[run])
                for new, old in zip(value, best, strict=True):
                    new[run] = np.where(better, new[run], old[run])
            best = value
        return best

    def tally(self) -> Tally:
        opening, first = self._params.positions[0], []
        if isinstance(opening, Decision) and not opening.board:
            chosen = self._choices[0]
            first = (chosen if self._shape.board else self._by_cell(chosen)).tolist()
        tally = Tally({}, {}, {}, first, self._showdowns.possible())
        self._follow(tally, 0, 0, self._holdings if self._shape.board else self._by_showdown(self._holdings))
        return tally

    def _by_showdown(self, of_cells: Ints) -> Ints:
        return _totals(self._showdowns.of_cell, of_cells, len(self._showdowns.lines))

    def _follow(self, tally: Tally, number: int, face_up: int, deals: Ints) -> None:
        """`deals` counts the holdings and boards so far that reach the position, in each cell."""
        position, shape, orders = self._params.positions[number], self._shape, self._params.orders
        hands = len(least_hands(shape.ranking))
        if not deals.any():
            self._visited += _size_of_tree(self._params, number) - 1
        else:
            level = position.board if isinstance(position, Decision) else shape.board
            for step in self._boards.steps[face_up:level]:
                last = step is self._boards.steps[-1]
                deals = step.deal(deals, self._spare if last else np.empty(step.after.size, np.int64))
            if face_up < level == shape.board:
                deals = self._by_showdown(deals)
            lines = self._lines_at(level)
            if isinstance(position, Showdown):
                found = [_totals(lines, deals * counts, hands) for counts in self._showdowns.counts]
                tally.showdowns[number] = (np.reshape(found, (len(OUTCOMES), -1)).T // orders).tolist()
            elif isinstance(position, Decision):
                chosen, choices = self._choices[number], len(position.then)
                taken = _totals(lines.astype(np.int16) * choices + chosen, deals, hands * choices)
                taken = taken.reshape(hands, choices) * shape.deals_after(level) // orders
                tally.decisions[number] = taken.tolist()
                for place, following in enumerate(position.then):
                    if isinstance(self._params.positions[following], Fold):
                        tally.folds[following] = int(taken[:, place].sum())
                        self._visit()
                    else:
                        self._follow(tally, following, level, deals * (chosen == place))
        self._visit()

    def _lines_at(self, face_up: int) -> Ints:
        """The least hand that the seat has so far, in each cell."""
        if face_up not in self._lines:
            level, least = self._boards.levels[face_up], least_hands(self._shape.ranking)
            strengths = Strengths(level)
            blocks = (
                strengths.of(block, run).ravel() for block in level.blocks.values() for run in block.runs()
            )
            self._lines[face_up] = np.concatenate([lines_reached(least, block) for block in blocks])
        return self._lines[face_up]


def _size_of_tree(params: Parameters, number: int) -> int:
    position = params.positions[number]
    return 1 + sum(_size_of_tree(params, after) for after in getattr(position, "then", ()))


def _totals(groups: Ints, counts: Ints, size: int) -> Ints:
    totals = np.zeros(size, np.int64)
    for run in runs(len(groups)):
        np.add.at(totals, groups[run], counts[run])
    return totals
