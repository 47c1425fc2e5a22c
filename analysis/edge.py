"""The house edge: what a seat loses on average in a round, as a share of its Ante. Side bets are apart."""

from collections.abc import Callable
from fractions import Fraction

import msgspec

DEFAULT_SEED = "housebook"


# Room for what perfect play could gain over a strategy that is only near it, in Antes. It is far more
# than has been measured.
NEAR_BEST_ALLOWANCE = 0.001

Progress = Callable[[int, int], None]  # steps done, and steps in all


class Edge(msgspec.Struct, frozen=True):
    lost: Fraction  # in Antes; below zero, the player has the edge
    wagered: Fraction  # in Antes, in an average round
    margin: float | None  # half the width of an estimate's 99% interval, or None if it is exact
    near_best: bool  # the strategy only comes near the best, so the edge against perfect play is lower

    @property
    def value(self) -> float:
        return float(self.lost)

    @property
    def exact(self) -> bool:
        return self.margin is None

    @property
    def fraction(self) -> Fraction | None:
        return self.lost if self.exact else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.margin is None else (self.value - self.margin, self.value + self.margin)

    @property
    def bounds(self) -> tuple[float, float]:
        return self.interval or (self.value, self.value)

    @property
    def return_per_ante(self) -> Fraction:
        return 1 - self.lost

    @property
    def return_per_unit_wagered(self) -> Fraction:
        return 1 - self.lost / self.wagered if self.wagered else Fraction(1)  # every stake can be withdrawn

    def __str__(self) -> str:
        return edge_text(self.value, self.interval)


def edge_text(value: float, interval: tuple[float, float] | None) -> str:
    if interval is None:
        return f"{value:.4%} of the Ante (exact)"
    return f"{value:.3%} of the Ante (an estimate; 99% interval {interval[0]:.3%} to {interval[1]:.3%})"
