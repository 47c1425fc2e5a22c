"""What a change of house rules does to the house edge and the side bets, beside its differences."""

from typing import NamedTuple

from housebook import games
from housebook.analysis.edge import Edge, Progress
from housebook.analysis.side_bets import side_bet_odds
from housebook.engine.rules import Rules
from housebook.games.returns import edge_warnings, house_edge
from housebook.games.table import maths_of
from housebook.rules.differences import Difference, differences


class Cost(NamedTuple):
    """What one side of a comparison earns the house."""

    rules: Rules
    edges: dict[int, Edge]  # at the least and the greatest Ante; none if the game has no mathematics
    side_bets: dict[str, float]  # the return per unit: of the least stake, and with a jackpot at its reset


class Comparison(NamedTuple):
    changes: list[Difference]
    before: Cost
    after: Cost
    warnings: list[str]  # about the rules after the change


def compare_rules(
    before: Rules, after: Rules, *, quick: bool, progress: Progress | None = None
) -> Comparison:
    """With `quick`, an edge that is an estimate may be a rough one."""

    def cost(rules: Rules) -> Cost:
        antes = (rules.ante.min, rules.ante.max) if maths_of(rules) else ()
        return Cost(
            rules,
            {ante: house_edge(rules, ante, quick=quick, progress=progress) for ante in antes},
            {
                name: float(side_bet_odds(rules.deck, offer).returned)
                for name, offer in games.side_bets(rules).items()
            },
        )

    return Comparison(differences(before, after), cost(before), cost(after), edge_warnings(after))
