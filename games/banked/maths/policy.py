"""The best choice in every position and cell, and how real cards find theirs."""

from io import BytesIO
from typing import NamedTuple, Self

import numpy as np

from housebook.analysis.groups import Ints
from housebook.engine.cards import RANKS, SUITS, Cards
from housebook.games.banked.maths.boards import boards_of
from housebook.games.banked.maths.parameters import Shape
from housebook.games.banked.maths.showdowns import Showdowns

KIND = {rank + suit: 13 * row + place for row, suit in enumerate(SUITS) for place, rank in enumerate(RANKS)}


class Policy(NamedTuple):
    shape: Shape
    showdowns: Showdowns
    choices: dict[int, Ints]  # by position: the place of the best choice in each cell, or each showdown

    def choice(self, position: int, holding: Cards, board: Cards) -> int:
        cell = boards_of(self.shape).cell([KIND[card] for card in holding], [KIND[card] for card in board])
        if len(board) == self.shape.board:
            cell = self.showdowns.of_cell[cell]
        return int(self.choices[position][cell])

    def stored(self) -> bytes:
        file = BytesIO()
        np.savez_compressed(file, list(self.choices), *self.choices.values())
        return file.getvalue()

    @classmethod
    def read(cls, shape: Shape, showdowns: Showdowns, stored: bytes) -> Self:
        positions, *choices = np.load(BytesIO(stored)).values()
        return cls(shape, showdowns, dict(zip(positions.tolist(), choices, strict=True)))
