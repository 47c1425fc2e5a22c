"""Every figure of one game at one Ante: what `analyze` prints and a PAR sheet holds."""

from fractions import Fraction
from math import sqrt
from typing import NamedTuple

from msgspec import Struct

from housebook.analysis.edge import Edge
from housebook.analysis.side_bets import SideBetOdds
from housebook.engine.pays import LeastHand, Pay
from housebook.engine.ranking import Category, Ranking
from housebook.engine.round import Outcome
from housebook.engine.rules import Jackpot, OddsBet, Rules
from housebook.language.sections import Fact, Section


class ResultLine(NamedTuple):
    """One result of the main wagers together. Fees have lines of their own."""

    outcome: Outcome
    category: Category | None  # if the net depends on it
    deals: int | float  # a float in an estimate
    probability: Fraction
    net: Fraction  # in Antes
    returned: Fraction  # its part of the return per unit wagered
    name: str = ""  # in the game's own words, where the outcome and category do not tell results apart
    staked: int | None = None  # in Antes, where it varies within an outcome


class LineWorth(NamedTuple):
    """What a pay line is worth: the change in the house edge if it paid one more, with play unchanged."""

    wager: str
    key: str  # which of the wager's pays, such as `win`
    hand: LeastHand
    name: str
    pays: Pay
    change: Fraction


class HandWorth(NamedTuple):
    """What the hands of one strength, up to the next least hand, mean for one paytable."""

    strength: int
    comes: Fraction  # the chance that a seat's cards make such a hand
    paid: Fraction = Fraction()  # the chance that this paytable settles one
    cost: Fraction = Fraction()  # in Antes a round, if it paid one more, with play unchanged


HandWorths = dict[tuple[str, ...], tuple[Ranking, list[HandWorth]]]  # by a paytable's keys in a rule file


def one_more(pay: Pay) -> Pay:
    """The pay that nets one more for each unit staked. So 3 to 2 becomes 5 to 2, and a loss a push."""
    if isinstance(pay, str):
        return "push" if pay == "lost" else (1, 1)
    return pay[0] + pay[1], pay[1]


class Fee(NamedTuple):
    cards: int
    probability: Fraction
    antes: int


class Payout(NamedTuple):
    """The most that the main wagers of one hand can win together."""

    ante: int
    amount: int
    category: Category


class CapCost(NamedTuple):
    ante: int
    house_edge: Fraction
    cost: Fraction  # the edge with the cap, less the edge without it
    lowest_capped: Category | None


class MeterStudy(NamedTuple):
    seats: int  # that make the bet, which matters to envy and to a hand that they share
    long_run_return: Fraction  # or more, per unit staked
    break_even: int | None  # None if no prize grows with the meter
    returns: list[tuple[int, float]]  # at a meter on each side of the break-even one
    shared: bool  # whether the cards that all seats have in common make a hand by themselves


class SideBetStudy(NamedTuple):
    name: str
    label: str
    note: str  # which cards it is judged on
    terms: OddsBet | Jackpot
    least: SideBetOdds  # at the least stake, and with a meter at its reset
    greatest: SideBetOdds
    meter: MeterStudy | None


class Study(Struct, frozen=True, kw_only=True):
    rules: Rules
    ante: int
    strategy: str
    seed: str
    edge: Edge
    deals: int
    samples: int  # in an estimate
    standard_deviation: float
    hit_frequency: Fraction  # how often the seat ends a round ahead, after any fee
    lines: list[ResultLine]  # wins from the highest hand down, and then the other outcomes
    fees: list[Fee]
    largest_payout: Payout | None  # None if no hand can win, as when every card is wild
    largest_payout_at_greatest_ante: Payout | None
    cap_costs: list[CapCost]
    line_worths: list[LineWorth]
    # In the game's own words:
    facts: list[Fact]
    paytable: Section
    wagered_basis: str  # what is wagered, such as "Antes, Bets and any fees"
    payout_basis: str  # what wins a payout, before the amount of the Ante
    play: str
    play_charts: list[Section] = []
    method: str
    # Worked out in the same way for every game:
    side_bets: list[SideBetStudy] = []
    side_bet_warnings: list[str] = []

    def hold_range(self, rounds: int, deviations: float) -> tuple[float, float]:
        """Where the house's win per Ante falls after so many rounds of one seat, by the normal curve."""
        edge, spread = self.edge.value, deviations * self.standard_deviation / sqrt(rounds)
        return edge - spread, edge + spread
