"""One folder for each game. The rest of Housebook plays them through these functions and `table.py`."""

from housebook.games.rounds import (
    cards_out,
    decide,
    faults,
    hand_size,
    jackpot,
    min_seats,
    opening_plan,
    options,
    plan,
    settle,
    settle_hand,
    side_bets,
    start,
    timeout_move,
)

__all__ = [
    "cards_out",
    "decide",
    "faults",
    "hand_size",
    "jackpot",
    "min_seats",
    "opening_plan",
    "options",
    "plan",
    "settle",
    "settle_hand",
    "side_bets",
    "start",
    "timeout_move",
]
