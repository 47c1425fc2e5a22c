"""Two sets of rules side by side, as a reply and in words."""

from collections.abc import Callable, Iterator
from typing import Annotated, TypedDict, TypeVar

from msgspec import Meta

from housebook import games
from housebook.analysis.edge import edge_text
from housebook.engine.rules import rules_hash
from housebook.engine.side_bets import JACKPOT
from housebook.games.description import wager_label
from housebook.games.table import game_of
from housebook.language.plurals import counted
from housebook.present.replies import AmountText, SidesReply
from housebook.rules.costs import Comparison, Cost
from housebook.rules.differences import Difference, summary

T = TypeVar("T")


class EdgeAtReply(TypedDict):
    ante: AmountText
    currency: str
    house_edge: float
    exact: bool
    house_edge_fraction: str | None
    interval: tuple[float, float] | None
    near_best: bool


class EdgesReply(TypedDict):
    """A share of the least Ante, against best play."""

    before: float | None
    after: float | None
    least_ante: SidesReply[EdgeAtReply | None]
    greatest_ante: SidesReply[EdgeAtReply | None]
    if_none: Annotated[SidesReply[str], Meta(description="Why a side has no edge, if it has none.")]
    note: Annotated[str | None, Meta(description="Where neither side has one: why.")]


class ComparisonReply(TypedDict):
    hash: SidesReply[str | None]
    changes: list[Difference]
    summary: Annotated[
        list[str], Meta(description="The changes in words. A bet that is removed has one line.")
    ]
    house_edge: EdgesReply
    side_bet_return: SidesReply[dict[str, float] | None]
    side_bet_labels: dict[str, str]
    warnings: list[str]


def comparison_json(comparison: Comparison, *, new: bool = False) -> ComparisonReply:
    """With `new`, there were no rules before."""
    before, after = comparison.before, comparison.after

    def sides(value: Callable[[Cost], T]) -> SidesReply[T | None]:
        return {"before": None if new else value(before), "after": value(after)}

    least = sides(lambda cost: _edge_at(cost, cost.rules.ante.min))
    note = None
    if not (before.edges or after.edges or before.pending or after.pending):
        game = game_of(after.rules)
        note = "The house edge of this game is not analysed."
        if game.pays_whole_pot:
            note = f"{game.noun.capitalize()} has no house edge: the players take the whole pot."
    return {
        "hash": sides(lambda cost: rules_hash(cost.rules)),
        "changes": comparison.changes,
        "summary": summary(before.rules, after.rules, comparison.changes),
        "house_edge": {
            "before": least["before"]["house_edge"] if least["before"] else None,
            "after": least["after"]["house_edge"] if least["after"] else None,
            "least_ante": least,
            "greatest_ante": sides(lambda cost: _edge_at(cost, cost.rules.ante.max)),
            "if_none": {"before": _if_none(before), "after": _if_none(after)},
            "note": note,
        },
        "side_bet_return": sides(lambda cost: cost.side_bets),
        "side_bet_labels": {
            name: wager_label(cost.rules, name) + _seats(cost, name)
            for cost in (before, after)
            for name in cost.side_bets
        },
        "warnings": comparison.warnings,
    }


def _seats(cost: Cost, name: str) -> str:
    jackpot = games.jackpot(cost.rules)
    return f" (with envy among {counted(cost.rules.seats, 'seat')})" * bool(
        name == JACKPOT and jackpot and jackpot.envy
    )


def _if_none(cost: Cost) -> str:
    game = game_of(cost.rules)
    return f"none, in {game.noun}" if game.pays_whole_pot else cost.pending or "not analysed"


def _edge_at(cost: Cost, ante: int) -> EdgeAtReply | None:
    if (edge := cost.edges.get(ante)) is None:
        return None
    return {
        "ante": cost.rules.currency.text(ante),
        "currency": cost.rules.currency.code,
        "house_edge": edge.value,
        "exact": edge.exact,
        "house_edge_fraction": "{}/{}".format(*edge.lost.as_integer_ratio()) if edge.exact else None,
        "interval": edge.interval,
        "near_best": edge.near_best,
    }


def edge_at_text(at: EdgeAtReply | None, if_none: str) -> str:
    return (
        f"{edge_text(at['house_edge'], at['interval'])} at {at['ante']} {at['currency']}" if at else if_none
    )


def comparison_lines(reply: ComparisonReply) -> list[str]:
    changes = reply["summary"] or ["Nothing changes: the hash is the same."]
    return [*changes, "", *_edge_lines(reply), *(f"Warning: {warning}" for warning in reply["warnings"])]


def _edge_lines(reply: ComparisonReply) -> Iterator[str]:
    edges, returns = reply["house_edge"], reply["side_bet_return"]
    if edges["note"]:
        yield edges["note"]
    else:
        for end, at in (("least", edges["least_ante"]), ("greatest", edges["greatest_ante"])):
            yield f"House edge at the {end} Ante, against best play"
            yield f"  before  {edge_at_text(at['before'], edges['if_none']['before'])}"
            yield f"  after   {edge_at_text(at['after'], edges['if_none']['after'])}"
    if any(at and at["near_best"] for at in (edges["least_ante"]["before"], edges["least_ante"]["after"])):
        yield "With an exchange the play is near the best, so the true edge may be a little lower."
    for name, label in reply["side_bet_labels"].items():
        yield f"Return of the {label}, per unit staked" + ", with the meter at its reset" * (name == JACKPOT)
        for side, offered in (("before", returns["before"] or {}), ("after", returns["after"] or {})):
            yield f"  {side:8}" + (f"{offered[name]:.2%}" if name in offered else "not offered")
