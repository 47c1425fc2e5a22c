"""Jackpot meters and changes to them, as replies and in words."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

from msgspec import Meta

from housebook.audit.controls.history import History
from housebook.audit.log.entries import MeterAction, MeterProposed
from housebook.engine.money import Currency
from housebook.engine.round import Meter
from housebook.present.replies import AmountText
from housebook.reports.meters import MeterEffect, standings


class MeterReply(TypedDict):
    meter: str
    currency: str
    amount: Annotated[AmountText | None, Meta(description="Null until an opening balance or a first bet.")]
    reserve: Annotated[AmountText | None, Meta(description="The hidden meter, which players are not shown.")]
    tables: list[str]
    waiting: Annotated[list[str], Meta(description="The ids of the proposals to change it.")]


class BalanceReply(TypedDict):
    amount: AmountText
    reserve: AmountText


class MeterProposalReply(TypedDict):
    action: MeterAction
    meter: str
    to: str | None
    amount: Annotated[AmountText | None, Meta(description="Null for a move of everything.")]
    reserve: AmountText | None
    currency: str
    when_proposed: Annotated[BalanceReply | None, Meta(description="Null if the meter had no balance.")]


class MeterEffectReply(TypedDict):
    """What the approval did to one meter, or would do now. Null is no balance."""

    meter: str
    currency: str
    before: BalanceReply | None
    after: BalanceReply | None
    tables: Annotated[list[str], Meta(description="Those that play for it now.")]


def meters_json(history: History) -> list[MeterReply]:
    return [
        {
            "meter": it.name,
            "currency": it.currency.code,
            "amount": it.currency.text(it.meter.amount) if it.meter else None,
            "reserve": it.currency.text(it.meter.reserve) if it.meter else None,
            "tables": list(it.resets),
            "waiting": it.waiting,
        }
        for it in standings(history).values()
    ]


def _balance_json(meter: Meter | None, money: Currency) -> BalanceReply | None:
    return {"amount": money.text(meter.amount), "reserve": money.text(meter.reserve)} if meter else None


def meter_proposal_json(made: MeterProposed) -> MeterProposalReply:
    money = made.money
    return {
        "action": made.action,
        "meter": made.meter,
        "to": made.to,
        "amount": None if made.amount is None else money.text(made.amount),
        "reserve": None if made.amount is None else money.text(made.reserve),
        "currency": money.code,
        "when_proposed": _balance_json(made.seen, money),
    }


def meter_effect_json(effect: MeterEffect) -> MeterEffectReply:
    change, money = effect.change, effect.currency
    return {
        "meter": change.name,
        "currency": money.code,
        "before": _balance_json(change.before, money),
        "after": _balance_json(change.after, money),
        "tables": effect.tables,
    }


def meter_facts(proposal: MeterProposalReply, effects: list[MeterEffectReply]) -> Iterator[tuple[str, str]]:
    """Each with its label."""

    def balance(held: BalanceReply | None) -> str:
        return f"{held['amount']} {proposal['currency']}, reserve {held['reserve']}" if held else "no balance"

    yield f"Meter {proposal['meter']} when proposed", balance(proposal["when_proposed"])
    for effect in effects:
        name = effect["meter"]
        yield f"Meter {name} before", balance(effect["before"])
        yield f"Meter {name} after", balance(effect["after"])
        yield f"Tables that play for {name}", ", ".join(effect["tables"]) or "none"
