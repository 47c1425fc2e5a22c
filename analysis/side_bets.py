"""The side bets, exactly. They are judged on cards that no decision can change."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

import msgspec

from housebook.analysis import cache
from housebook.engine.money import Ratio, winnings
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.round import Meter
from housebook.engine.rules import MILLION, Deck, Jackpot, Limits, OddsBet
from housebook.engine.side_bets import SideBetOffer, settle_jackpot

_STAKES_TRIED = 200  # from the least up, for the one that loses most to rounding


class HandOdds(NamedTuple):
    category: Category
    hands: int
    net: int  # in the currency's smallest unit


class SideBetOdds(NamedTuple):
    """Every way for one stake to end, highest hand first."""

    stake: int
    lines: list[HandOdds]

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

        return msgspec.json.encode({5: census.of_five, 6: census.of_six}[cards](deck))

    counts = msgspec.json.decode(cache.kept(f"hands {deck!r} {cards}", work), type=list[int])
    return {
        category: count for category, count in reversed(list(zip(CATEGORIES, counts, strict=True))) if count
    }


def odds_bet(deck: Deck, bet: OddsBet, cards: int, stake: int) -> SideBetOdds:
    def net(category: Category) -> int:
        return winnings(stake, bet.pays[category])[0] if category in bet.pays else -stake

    return SideBetOdds(
        stake,
        [HandOdds(category, hands, net(category)) for category, hands in hand_counts(deck, cards).items()],
    )


def jackpot_odds(deck: Deck, bet: Jackpot, meter: int | None = None) -> SideBetOdds:
    """For one seat, when the meter shows `meter` before the round; by default, its reset amount."""
    before = None if meter is None else Meter(meter, 0)

    def net(category: Category) -> int:
        return settle_jackpot(bet, before, {1: category}, void=False)[0][1].net

    return SideBetOdds(
        bet.stake, [HandOdds(category, hands, net(category)) for category, hands in hand_counts(deck).items()]
    )


def break_even_meter(deck: Deck, bet: Jackpot) -> int | None:
    """The least meter at which the bet returns its stake, or None if no prize grows with the meter."""
    if jackpot_odds(deck, bet, 0).mean >= 0:
        return 0
    if not any(
        prize.share_millionths for category, prize in bet.prizes.items() if category in hand_counts(deck)
    ):
        return None
    low, high = 0, 1
    while jackpot_odds(deck, bet, high).mean < 0:
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if jackpot_odds(deck, bet, middle).mean < 0 else (low, middle)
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


def side_bet_odds(deck: Deck, offer: SideBetOffer, stake: int | None = None) -> SideBetOdds:
    """By default at the least stake. A jackpot's meter is at its reset."""
    if isinstance(offer.terms, Jackpot):
        return jackpot_odds(deck, offer.terms)
    return odds_bet(deck, offer.terms, offer.cards, offer.limits.min if stake is None else stake)


def worst_stakes(deck: Deck, limits: Limits, pays: Mapping[Category, Ratio], times: int = 1) -> list[int]:
    """Where `times` the stake returns least: a cap costs most at the top, and rounding low down."""
    hands = hand_counts(deck)

    def worth(stake: int) -> Fraction:
        return Fraction(
            sum(hands.get(hand, 0) * winnings(stake * times, pays[hand])[0] for hand in pays), stake
        )

    low_stakes = range(limits.min, min(limits.max + 1, limits.min + _STAKES_TRIED))
    return sorted({min(low_stakes, key=worth), limits.max})
