"""One seat's result as a reply. Seats count from 1."""

from typing import Annotated, TypedDict

from msgspec import Meta

from housebook.engine.money import Currency
from housebook.engine.round import Outcome, Result, Wager
from housebook.engine.rules import Rules
from housebook.games.description import explain
from housebook.language.words import ENGLISH, Words
from housebook.present.replies import AmountText, WagerText


class WagerReply(TypedDict):
    name: WagerText
    stake: AmountText
    odds: str | None
    withheld: Annotated[AmountText, Meta(description="By the cap on payouts.")]
    dropped: str | None
    net: AmountText


class SettlementReply(TypedDict):
    outcome: Outcome | None
    net: AmountText | None
    explanation: str | None
    wagers: list[WagerReply]


def seat_json(words: Words, rules: Rules, result: Result, seat: int) -> SettlementReply:
    """The keys of `settle`. Only `explanation` depends on the language."""
    settled = result.seats[seat - 1]
    return {
        "outcome": settled.outcome,
        "net": rules.currency.text(settled.net),
        "explanation": " ".join(explain(words, rules, result, seat)),
        "wagers": [wager_json(rules.currency, wager) for wager in settled.wagers],
    }


def wager_json(currency: Currency, wager: Wager) -> WagerReply:
    return {
        "name": wager.name,
        "stake": currency.text(wager.stake),
        "odds": ENGLISH.odds(wager.odds) if wager.odds else None,
        "withheld": currency.text(wager.withheld),
        "dropped": "{}/{}".format(*wager.dropped) if wager.dropped else None,
        "net": currency.text(wager.net),
    }
