"""What the mathematics of a Caribbean game depends on, in Antes, and the results that it adds up."""

from collections.abc import Callable
from fractions import Fraction
from math import comb, sqrt
from typing import NamedTuple

from msgspec import Struct

from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.round import Outcome
from housebook.engine.rules import Deck
from housebook.games.caribbean.payouts import LOWEST_QUALIFYING, winning_bet
from housebook.games.caribbean.rules import CaribbeanRules, winning_categories

OUTCOMES: tuple[Outcome, ...] = ("no_game", "win", "push", "lose", "fold")


def hidden_fours(deck: Deck) -> int:
    """How many sets of four the dealer can have face down, once a hand and the upcard are seen."""
    return comb(len(deck.cards) - 6, 4)


class Parameters(Struct, frozen=True):
    """Two games with equal parameters have the same figures, whatever their names, currencies and Antes."""

    deck: Deck
    qualifier: int  # the least strength with which the dealer plays
    bet: int
    pays: tuple[Fraction, ...]  # what the Bet wins after rounding and the cap, in the order of CATEGORIES
    fees: tuple[tuple[int, int], ...]  # cards exchanged, and the fee
    forces_bet: tuple[int, ...]

    @property
    def deals(self) -> int:
        """A hand of five, an upcard, and the dealer's four hidden cards."""
        size = len(self.deck.cards)
        return comb(size, 5) * (size - 5) * hidden_fours(self.deck)

    def fee(self, exchanged: int) -> int:
        return dict(self.fees).get(exchanged, 0)

    def net(self, category: Category, outcome: Outcome) -> Fraction:
        """Of the Ante and the Bet together."""
        if outcome == "win":
            return 1 + self.pays[CATEGORIES.index(category)]
        return Fraction({"no_game": 1, "push": 0, "lose": -1 - self.bet, "fold": -1}[outcome])


def parameters_of(rules: CaribbeanRules, ante: int) -> Parameters:
    bet, exchange = ante * rules.bet_multiple, rules.exchange
    winners = winning_categories(rules)
    return Parameters(
        deck=rules.deck,
        qualifier=LOWEST_QUALIFYING[rules.dealer_qualifies],
        bet=rules.bet_multiple,
        pays=tuple(
            Fraction(winning_bet(rules, bet, category).net if category in winners else 0, ante)
            for category in CATEGORIES
        ),
        fees=tuple((size, exchange.fees[str(size)]) for size in exchange.sizes) if exchange else (),
        forces_bet=exchange.forces_bet if exchange else (),
    )


class Ending(NamedTuple):
    """One way for a round to end, and in how many deals it does. An estimate's count is a float."""

    exchanged: int
    category: Category  # of the final hand
    outcome: Outcome
    deals: int | float

    def net(self, params: Parameters) -> Fraction:
        """After any fee."""
        return params.net(self.category, self.outcome) - params.fee(self.exchanged)


class Tally(Struct, frozen=True):
    endings: list[Ending]
    margin: float | None = None  # half the width of the edge's 99% interval, or None if it is exact
    samples: int = 0

    def mean(self, params: Parameters, value: Callable[[Ending], Fraction | int]) -> Fraction:
        return sum((Fraction(end.deals) * value(end) for end in self.endings), Fraction()) / params.deals

    def net(self, params: Parameters, power: int = 1) -> Fraction:
        return self.mean(params, lambda end: end.net(params) ** power)

    def standard_deviation(self, params: Parameters) -> float:
        return sqrt(self.net(params, 2) - self.net(params) ** 2)

    def wagered(self, params: Parameters) -> Fraction:
        """The Ante, any Bet and any fee."""
        return self.mean(
            params, lambda end: 1 + params.bet * (end.outcome != "fold") + params.fee(end.exchanged)
        )
