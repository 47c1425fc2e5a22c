"""What a change of house rules does to the house edge and the side bets, beside its differences."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, to_builtins

from housebook.analysis import side_bets
from housebook.analysis.edge import Edge, house_edge
from housebook.analysis.quick import edge_warnings, quick_edge
from housebook.analysis.terms import Progress
from housebook.engine.rules import CaribbeanRules, Rules, rules_hash
from housebook.present.rules.differences import Difference, differences

_SIDE_BETS = {
    "five_plus_one": "Return of the 5+1 bet, per unit staked",
    "jackpot": "Return of the jackpot bet, per unit staked, with the meter at its reset",
}


class EdgeAt(Struct, frozen=True):
    ante: str
    currency: str
    edge: Edge | None  # None for a showdown, which the house does not bank

    def __str__(self) -> str:
        return f"{self.edge} at {self.ante} {self.currency}" if self.edge else "none, in a showdown"

    def as_json(self) -> dict[str, Any] | None:
        if self.edge is None:
            return None
        fraction = self.edge.fraction
        return {
            "ante": self.ante,
            "currency": self.currency,
            "house_edge": self.edge.value,
            "exact": self.edge.exact,
            "house_edge_fraction": None if fraction is None else "{}/{}".format(*fraction.as_integer_ratio()),
            "interval": self.edge.interval,
            "near_best": self.edge.near_best,
        }


class Cost(Struct, frozen=True):
    """What one side of a comparison earns the house."""

    hash: str
    least: EdgeAt
    greatest: EdgeAt
    side_bets: dict[str, float]  # the return per unit: of the least stake, and with a jackpot at its reset


class Comparison(Struct, frozen=True):
    changes: list[Difference]
    before: Cost
    after: Cost
    warnings: list[str]  # about the rules after the change

    def as_json(self) -> dict[str, Any]:
        sides = {"before": self.before, "after": self.after}
        return {
            "hash": {side: cost.hash for side, cost in sides.items()},
            "changes": to_builtins(self.changes),
            "house_edge": {
                **{side: cost.least.edge and cost.least.edge.value for side, cost in sides.items()},
                "least_ante": {side: cost.least.as_json() for side, cost in sides.items()},
                "greatest_ante": {side: cost.greatest.as_json() for side, cost in sides.items()},
            },
            "side_bet_return": {side: cost.side_bets for side, cost in sides.items()},
            "warnings": self.warnings,
        }

    def lines(self) -> list[str]:
        changes = [change.sentence for change in self.changes] or ["Nothing changes: the hash is the same."]
        return [*changes, "", *self.edge_lines(), *(f"Warning: {warning}" for warning in self.warnings)]

    def edge_lines(self) -> Iterator[str]:
        before, after = self.before, self.after
        if not (before.least.edge or after.least.edge):
            yield "A showdown has no house edge: the players take the whole pot."
            return
        for end, was, now in (
            ("least", before.least, after.least),
            ("greatest", before.greatest, after.greatest),
        ):
            yield from (
                f"House edge at the {end} Ante, against best play",
                f"  before  {was}",
                f"  after   {now}",
            )
        if any(cost.least.edge and cost.least.edge.near_best for cost in (before, after)):
            yield "With an exchange the play is near the best, so the true edge may be a little lower."
        for name in before.side_bets | after.side_bets:
            yield _SIDE_BETS[name]
            for side, cost in (("before", before), ("after", after)):
                yield f"  {side:8}" + (
                    f"{cost.side_bets[name]:.2%}" if name in cost.side_bets else "not offered"
                )


def compare(before: Rules, after: Rules, *, quick: bool, progress: Progress | None = None) -> Comparison:
    """What changes, and what it costs. With `quick`, a game with an exchange may get a rough estimate."""
    costs = _cost(before, quick, progress), _cost(after, quick, progress)
    return Comparison(differences(before, after), *costs, edge_warnings(after))


def _cost(rules: Rules, quick: bool, progress: Progress | None) -> Cost:
    def at(ante: int) -> EdgeAt:
        full = not quick and isinstance(rules, CaribbeanRules)
        edge = house_edge(rules, ante, progress=progress) if full else quick_edge(rules, ante)
        return EdgeAt(rules.currency.text(ante), rules.currency.code, edge)

    returns = {}
    if isinstance(rules, CaribbeanRules):
        if bet := rules.side_bets.five_plus_one:
            returns["five_plus_one"] = float(side_bets.five_plus_one(rules.deck, bet, bet.stake.min).returned)
        if jackpot := rules.side_bets.jackpot:
            returns["jackpot"] = float(side_bets.jackpot(rules.deck, jackpot).returned)
    return Cost(rules_hash(rules), at(rules.ante.min), at(rules.ante.max), returns)
