"""Every figure of one game at one Ante: what `analyze` prints and a PAR sheet holds."""

from collections import defaultdict
from fractions import Fraction
from itertools import count, takewhile
from math import sqrt
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from housebook.analysis.edge import DEFAULT_SEED, Edge, edge_of, tally
from housebook.analysis.terms import Ending, Progress, Tally, Terms, banked, terms_of
from housebook.engine import caribbean
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.round import Outcome
from housebook.engine.rules import CaribbeanRules, Rules

_ORDER: tuple[Outcome, ...] = ("win", "no_game", "push", "fold", "lose")


class Line(NamedTuple):
    """One result of the Ante and the Bet together. Fees have lines of their own."""

    outcome: Outcome
    category: Category | None  # only a win depends on it
    deals: int | float  # a float in an estimate
    probability: Fraction
    net: Fraction  # in Antes
    returned: Fraction  # its part of the return per unit wagered


class Fee(NamedTuple):
    cards: int
    probability: Fraction
    antes: int


class Payout(NamedTuple):
    """The most that the Ante and the Bet of one hand can win together."""

    ante: int
    amount: int
    category: Category


class CapCost(NamedTuple):
    ante: int
    house_edge: Fraction
    cost: Fraction  # the edge with the cap, less the edge without it
    lowest_capped: Category | None


class Study(Struct, frozen=True):
    rules: CaribbeanRules
    ante: int
    strategy: str
    seed: str
    terms: Terms
    tally: Tally

    @property
    def edge(self) -> Edge:
        return edge_of(self.terms, self.strategy, self.tally)

    @property
    def standard_deviation(self) -> float:
        return self.tally.standard_deviation(self.terms)

    @property
    def wagered(self) -> Fraction:
        """In Antes, in an average round."""
        return self.tally.wagered(self.terms)

    @property
    def return_per_ante(self) -> Fraction:
        return 1 + self.tally.net(self.terms)

    @property
    def return_per_unit_wagered(self) -> Fraction:
        return 1 + self.tally.net(self.terms) / self.wagered

    @property
    def hit_frequency(self) -> Fraction:
        """How often the seat ends a round ahead, after any fee."""
        return self.tally.mean(self.terms, lambda end: self._net(end) > 0)

    def _net(self, end: Ending) -> Fraction:
        return self.terms.net(end.category, end.outcome) - self.terms.fee(end.exchanged)

    def lines(self) -> list[Line]:
        """Wins from the highest hand down, and then the other outcomes."""
        terms, wagered = self.terms, self.wagered
        grouped: dict[tuple[Outcome, Category | None], list[Ending]] = defaultdict(list)
        for end in sorted(
            self.tally.endings, key=lambda end: (_ORDER.index(end.outcome), -CATEGORIES.index(end.category))
        ):
            grouped[end.outcome, end.category if end.outcome == "win" else None].append(end)
        lines = []
        for (outcome, category), endings in grouped.items():
            deals = sum(end.deals for end in endings)
            probability, net = Fraction(deals) / terms.deals, terms.net(endings[0].category, outcome)
            paid = 0 if outcome == "fold" else 1 + terms.bet + net
            lines.append(Line(outcome, category, deals, probability, net, probability * paid / wagered))
        return lines

    def fees(self) -> list[Fee]:
        def probability(cards: int) -> Fraction:
            return self.tally.mean(self.terms, lambda end: end.exchanged == cards)

        return [Fee(cards, probability(cards), antes) for cards, antes in self.terms.fees]

    def hold_range(self, rounds: int, deviations: float) -> tuple[float, float]:
        """Where the house's win per Ante falls after so many rounds of one seat, by the normal curve."""
        edge, spread = self.edge.value, deviations * self.standard_deviation / sqrt(rounds)
        return edge - spread, edge + spread

    def _winners(self) -> list[Category]:
        won = {end.category for end in self.tally.endings if end.outcome == "win"}
        return [category for category in reversed(CATEGORIES) if category in won]

    def largest_payout(self, ante: int) -> Payout | None:
        """None if no hand can win, as when every card is wild."""
        payouts = [
            Payout(ante, ante + caribbean.winning_bet(self.rules, ante * self.terms.bet, hand).net, hand)
            for hand in self._winners()
        ]
        return max(payouts, key=lambda payout: payout.amount, default=None)

    def cap_costs(self) -> list[CapCost]:
        """At both limits, at round Antes between them, and at the last Ante that pays each hand in full.

        `best` chooses its play anew at each Ante, unless there is an exchange: that would take too long.
        """
        rules, cap = self.rules, self.rules.max_payout
        if cap is None:
            return []
        antes = {rules.ante.min, rules.ante.max, self.ante}
        round_antes = (step * 10**power for power in count() for step in (1, 2, 5))
        antes.update(takewhile(lambda ante: ante < rules.ante.max, round_antes))
        for won, staked in (rules.paytable.pays[hand] for hand in self._winners()):
            antes.add(((cap + 1) * staked - 1) // (won * rules.bet_multiple))  # winnings are rounded down
        return [self._cap_cost(ante) for ante in sorted(antes) if rules.ante.min <= ante <= rules.ante.max]

    def _cap_cost(self, ante: int) -> CapCost:
        keeps_its_play = self.strategy != "best" or self.edge.near_best

        def edge(terms: Terms) -> Fraction:
            return -(self.tally if keeps_its_play else tally(terms, self.strategy)).net(terms)

        capped, free = terms_of(self.rules, ante), terms_of(replace(self.rules, max_payout=None), ante)
        cut = [
            hand
            for hand in self._winners()
            if capped.pays[CATEGORIES.index(hand)] < free.pays[CATEGORIES.index(hand)]
        ]
        return CapCost(ante, edge(capped), edge(capped) - edge(free), cut[-1] if cut else None)


def study(
    rules: Rules,
    ante: int | None = None,
    strategy: str = "best",
    *,
    seed: str = DEFAULT_SEED,
    progress: Progress | None = None,
) -> Study:
    """`ante` is in the currency's smallest unit, and by default the least."""
    game = banked(rules)
    ante = game.ante.min if ante is None else ante
    terms = terms_of(game, ante)
    return Study(game, ante, strategy, seed, terms, tally(terms, strategy, seed=seed, progress=progress))
