"""Least hands, and paytables whose lines are least hands.

A hand reaches a least hand if it is that good or better, and is paid by the highest line that it reaches.
"""

from collections.abc import Mapping
from functools import cache
from typing import Literal

from housebook.engine.money import Ratio
from housebook.engine.ranking import RANKINGS, Category, Ranking, strength_of

LeastHand = str  # a category, `pair_of_twos` to `pair_of_aces`, or `five_high` to `ace_high`
Pay = Ratio | Literal["push", "lost"]
PayLines = dict[LeastHand, Pay]

ANY_HAND = "high_card"  # every hand reaches it, so plain odds are a paytable of this one line
ACE_KING = "ace_king"  # a least hand only for the dealer's qualifier

_RANK_NAMES = "two three four five six seven eight nine ten jack queen king ace"
_RANKS = dict(enumerate(_RANK_NAMES.split(), 2))
PAIRS = {f"pair_of_{name}{'es' if name == 'six' else 's'}": rank for rank, name in _RANKS.items()}
HIGHS = {f"{name}_high": rank for rank, name in _RANKS.items() if rank >= 5}


@cache
def least_strengths(ranking: Ranking) -> dict[LeastHand, int]:
    """The strength that reaches each least hand, highest first. Two names for one hand have one strength."""
    least: dict[LeastHand, int] = {hand: strength_of(hand, (), ranking) for hand in RANKINGS[ranking]}
    least |= {name: strength_of("pair", (rank,), ranking) for name, rank in PAIRS.items()}
    least |= {name: strength_of("high_card", (rank,), ranking) for name, rank in HIGHS.items()}
    least |= {"pair_of_twos": least["pair"], "five_high": least["high_card"]}
    return dict(sorted(least.items(), key=lambda line: -line[1]))


def least_strength(hand: LeastHand, ranking: Ranking) -> int:
    if hand == ACE_KING:
        return strength_of("high_card", (14, 13), ranking)
    return least_strengths(ranking)[hand]


def category_of_least(hand: LeastHand) -> Category:
    if hand in PAIRS:
        return "pair"
    return next((category for category in RANKINGS["five_card"] if category == hand), "high_card")


def from_the_top(lines: Mapping[LeastHand, Pay], ranking: Ranking) -> list[tuple[LeastHand, Pay]]:
    return [(hand, lines[hand]) for hand in least_strengths(ranking) if hand in lines]


def line_reached(lines: Mapping[LeastHand, Pay], ranking: Ranking, strength: int) -> LeastHand | None:
    """The highest line that a hand of this strength reaches."""
    least, reached = least_strengths(ranking), None
    for hand in lines:
        if least[hand] <= strength and (reached is None or least[hand] > least[reached]):
            reached = hand
    return reached


def pay_for(lines: Mapping[LeastHand, Pay], ranking: Ranking, strength: int, otherwise: Pay) -> Pay:
    reached = line_reached(lines, ranking, strength)
    return otherwise if reached is None else lines[reached]


def spelled_out(lines: Mapping[LeastHand, Pay], ranking: Ranking, five_of_a_kind: bool = False) -> PayLines:
    """The same pays, highest first, with a line for every category from the lowest line up."""
    least = least_strengths(ranking)
    written = {least[hand] for hand in lines}
    return {
        hand: lines[reached]
        for hand, strength in least.items()
        if hand in lines or (hand in RANKINGS[ranking] and strength not in written)
        if hand in lines or hand != "five_of_a_kind" or five_of_a_kind
        if (reached := line_reached(lines, ranking, strength))
    }


def most_won(lines: Mapping[LeastHand, Pay] | Mapping[Category, Ratio]) -> int:
    """The most that one unit can win, rounded up."""
    odds = (pay for pay in lines.values() if not isinstance(pay, str))
    return max([0, *(-(-won // staked) for won, staked in odds if staked > 0)])
