"""The side bets, exactly. They are judged on cards that no decision can change."""

from fractions import Fraction
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

import msgspec

from housebook.analysis import cache
from housebook.engine import side_bets
from housebook.engine.money import winnings
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.round import Meter
from housebook.engine.rules import MILLION, Deck, FivePlusOne, Jackpot


class Line(NamedTuple):
    category: Category
    hands: int
    net: int  # in the currency's smallest unit


class Odds(NamedTuple):
    """Every way for one stake to end, highest hand first."""

    stake: int
    lines: list[Line]

    @property
    def hands(self) -> int:
        return sum(line.hands for line in self.lines)

    @property
    def mean(self) -> Fraction:
        """Of the net, in the currency's smallest unit."""
        return Fraction(sum(line.hands * line.net for line in self.lines), self.hands)

    @property
    def variance(self) -> Fraction:
        return Fraction(sum(line.hands * line.net**2 for line in self.lines), self.hands) - self.mean**2

    @property
    def standard_deviation(self) -> float:
        """In stakes."""
        return sqrt(self.variance) / self.stake

    @property
    def returned(self) -> Fraction:
        """Per unit staked."""
        return 1 + self.mean / self.stake


@lru_cache(maxsize=32)
def hand_counts(deck: Deck, cards: int = 5) -> dict[Category, int]:
    """How many sets of five or six cards make each category, highest first."""

    def work() -> bytes:
        from housebook.analysis import census  # needs numpy

        return msgspec.json.encode(census.of_five(deck) if cards == 5 else census.of_six(deck))

    counts = msgspec.json.decode(cache.kept(f"hands {deck!r} {cards}", work), type=list[int])
    return {
        category: count for category, count in reversed(list(zip(CATEGORIES, counts, strict=True))) if count
    }


def five_plus_one(deck: Deck, bet: FivePlusOne, stake: int) -> Odds:
    def net(category: Category) -> int:
        return winnings(stake, bet.pays[category])[0] if category in bet.pays else -stake

    return Odds(
        stake, [Line(category, hands, net(category)) for category, hands in hand_counts(deck, 6).items()]
    )


def jackpot(deck: Deck, bet: Jackpot, meter: int | None = None) -> Odds:
    """For one seat, when the meter shows `meter` before the round; by default, its reset amount."""
    before = None if meter is None else Meter(meter, 0)

    def net(category: Category) -> int:
        return side_bets.jackpot(bet, before, {1: category}, void=False)[0][1].net

    return Odds(
        bet.stake, [Line(category, hands, net(category)) for category, hands in hand_counts(deck).items()]
    )


def break_even_meter(deck: Deck, bet: Jackpot) -> int | None:
    """The least meter at which the bet returns its stake, or None if no prize grows with the meter."""
    if jackpot(deck, bet, 0).mean >= 0:
        return 0
    if not any(
        prize.share_millionths for category, prize in bet.prizes.items() if category in hand_counts(deck)
    ):
        return None
    low, high = 0, 1
    while jackpot(deck, bet, high).mean < 0:
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if jackpot(deck, bet, middle).mean < 0 else (low, middle)
    return high


def least_long_run_return(deck: Deck, bet: Jackpot) -> Fraction:
    """Per unit staked. Every contribution and every reseeding is won in the end, and so is every fixed prize.

    The true return is higher by whatever the house adds when the meter cannot cover a fixed prize.
    """
    counts = hand_counts(deck)
    hands = sum(counts.values())
    prizes = [(counts.get(category, 0), prize) for category, prize in bet.prizes.items()]
    reseeding = Fraction(
        sum(bet.reset * count for count, prize in prizes if prize.share_millionths == MILLION), hands
    )
    fixed = Fraction(sum(prize.amount * count for count, prize in prizes), hands)
    return max(Fraction(bet.contribution_millionths, MILLION) + reseeding / bet.stake, fixed / bet.stake)
