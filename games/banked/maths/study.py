"""The study of a banked game, from its tally. Every amount is priced by the engine's own payout."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import count, takewhile
from math import sqrt

from msgspec.structs import replace

from housebook.analysis.edge import Edge
from housebook.analysis.strategies import check_name
from housebook.analysis.study import CapCost, LineWorth, Payout, Study
from housebook.engine.pays import LeastHand, from_the_top, line_reached
from housebook.engine.ranking import category_of
from housebook.games.banked.maths import par_sheet, solving
from housebook.games.banked.maths.charts import play_charts
from housebook.games.banked.maths.parameters import Fold, parameters_of, positions_of
from housebook.games.banked.maths.prices import Price, Prices, least_hands, raised_by_one
from housebook.games.banked.maths.results import Ending, result_lines
from housebook.games.banked.maths.solving import Advance, part
from housebook.games.banked.rules import BankedRules, PayKey

_SLOW_BOARD = 4  # from so many cards, a first analysis takes seconds
# How many positions may be valued for a cap's cost at round Antes, in such a game and in any other
_SLOW_CAP_WORK, _CAP_WORK = 14, 500
_CAP_ROWS = 8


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

    def _prices(self, ante: int) -> Iterator[tuple[int, Price]]:
        """Each hand, with its price in every way to the showdown and every outcome, even if play is poor."""
        least, prices = least_hands(self.rules.ranking), Prices(self.rules, ante)
        for position in self.rules.opening.showdowns():
            table = prices.of(position.stakes)
            yield from ((least[line], table[line][outcome]) for line, outcome in self.tally.possible)

    def largest_payout(self, ante: int) -> Payout | None:
        """With the highest hand that wins so much."""
        cap = self.rules.max_payout
        wins = ((price.net(cap) + price.lost, hand) for hand, price in self._prices(ante))
        most, hand = max(wins, default=(0, 0))
        return Payout(ante, most, category_of(hand)) if most else None

    def line_worths(self) -> list[LineWorth]:
        rules, least, prices = self.rules, least_hands(self.rules.ranking), Prices(self.rules, self.ante)
        tables = {position: prices.of(position.stakes) for position in rules.opening.showdowns()}
        priced: defaultdict[tuple[int, int], list[tuple[Ending, Price]]] = defaultdict(list)
        for end in self.endings:
            if end.hand is not None:
                priced[end.hand, end.outcome].append(
                    (end, tables[end.position][least.index(end.hand)][end.outcome])
                )
        return [
            LineWorth(
                name,
                key,
                hand,
                par_sheet.line_name(rules, name, key, hand),
                pay,
                self._worth(name, key, hand, priced),
            )
            for name in rules.wager_order
            for key, lines in rules.wagers[name].paytables.items()
            for hand, pay in from_the_top(lines, rules.ranking)
            if hand != "five_of_a_kind"
        ]

    def _worth(
        self,
        name: str,
        key: PayKey,
        line: LeastHand,
        priced: dict[tuple[int, int], list[tuple[Ending, Price]]],
    ) -> Fraction:
        rules, lines = self.rules, self.rules.wagers[name].paytables[key]
        paid = {it for it in least_hands(rules.ranking) if line_reached(lines, rules.ranking, it) == line}
        growth, change = raised_by_one(rules, self.ante, name, key, [line]), 0
        for (hand, outcome), ends in priced.items():
            for end, price in ends if hand in paid else ():
                if (antes := end.position.stakes.get(name)) and any(more := growth(antes, hand, outcome)):
                    change -= end.deals * price.gain(more, rules.max_payout)
        return Fraction(change, self.params.deals * self.ante)

    def cap_costs(self, advance: Advance) -> list[CapCost]:
        """At the Ante analysed and both limits, and at as many round Antes as the work allows.

        `best` chooses its play anew at each, with the cap and without, so each row is two games to solve.
        """
        limits, params, cap = self.rules.ante, self.params, self.rules.max_payout
        if cap is None:
            return []
        round_antes = (step * 10**power for power in count() for step in (1, 2, 5))
        between = [it for it in takewhile(lambda ante: ante < limits.max, round_antes) if it > limits.min]
        wanted = dict.fromkeys([self.ante, limits.max, limits.min, *reversed(between)])
        work = 2 * params.limbs * sum(not isinstance(position, Fold) for position in params.positions)
        rows = 1 + (_SLOW_CAP_WORK if is_slow(self.rules) else _CAP_WORK) // work
        antes = sorted(list(wanted)[: max(len({self.ante, limits.max, limits.min}), min(rows, _CAP_ROWS))])
        return [
            self._cap_cost(ante, cap, part(advance, place / len(antes), (place + 1) / len(antes)))
            for place, ante in enumerate(antes)
        ]

    def _cap_cost(self, ante: int, cap: int, advance: Advance) -> CapCost:
        free = replace(self.rules, max_payout=None)
        capped = solving.house_edge(parameters_of(self.rules, ante, self.strategy), part(advance, 0, 0.5))
        uncapped = solving.house_edge(parameters_of(free, ante, self.strategy), part(advance, 0.5, 1))
        cut = [hand for hand, price in self._prices(ante) if price.won > cap]
        return CapCost(ante, capped, capped - uncapped, category_of(min(cut)) if cut else None)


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
