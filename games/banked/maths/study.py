"""The study of a banked game, from its tally. Every amount is priced by the engine's own payout."""

from bisect import bisect_right
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import count, takewhile
from math import sqrt

from msgspec.structs import replace

from housebook.analysis.edge import Edge
from housebook.analysis.strategies import check_name
from housebook.analysis.study import CapCost, LineWorth, Payout, Study, one_more
from housebook.engine.pays import LeastHand, from_the_top, line_reached
from housebook.engine.ranking import category_of
from housebook.engine.round import Wager
from housebook.games.banked.maths import par_sheet, solving
from housebook.games.banked.maths.charts import play_charts
from housebook.games.banked.maths.parameters import least_hands, parameters_of, positions_of, wagers_at
from housebook.games.banked.maths.results import Ending, result_lines
from housebook.games.banked.maths.solving import Advance, part
from housebook.games.banked.rules import BankedRules, PayKey

_SLOW_BOARD = 4  # from so many cards, a first analysis takes seconds
_SLOW_CAP_ROWS = 2  # round Antes between the limits, in such a game


def is_slow(rules: BankedRules) -> bool:
    return rules.cards.board >= _SLOW_BOARD


class BankedStudy:
    def __init__(self, rules: BankedRules, ante: int, strategy: str, advance: Advance) -> None:
        check_name(strategy)
        self.rules, self.ante, self.strategy = rules, ante, strategy
        self.params, self.positions = parameters_of(rules, ante, strategy), positions_of(rules, strategy)
        self.tally = solving.tally(self.params, advance)

    @cached_property
    def endings(self) -> list[Ending]:
        """Those that some deal reaches."""
        least, unit = least_hands(self.rules.ranking), self.params.ante
        found = []
        for number, line, outcome, deals, net in self.tally.endings(self.params):
            hand = None if line is None else least[line]
            found.append(Ending(self.positions[number], hand, outcome, deals, Fraction(net, unit)))
        return found

    def _mean(self, values: Iterator[Fraction | int]) -> Fraction:
        total = sum(end.deals * value for end, value in zip(self.endings, values, strict=True))
        return Fraction(total, self.params.deals)

    @cached_property
    def edge(self) -> Edge:
        lost = Fraction(-self.tally.net(self.params), self.params.deals * self.params.ante)
        return Edge(lost, self._mean(end.staked for end in self.endings), None, False)

    @property
    def standard_deviation(self) -> float:
        return sqrt(self._mean(end.net**2 for end in self.endings) - self.edge.lost**2)

    @property
    def hit_frequency(self) -> Fraction:
        return self._mean(end.net > 0 for end in self.endings)

    def _showdowns(self, rules: BankedRules, ante: int) -> Iterator[tuple[int, list[Wager]]]:
        """Each hand that is shown down, with what it is paid in every way to get there and every outcome."""
        shown = {(end.hand, end.outcome) for end in self.endings if end.hand is not None}
        for position in rules.opening.showdowns():
            for hand, outcome in shown:
                yield hand, wagers_at(rules, position, ante, hand, outcome)

    def _most_won(self, rules: BankedRules, ante: int) -> tuple[int, int]:
        """And the highest hand that wins so much."""
        return max(((_won(wagers), hand) for hand, wagers in self._showdowns(rules, ante)), default=(0, 0))

    def largest_payout(self, ante: int) -> Payout | None:
        most, hand = self._most_won(self.rules, ante)
        return Payout(ante, most, category_of(hand)) if most else None

    def line_worths(self) -> list[LineWorth]:
        return [
            LineWorth(
                name,
                key,
                hand,
                par_sheet.line_name(self.rules, name, key, hand),
                pay,
                self._worth(name, key, hand),
            )
            for name in self.rules.wager_order
            for key, lines in self.rules.wagers[name].paytables.items()
            for hand, pay in from_the_top(lines, self.rules.ranking)
            if hand != "five_of_a_kind"
        ]

    def _worth(self, name: str, key: PayKey, hand: LeastHand) -> Fraction:
        rules, terms = self.rules, self.rules.wagers[name]
        lines = terms.paytables[key]
        richer = replace(terms, **{key: lines | {hand: one_more(lines[hand])}})
        after = replace(rules, wagers=rules.wagers | {name: richer})
        paid = {
            least for least in least_hands(rules.ranking) if line_reached(lines, rules.ranking, least) == hand
        }
        change = Fraction()
        for end in self.endings:
            if end.hand in paid and name in end.position.stakes:
                net = sum(it.net for it in wagers_at(after, end.position, self.ante, end.hand, end.outcome))
                change += end.deals * (end.net * self.ante - net)
        return change / (self.params.deals * self.ante)

    def cap_costs(self, advance: Advance) -> list[CapCost]:
        """At both limits, and at round Antes between them. `best` chooses its play anew at each."""
        rules = self.rules
        if rules.max_payout is None:
            return []
        limits = rules.ante
        round_antes = (step * 10**power for power in count() for step in (1, 2, 5))
        between = [
            ante for ante in takewhile(lambda ante: ante < limits.max, round_antes) if ante > limits.min
        ]
        if is_slow(rules):
            between = between[-_SLOW_CAP_ROWS:]
        else:
            between += self._last_ante_paid_in_full(rules.max_payout)
        antes = sorted({limits.min, limits.max, self.ante, *between})
        return [
            self._cap_cost(ante, part(advance, place / len(antes), (place + 1) / len(antes)))
            for place, ante in enumerate(antes)
        ]

    def _last_ante_paid_in_full(self, cap: int) -> list[int]:
        free, antes = (
            replace(self.rules, max_payout=None),
            range(self.rules.ante.min, self.rules.ante.max + 1),
        )
        return list(antes[: bisect_right(antes, cap, key=lambda ante: self._most_won(free, ante)[0])][-1:])

    def _cap_cost(self, ante: int, advance: Advance) -> CapCost:
        free = replace(self.rules, max_payout=None)
        capped = solving.house_edge(parameters_of(self.rules, ante, self.strategy), part(advance, 0, 0.5))
        uncapped = solving.house_edge(parameters_of(free, ante, self.strategy), part(advance, 0.5, 1))
        cut = [
            hand for hand, wagers in self._showdowns(self.rules, ante) if any(it.withheld for it in wagers)
        ]
        return CapCost(ante, capped, capped - uncapped, category_of(min(cut)) if cut else None)


def _won(wagers: list[Wager]) -> int:
    return sum(max(0, wager.net) for wager in wagers)


def study_of(rules: BankedRules, ante: int, strategy: str, seed: str, advance: Advance) -> Study:
    first = 1 if rules.max_payout is None else 0.5  # the share of the work before the cap's other Antes
    study = BankedStudy(rules, ante, strategy, part(advance, 0, first))
    deals = study.params.deals
    return Study(
        rules=rules,
        ante=ante,
        strategy=strategy,
        seed=seed,
        edge=study.edge,
        deals=deals,
        samples=0,
        standard_deviation=study.standard_deviation,
        hit_frequency=study.hit_frequency,
        lines=result_lines(rules, study.endings, deals, study.edge.wagered),
        fees=[],
        largest_payout=study.largest_payout(ante),
        largest_payout_at_greatest_ante=study.largest_payout(rules.ante.max),
        cap_costs=study.cap_costs(part(advance, first, 1)),
        line_worths=study.line_worths(),
        facts=par_sheet.par_facts(rules),
        paytable=par_sheet.paytable_section(rules),
        wagered_basis="the stakes that are not withdrawn",
        payout_basis="all wagers at an Ante of",
        play=par_sheet.PLAY[strategy],
        play_charts=[]
        if strategy == "always-bet"
        else play_charts(rules, study.positions, study.tally, deals),
        method=par_sheet.method_text(rules, deals),
    )
