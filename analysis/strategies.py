"""Automatic players. Each game has one for each of these names."""

from collections.abc import Callable

from housebook.engine.cards import Cards
from housebook.engine.errors import Refusal
from housebook.engine.round import Move, RoundState

# It sees what its seat sees: the round, its own cards, and the cards that are face up.
Strategy = Callable[[RoundState, Cards, Cards], Move]

NAMES = ("best", "basic", "always-bet")


def check_name(name: str) -> None:
    if name not in NAMES:
        raise Refusal("unknown_strategy", f"There is no strategy {name[:40]!r}. Choose {', '.join(NAMES)}.")
