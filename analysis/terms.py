"""What the mathematics of a Caribbean game depends on, in Antes, and the results that it adds up."""

from collections.abc import Callable
from fractions import Fraction
from math import comb, sqrt
from typing import NamedTuple

from msgspec import Struct

from housebook.engine import caribbean, playable
from housebook.engine.errors import Refusal
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.round import Outcome
from housebook.engine.rules import CaribbeanRules, Deck, Rules

Progress = Callable[[int, int], None]  # steps done, and steps in all

OUTCOMES: tuple[Outcome, ...] = ("no_game", "win", "push", "lose", "fold")


def hidden_fours(deck: Deck) -> int:
    """How many sets of four the dealer can have face down, once a hand and the upcard are seen."""
    return comb(len(deck.cards) - 6, 4)


class Terms(Struct, frozen=True):
    """Two games with equal terms have the same figures, whatever their names, currencies and Antes."""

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


def banked(rules: Rules) -> CaribbeanRules:
    """The rules, if they are of a game that has a house edge."""
    if not isinstance(rules, CaribbeanRules):
        raise Refusal(
            "no_house_edge",
            f"{rules.name} is a showdown: the seats play each other and the whole pot is paid out, "
            "so it has no house edge to analyse.",
        )
    if faults := playable.faults(rules):
        raise Refusal("unplayable_rules", f"{rules.name} cannot be analysed: {faults[0].message}.")
    return rules


def terms_of(rules: CaribbeanRules, ante: int) -> Terms:
    if not rules.ante.min <= ante <= rules.ante.max:
        text = rules.currency.text
        raise Refusal(
            "ante_outside_limits",
            f"An Ante of {text(ante)} is outside the limits of {rules.name}: "
            f"{text(rules.ante.min)} to {rules.currency.labelled(rules.ante.max)}.",
        )
    bet, exchange = ante * rules.bet_multiple, rules.exchange
    winners = playable.winning_categories(rules)
    return Terms(
        deck=rules.deck,
        qualifier=caribbean.LOWEST_QUALIFYING[rules.dealer_qualifies],
        bet=rules.bet_multiple,
        pays=tuple(
            Fraction(caribbean.winning_bet(rules, bet, category).net if category in winners else 0, ante)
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


class Tally(Struct, frozen=True):
    endings: list[Ending]
    margin: float | None = None  # half the width of the edge's 99% interval, or None if it is exact
    samples: int = 0

    def mean(self, terms: Terms, value: Callable[[Ending], Fraction | int]) -> Fraction:
        return sum((Fraction(end.deals) * value(end) for end in self.endings), Fraction()) / terms.deals

    def net(self, terms: Terms, power: int = 1) -> Fraction:
        return self.mean(
            terms, lambda end: (terms.net(end.category, end.outcome) - terms.fee(end.exchanged)) ** power
        )

    def standard_deviation(self, terms: Terms) -> float:
        return sqrt(self.net(terms, 2) - self.net(terms) ** 2)

    def wagered(self, terms: Terms) -> Fraction:
        """The Ante, any Bet and any fee."""
        return self.mean(
            terms, lambda end: 1 + terms.bet * (end.outcome != "fold") + terms.fee(end.exchanged)
        )
