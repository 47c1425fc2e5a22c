"""The side bets, exactly. They are judged on cards that no decision can change."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

import msgspec

from housebook.analysis import cache
from housebook.engine.jackpot import settle_jackpot
from housebook.engine.money import winnings
from housebook.engine.pays import (
    LeastHand,
    PayLines,
    category_of_least,
    least_strengths,
    line_reached,
    pay_for,
)
from housebook.engine.ranking import BEST_OF, Category, Ranking
from housebook.engine.round import Meter
from housebook.engine.rules import MILLION, Deck, Jackpot, Limits, OddsBet
from housebook.engine.side_bets import SideBetOffer, settle_odds_bet

_STAKES_TRIED = 200  # from the least up, for the one that loses most to rounding


class HandOdds(NamedTuple):
    hand: LeastHand  # a category, or a paytable's line within one
    hands: int
    net: int  # in the currency's smallest unit


class SideBetOdds(NamedTuple):
    """Every way for one stake to end, highest hand first."""

    stake: int
    lines: list[HandOdds]
    envy: Fraction = Fraction()  # what the other seats' hands pay this one, on average

    @property
    def hands(self) -> int:
        return sum(line.hands for line in self.lines)

    @property
    def mean(self) -> Fraction:
        """Of the net for the seat's own hand, in the currency's smallest unit."""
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
        """Per unit staked, with any envy."""
        return 1 + (self.mean + self.envy) / self.stake


@lru_cache(maxsize=32)
def least_hand_counts(deck: Deck, cards: int, ranking: Ranking) -> dict[LeastHand, int]:
    """How many sets of so many cards reach each least hand and no higher one, highest first."""

    def work() -> bytes:
        from housebook.analysis.census import count_hands  # needs numpy

        least, counts = least_strengths(ranking), Counter[LeastHand]()
        for strength, hands in sorted(count_hands(deck, cards, ranking).items(), reverse=True):
            counts[next(hand for hand in least if least[hand] <= strength)] += hands
        return msgspec.json.encode(dict(counts))

    return msgspec.json.decode(cache.kept(f"hands {deck!r} {cards} {ranking}", work), type=dict[str, int])


@lru_cache(maxsize=32)
def hand_counts(deck: Deck, cards: int = BEST_OF, ranking: Ranking = "five_card") -> dict[Category, int]:
    """How many sets of so many cards make each category, highest first."""
    counts = Counter[Category]()
    for hand, hands in least_hand_counts(deck, cards, ranking).items():
        counts[category_of_least(hand)] += hands
    return dict(counts)


def odds_bet(deck: Deck, bet: OddsBet, cards: int, stake: int) -> SideBetOdds:
    """For a seat that never loses it by folding."""
    least, counts = least_strengths(bet.ranking), Counter[LeastHand]()
    for hand, hands in least_hand_counts(deck, cards, bet.ranking).items():
        category, line = category_of_least(hand), line_reached(bet.pays, bet.ranking, least[hand])
        counts[line if line and least[line] > least[category] else category] += hands
    return SideBetOdds(
        stake,
        [
            HandOdds(hand, hands, settle_odds_bet("", bet, stake, least[hand], void=False).net)
            for hand, hands in counts.items()
        ],
    )


def jackpot_counts(deck: Deck, bet: Jackpot) -> dict[Category, int]:
    return hand_counts(deck, sum(msgspec.structs.astuple(bet.cards)) if bet.cards else BEST_OF, bet.ranking)


def _envy(deck: Deck, bet: Jackpot, seats: int) -> Fraction:
    counts = jackpot_counts(deck, bet)
    envied = sum(hands * bet.envy.get(category, 0) for category, hands in counts.items())
    return Fraction((seats - 1) * envied, sum(counts.values()))


def jackpot_odds(deck: Deck, bet: Jackpot, meter: int | None = None, seats: int = 1) -> SideBetOdds:
    """When the meter shows `meter` before the round; by default, its reset amount.

    `seats` is how many make the bet. It changes the envy alone: no other seat is taken to move the meter.
    """
    before = None if meter is None else Meter(meter, 0)

    def net(category: Category) -> int:
        return settle_jackpot(bet, before, {1: category}, void=False)[0][1].net

    lines = [
        HandOdds(category, hands, net(category)) for category, hands in jackpot_counts(deck, bet).items()
    ]
    return SideBetOdds(bet.stake, lines, _envy(deck, bet, seats))


def break_even_meter(deck: Deck, bet: Jackpot, seats: int = 1) -> int | None:
    """The least meter at which the bet returns its stake, or None if no prize grows with the meter."""

    def loses(meter: int) -> bool:
        return jackpot_odds(deck, bet, meter, seats).returned < 1

    if not loses(0):
        return 0
    dealt = jackpot_counts(deck, bet)
    if not any(prize.share_millionths for category, prize in bet.prizes.items() if category in dealt):
        return None
    low, high = 0, 1
    while loses(high):
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if loses(middle) else (low, middle)
    return high


def shared_jackpot_cards(bet: Jackpot) -> int:
    """How many of its cards every seat has in common, if they make a hand by themselves, and otherwise 0."""
    shared = bet.cards.dealer + bet.cards.board + bet.cards.upcard if bet.cards else 0
    return shared if shared >= (3 if bet.ranking == "three_card" else BEST_OF) else 0


def _whole_meter_chance(bet: Jackpot, counts: dict[Category, int]) -> Fraction:
    whole = (category for category, prize in bet.prizes.items() if prize.share_millionths == MILLION)
    return Fraction(sum(counts.get(category, 0) for category in whole), sum(counts.values()))


def least_long_run_return(deck: Deck, bet: Jackpot, seats: int = 1) -> Fraction:
    """Per unit staked. All that reaches the meter is won in the end, and so is every fixed prize.

    The true return is higher by whatever the house adds when the meter cannot cover a fixed prize.
    """
    counts = jackpot_counts(deck, bet)
    paid = sum(prize.amount * counts.get(category, 0) for category, prize in bet.prizes.items())
    fixed, resets = Fraction(paid, sum(counts.values())), _whole_meter_chance(bet, counts)
    if shared := shared_jackpot_cards(bet):  # every seat then wins at once, and the meter is reset once
        resets -= _whole_meter_chance(bet, hand_counts(deck, shared, bet.ranking)) * (seats - 1) / seats
    # Only a win of the whole meter lets the reserve out.
    share = Fraction(bet.contribution_millionths + bet.reserve_millionths * (resets > 0), MILLION)
    return (max(share * bet.stake + resets * bet.reset, fixed) + _envy(deck, bet, seats)) / bet.stake


def long_run_returns(deck: Deck, bet: Jackpot, seats: int) -> list[Fraction]:
    """The least return for one seat, for two, and so on. More seats bring envy, but may share a reset."""
    return [least_long_run_return(deck, bet, betting) for betting in range(1, seats + 1)]


def side_bet_odds(deck: Deck, offer: SideBetOffer, stake: int | None = None, seats: int = 1) -> SideBetOdds:
    """By default at the least stake. A jackpot's meter is at its reset, and `seats` make that bet."""
    if isinstance(offer.terms, Jackpot):
        return jackpot_odds(deck, offer.terms, seats=seats)
    return odds_bet(deck, offer.terms, offer.cards, offer.limits.min if stake is None else stake)


def least_paying_stakes(
    deck: Deck, limits: Limits, paytables: Iterable[tuple[PayLines, int]], cards: int, ranking: Ranking
) -> list[int]:
    """Where a stake returns least: a cap costs most at the top, and rounding low down.

    Each paytable comes with the multiple of the stake that it pays on.
    """
    least, wins = least_strengths(ranking), Counter[tuple[int, tuple[int, int]]]()
    for pays, times in paytables:
        for hand, hands in least_hand_counts(deck, cards, ranking).items():
            if not isinstance(odds := pay_for(pays, ranking, least[hand], "lost"), str):
                wins[times, odds] += hands

    def worth(stake: int) -> Fraction:
        won = sum(hands * winnings(stake * times, odds)[0] for (times, odds), hands in wins.items())
        return Fraction(won, stake)

    low_stakes = range(limits.min, min(limits.max + 1, limits.min + _STAKES_TRIED))
    return sorted({min(low_stakes, key=worth), limits.max})


def least_odds_return(deck: Deck, bet: OddsBet, cards: int) -> Fraction:
    """Per unit staked, at the stake that loses most to rounding."""
    stakes = least_paying_stakes(deck, bet.stake, [(bet.pays, 1)], cards, bet.ranking)
    return min(odds_bet(deck, bet, cards, stake).returned for stake in stakes)
