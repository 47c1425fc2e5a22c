"""What an approver is shown, as a reply and in words."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from housebook.audit.log.times import Calendar
from housebook.engine.side_bets import JACKPOT
from housebook.present.office.listings import ChangeReply, change_json, change_lines
from housebook.present.rules.comparison import (
    ComparisonReply,
    comparison_json,
    comparison_lines,
    edge_at_text,
)
from housebook.reports.review import Replacement, Review
from housebook.rules.costs import Comparison
from housebook.rules.writing import as_yaml


class EffectReply(ComparisonReply):
    tables: list[str]
    new: bool
    yaml: Annotated[str | None, Meta(description="A new table's rules in full.")]


class ChangeWithEffectReply(ChangeReply):
    effect: Annotated[
        list[EffectReply], Meta(description="What a rule change does at its tables. Empty for an adjustment.")
    ]
    other_adjustments: Annotated[list[ChangeReply], Meta(description="Of the same seat.")]


def review_json(review: Review) -> ChangeWithEffectReply:
    return {
        **change_json(review.record),
        "effect": [effect_json(*effect) for effect in review.effects],
        "other_adjustments": list(map(change_json, review.other_adjustments)),
    }


def effect_json(part: Replacement, comparison: Comparison) -> EffectReply:
    new = part.before is None
    return {
        "tables": part.tables,
        "new": new,
        **comparison_json(comparison, new=new),
        "yaml": as_yaml(part.after) if new else None,
    }


def review_lines(reply: ChangeWithEffectReply, calendar: Calendar) -> Iterator[str]:
    yield from change_lines(reply, calendar)
    for other in reply["other_adjustments"]:
        yield f"This seat also has {other['id']} ({other['status']}): {other['summary']}."
    for effect in reply["effect"]:
        names = ", ".join(effect["tables"])
        yield f"New table {names}, with these rules:" if effect["new"] else f"At {names}:"
        yield from (
            f"  {line}".rstrip()
            for line in (_new_table(effect) if effect["new"] else comparison_lines(effect))
        )


def _new_table(effect: EffectReply) -> Iterator[str]:
    yield from (effect["yaml"] or "").splitlines()
    yield ""
    edges = effect["house_edge"]
    for end, at in (("least", edges["least_ante"]), ("greatest", edges["greatest_ante"])):
        edge = edge_at_text(at["after"], edges["if_none"]["after"])
        yield f"House edge at the {end} Ante, against best play: {edge}"
    for name, returned in (effect["side_bet_return"]["after"] or {}).items():
        yield (
            f"Return of the {name} bet, per unit staked: {returned:.2%}"
            + ", with the meter at its reset" * (name == JACKPOT)
        )
    yield from (f"Warning: {warning}" for warning in effect["warnings"])
