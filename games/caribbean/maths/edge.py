"""Caribbean poker's answers about its edge. numpy is loaded only when the cache has no answer."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from typing import TYPE_CHECKING

from housebook.analysis.edge import DEFAULT_SEED, Edge, Progress
from housebook.analysis.maths import Maths
from housebook.analysis.side_bets import least_paying_stakes
from housebook.analysis.study import HandWorths, Study
from housebook.engine.pays import PayLines
from housebook.engine.ranking import BEST_OF
from housebook.games.caribbean.maths.hand_worths import hand_worths
from housebook.games.caribbean.maths.parameters import parameters_of
from housebook.games.caribbean.maths.study import CaribbeanStudy
from housebook.games.caribbean.maths.tally import edge_of, tally
from housebook.games.caribbean.rules import CaribbeanRules

if TYPE_CHECKING:
    from housebook.analysis.wagers import SettledRound, Wagers


class CaribbeanMaths(Maths[CaribbeanRules]):
    def edge(
        self,
        rules: CaribbeanRules,
        ante: int,
        strategy: str,
        seed: str,
        quick: bool,
        progress: Progress | None,
    ) -> Edge:
        params = parameters_of(rules, ante)
        return edge_of(params, strategy, tally(params, strategy, seed=seed, quick=quick, progress=progress))

    def study(
        self, rules: CaribbeanRules, ante: int, strategy: str, seed: str, progress: Progress | None
    ) -> Study:
        params = parameters_of(rules, ante)
        counted = tally(params, strategy, seed=seed, progress=progress)
        return CaribbeanStudy(rules, ante, strategy, seed, params, counted).result()

    def hand_worths(self, rules: CaribbeanRules, ante: int, progress: Progress | None) -> HandWorths:
        params = parameters_of(rules, ante)
        counted = tally(params, "best", quick=True, progress=progress)
        return hand_worths(CaribbeanStudy(rules, ante, "best", DEFAULT_SEED, params, counted))

    def best_antes(self, rules: CaribbeanRules) -> list[int]:
        """Both limits, and the first Ante that loses nothing to rounding: no higher one pays better."""
        bet, limits = rules.bet_multiple, rules.ante
        step = lcm(*(Fraction(won * bet, staked).denominator for won, staked in rules.paytable.pays.values()))
        return sorted({limits.min, min(-(-limits.min // step) * step, limits.max), limits.max})

    def worst_antes(self, rules: CaribbeanRules) -> list[int]:
        pays: PayLines = dict(rules.paytable.pays.items())
        return least_paying_stakes(rules.deck, rules.ante, [(pays, rules.bet_multiple)], BEST_OF, "five_card")

    def wagers(self, rules: CaribbeanRules, rounds: "Sequence[SettledRound]") -> "Wagers":
        from housebook.games.caribbean.maths.wagers import main_wagers

        return main_wagers(rules, rounds)
