"""What an approver is shown, as a reply and in words."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

from msgspec import Meta

from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.log.times import Calendar
from housebook.engine.side_bets import JACKPOT
from housebook.present.office.changes import ChangeReply, change_json, change_lines
from housebook.present.office.meters import MeterEffectReply, meter_effect_json, meter_facts
from housebook.present.replies import AmountText
from housebook.present.rules.comparison import (
    ComparisonReply,
    comparison_json,
    comparison_lines,
    edge_at_text,
)
from housebook.reports.cautions import OTHERS_SHOWN, Cautions, SeatAccount
from housebook.reports.review import Replacement, Review
from housebook.rules.costs import Comparison
from housebook.rules.writing import as_yaml


class EffectReply(ComparisonReply):
    tables: list[str]
    new: bool
    yaml: Annotated[str | None, Meta(description="A new table's rules in full.")]


class SeatAccountReply(TypedDict):
    """The seat that an adjustment is for, leaving that adjustment out."""

    player: str
    net: Annotated[AmountText | None, Meta(description="What the round paid it, as recorded.")]
    adjusted: Annotated[AmountText, Meta(description="The sum of its other approved adjustments.")]
    owed: Annotated[
        AmountText | None,
        Meta(description="What replay says that it is still due. Null if replay cannot tell."),
    ]
    currency: str


class FactReply(TypedDict):
    label: str
    fact: str


class ChangeWithWarningsReply(ChangeReply):
    warnings: Annotated[list[str], Meta(description="What might make a careful person say no.")]
    account: Annotated[
        SeatAccountReply | None, Meta(description="Null unless it adjusts a round whose log is at hand.")
    ]
    other_adjustments: Annotated[
        list[ChangeReply],
        Meta(description=f"Of the same seat. The answer to a write lists the latest {OTHERS_SHOWN}."),
    ]
    other_adjustments_count: int
    decided_in_earlier_logs: Annotated[
        list[str], Meta(description="The ids of those that this log does not hold.")
    ]
    meters: list[MeterEffectReply]
    round_facts: Annotated[list[FactReply], Meta(description="The cards behind a prize or a correction.")]


class ChangeWithEffectReply(ChangeWithWarningsReply):
    effect: Annotated[
        list[EffectReply], Meta(description="What a rule change does at its tables. Empty for an adjustment.")
    ]


def warnings_json(record: ChangeRecord, cautions: Cautions) -> ChangeWithWarningsReply:
    return {
        **change_json(record),
        "warnings": cautions.warnings,
        "account": _account_json(cautions.account) if cautions.account else None,
        "other_adjustments": list(map(change_json, cautions.others)),
        "other_adjustments_count": cautions.count_of_others,
        "decided_in_earlier_logs": list(cautions.elsewhere),
        "meters": list(map(meter_effect_json, cautions.meters)),
        "round_facts": [{"label": label, "fact": fact} for label, fact in cautions.round_facts],
    }


def _account_json(account: SeatAccount) -> SeatAccountReply:
    text = account.currency.text
    return {
        "player": account.player,
        "net": None if account.net is None else text(account.net),
        "adjusted": text(account.adjusted),
        "owed": None if account.owed is None else text(account.owed),
        "currency": account.currency.code,
    }


def review_json(review: Review) -> ChangeWithEffectReply:
    effects = [effect_json(*effect) for effect in review.effects]
    return {**warnings_json(review.record, review.cautions), "effect": effects}


def account_facts(account: SeatAccountReply) -> list[tuple[str, str]]:
    """Each with its label."""

    def money(amount: str | None, if_none: str) -> str:
        return if_none if amount is None else f"{amount} {account['currency']}"

    return [
        ("Player", account["player"]),
        ("The seat's net in the round", money(account["net"], "not recorded")),
        ("Its other approved adjustments", money(account["adjusted"], "")),
        ("Owed to it, by replay", money(account["owed"], "replay cannot tell")),
    ]


def seat_lines(reply: ChangeWithWarningsReply) -> Iterator[str]:
    yield from (f"{it['label']}: {it['fact']}" for it in reply["round_facts"])
    if reply["account"]:
        yield from (f"{label}: {fact}" for label, fact in account_facts(reply["account"]))
    for other in reply["other_adjustments"]:
        yield f"This seat also has {other['id']} ({other['status']}): {other['summary']}."
    if earlier := reply["other_adjustments_count"] - len(reply["other_adjustments"]):
        yield f"And {earlier:,} before those, which `housebook change show {reply['id']}` lists."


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
    yield from seat_lines(reply)
    if reply["meter"]:
        yield from (f"{label}: {fact}" for label, fact in meter_facts(reply["meter"], reply["meters"]))
    for effect in reply["effect"]:
        names = ", ".join(effect["tables"])
        yield f"New table {names}, with these rules:" if effect["new"] else f"At {names}:"
        yield from (
            f"  {line}".rstrip()
            for line in (_new_table(effect) if effect["new"] else comparison_lines(effect))
        )
    told = {warning for effect in reply["effect"] for warning in effect["warnings"]}
    yield from (f"Warning: {warning}" for warning in reply["warnings"] if warning not in told)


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
