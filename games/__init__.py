"""One folder for each game. The rest of Housebook plays them through these functions and `table.py`."""

from housebook.games.rounds import (
    board_size,
    cards_out,
    dealer_size,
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
    "board_size",
    "cards_out",
    "dealer_size",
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
