"""A banked game's answers about its edge."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import lcm
from typing import TYPE_CHECKING

from housebook.analysis.edge import Edge, Progress
from housebook.analysis.maths import Maths
from housebook.analysis.side_bets import least_paying_stakes
from housebook.analysis.study import HandWorths, Study
from housebook.engine.pays import PayLines
from housebook.games.banked.maths.hand_worths import hand_worths
from housebook.games.banked.maths.solving import in_steps
from housebook.games.banked.maths.study import BankedStudy, is_slow, study_of
from housebook.games.banked.rules import BankedRules

if TYPE_CHECKING:
    from housebook.analysis.wagers import SettledRound, Wagers


class BankedMaths(Maths[BankedRules]):
    def edge(
        self, rules: BankedRules, ante: int, strategy: str, seed: str, quick: bool, progress: Progress | None
    ) -> Edge:
        return BankedStudy(rules, ante, strategy, in_steps(progress)).edge

    def study(
        self, rules: BankedRules, ante: int, strategy: str, seed: str, progress: Progress | None
    ) -> Study:
        return study_of(rules, ante, strategy, seed, in_steps(progress))

    def hand_worths(self, rules: BankedRules, ante: int, progress: Progress | None) -> HandWorths:
        return hand_worths(BankedStudy(rules, ante, "best", in_steps(progress)))

    def is_slow(self, rules: BankedRules) -> bool:
        return is_slow(rules)

    def best_antes(self, rules: BankedRules) -> list[int]:
        """Both limits, and the first Ante that loses nothing to rounding: no higher one pays better."""
        limits = rules.ante
        odds = [(pay, times) for lines, times in _paytables(rules) for pay in lines.values()]
        step = lcm(
            *(Fraction(pay[0] * times, pay[1]).denominator for pay, times in odds if type(pay) is tuple)
        )
        return sorted({limits.min, min(-(-limits.min // step) * step, limits.max), limits.max})

    def worst_antes(self, rules: BankedRules) -> list[int]:
        cards = rules.cards.seat + rules.cards.board
        return least_paying_stakes(rules.deck, rules.ante, _paytables(rules), cards, rules.ranking)

    def wagers(self, rules: BankedRules, rounds: "Sequence[SettledRound]") -> "Wagers":
        from housebook.games.banked.maths.wagers import main_wagers

        return main_wagers(rules, rounds)


def _paytables(rules: BankedRules) -> Iterator[tuple[PayLines, int]]:
    """Each pay, with each number of Antes that it can be paid on."""
    stakes = {stake for position in rules.opening.showdowns() for stake in position.stakes.items()}
    for name, antes in sorted(stakes):
        yield from ((lines, antes) for lines in rules.wagers[name].paytables.values())
