"""The study of a Caribbean game, from its tally."""

from collections import defaultdict
from fractions import Fraction
from itertools import count, takewhile

from msgspec import Struct
from msgspec.structs import replace

from housebook.analysis.edge import Edge
from housebook.analysis.study import CapCost, Fee, LineWorth, Payout, ResultLine, Study
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.round import Outcome
from housebook.games.caribbean.maths.par_sheet import method_text, par_facts, paytable_section, play_text
from housebook.games.caribbean.maths.parameters import Ending, Parameters, Tally, parameters_of
from housebook.games.caribbean.maths.tally import edge_of, tally
from housebook.games.caribbean.payouts import last_ante_paid_in_full, winning_bet
from housebook.games.caribbean.rules import CaribbeanRules
from housebook.language.words import ENGLISH

_ORDER: tuple[Outcome, ...] = ("win", "no_game", "push", "fold", "lose")


class CaribbeanStudy(Struct, frozen=True):
    rules: CaribbeanRules
    ante: int
    strategy: str
    seed: str
    params: Parameters
    tally: Tally

    @property
    def edge(self) -> Edge:
        return edge_of(self.params, self.strategy, self.tally)

    def result(self) -> Study:
        return Study(
            rules=self.rules,
            ante=self.ante,
            strategy=self.strategy,
            seed=self.seed,
            edge=self.edge,
            deals=self.params.deals,
            samples=self.tally.samples,
            standard_deviation=self.tally.standard_deviation(self.params),
            hit_frequency=self.hit_frequency,
            lines=self.lines(),
            fees=self.fees(),
            largest_payout=self.largest_payout(self.ante),
            largest_payout_at_greatest_ante=self.largest_payout(self.rules.ante.max),
            cap_costs=self.cap_costs(),
            line_worths=self.line_worths(),
            wagered_basis="Antes, Bets and any fees",
            payout_basis="the Bet and an Ante of",
            facts=par_facts(self.rules),
            paytable=paytable_section(self.rules, self.ante),
            play=play_text(self.params, self.strategy),
            method=method_text(self.params, self.tally),
        )

    @property
    def hit_frequency(self) -> Fraction:
        return self.tally.mean(self.params, lambda end: end.net(self.params) > 0)

    def lines(self) -> list[ResultLine]:
        params, wagered = self.params, self.edge.wagered
        grouped: dict[tuple[Outcome, Category | None], list[Ending]] = defaultdict(list)
        for end in sorted(
            self.tally.endings, key=lambda end: (_ORDER.index(end.outcome), -CATEGORIES.index(end.category))
        ):
            grouped[end.outcome, end.category if end.outcome == "win" else None].append(end)
        lines = []
        for (outcome, category), endings in grouped.items():
            deals = sum(end.deals for end in endings)
            probability, net = Fraction(deals) / params.deals, params.net(endings[0].category, outcome)
            paid = 0 if outcome == "fold" else 1 + params.bet + net
            lines.append(ResultLine(outcome, category, deals, probability, net, probability * paid / wagered))
        return lines

    def fees(self) -> list[Fee]:
        def probability(cards: int) -> Fraction:
            return self.tally.mean(self.params, lambda end: end.exchanged == cards)

        return [Fee(cards, probability(cards), antes) for cards, antes in self.params.fees]

    def line_worths(self) -> list[LineWorth]:
        rules, worths = self.rules, []
        for hand in self._winners():
            won, staked = odds = rules.paytable.pays[hand]
            richer = replace(rules.paytable, pays=rules.paytable.pays | {hand: (won + staked, staked)})
            after = parameters_of(replace(rules, paytable=richer), self.ante)
            change = self.tally.net(self.params) - self.tally.net(after)
            worths.append(LineWorth("bet", "win", hand, ENGLISH.category(hand), odds, change))
        return worths

    def _winners(self) -> list[Category]:
        won = {end.category for end in self.tally.endings if end.outcome == "win"}
        return [category for category in reversed(CATEGORIES) if category in won]

    def largest_payout(self, ante: int) -> Payout | None:
        payouts = [
            Payout(ante, ante + winning_bet(self.rules, ante * self.params.bet, hand).net, hand)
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
        antes.update(last_ante_paid_in_full(rules, cap, hand) for hand in self._winners())
        return [self._cap_cost(ante) for ante in sorted(antes) if rules.ante.min <= ante <= rules.ante.max]

    def _cap_cost(self, ante: int) -> CapCost:
        keeps_its_play = self.strategy != "best" or self.edge.near_best

        def edge(params: Parameters) -> Fraction:
            return -(self.tally if keeps_its_play else tally(params, self.strategy)).net(params)

        capped = parameters_of(self.rules, ante)
        free = parameters_of(replace(self.rules, max_payout=None), ante)
        cut = [
            hand
            for hand in self._winners()
            if capped.pays[CATEGORIES.index(hand)] < free.pays[CATEGORIES.index(hand)]
        ]
        return CapCost(ante, edge(capped), edge(capped) - edge(free), cut[-1] if cut else None)
