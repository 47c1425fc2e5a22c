"""What a change of house rules does to the house edge and the side bets, beside its differences."""

from math import inf
from typing import NamedTuple

from housebook import games
from housebook.analysis.background import NotYetKnown
from housebook.analysis.edge import Edge, Progress
from housebook.analysis.side_bets import side_bet_odds
from housebook.engine.rules import Rules
from housebook.games.returns import edge_warnings, house_edge, known_edges
from housebook.games.table import maths_of
from housebook.rules.differences import Difference, differences


class Cost(NamedTuple):
    """What one side of a comparison earns the house."""

    rules: Rules
    edges: dict[int, Edge]  # at the least and the greatest Ante; none if the game has no mathematics
    side_bets: dict[str, float]  # per unit of the least stake; a jackpot at its reset, at a full table
    pending: str | None = None  # if the edges are not yet known, those words and the progress


class Comparison(NamedTuple):
    changes: list[Difference]
    before: Cost
    after: Cost
    warnings: list[str]  # about the rules after the change


def compare_rules(
    before: Rules, after: Rules, *, quick: bool, progress: Progress | None = None
) -> Comparison:
    """With `quick`, an edge that is an estimate may be a rough one, and a slow one is not waited for,
    unless there is `progress` to tell."""

    def cost(rules: Rules) -> Cost:
        antes = (rules.ante.min, rules.ante.max) if maths_of(rules) else ()
        edges, pending = {}, None
        try:
            if quick and not progress:
                edges = known_edges(rules, antes)
            else:
                edges = {ante: house_edge(rules, ante, quick=quick, progress=progress) for ante in antes}
        except NotYetKnown as unknown:
            pending = str(unknown)
        return Cost(
            rules,
            edges,
            {
                name: float(side_bet_odds(rules.deck, offer, seats=rules.seats).returned)
                for name, offer in games.side_bets(rules).items()
            },
            pending,
        )

    costs = cost(before), cost(after)
    if quick and progress and (maths := maths_of(after)):
        for ante in maths.best_antes(after):  # which the warnings need, and would not wait for
            house_edge(after, ante, quick=True, progress=progress)
    return Comparison(differences(before, after), *costs, edge_warnings(after, 0 if quick else inf))
